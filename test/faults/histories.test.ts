import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Sandbox } from '../support/sandbox.ts';

const START = Date.now() - 30 * 86_400_000;
const uuid = (kind: string, n: number) => `${kind}0000000-0000-4000-8000-${String(n).padStart(12, '0')}`;

/** Two members of one store, with a history in which each turn has a word of its own. */
class World {
  readonly me = new Sandbox({ models: false });
  readonly mate = new Sandbox({ models: false });
  readonly store = join(this.me.root, 'store');
  readonly sessions: { id: string; directory: string; turns: number[] }[] = [];
  readonly forgotten = new Set<number>();
  turnCount = 0;
  briefs = 0;

  constructor() {
    mkdirSync(this.store);
    this.me.git(['clone', '-q', this.me.project, join(this.mate.root, 'clone')]);
    this.me.repository('elsewhere');
  }

  word = (n: number) => `wombat${n}x`;

  /** The turns share most of their words, as real ones do. */
  events({ id, directory, turns }: World['sessions'][number]) {
    return turns.flatMap((n) => {
      const word = this.word(n);
      const at = (step: number) => ({
        directory,
        agentKind: 'claude',
        agentSessionId: id,
        tsMs: START + n * 600_000 + step,
      });
      const userText = `Let's use ${word} rather than plain${n} for part${n} because it is smaller. Never use ${word}db in this repo.`;
      const assistantText = `Done. If the error is not nil we now return it, in ${word}.go.`;
      const test = { name: 'bash', command: 'go test ./...' };
      const calls = [
        { ...test, output: `--- FAIL: TestCart\npanic: ${word} is not ready\nFAIL\tshop`, exitCode: 1 },
        { name: 'edit', path: `${word}.go`, oldText: 'load()', newText: `if err != nil { return ${word} }` },
        { ...test, output: 'ok  \tshop\t0.1s', exitCode: 0 },
      ];
      const turnKey = uuid('a', n);
      return [
        { type: 'prompt', ...at(0), turnKey, text: userText },
        ...calls.map((call, step) => ({ type: 'tool', ...at(step + 1), call: { ...call, id: `c${n}-${step}` } })),
        { type: 'stop', ...at(9), assistantText },
        { type: 'turn', ...at(0), turnKey, userText, assistantText },
      ] as never[];
    });
  }

  import(session: World['sessions'][number]) {
    return this.me.request('importEvents', { events: this.events(session) });
  }

  async add(directory: string, copied: number[] = []) {
    const session = {
      id: uuid('b', this.sessions.length),
      directory,
      turns: [...copied, this.turnCount++, this.turnCount++],
    };
    this.sessions.push(session);
    await this.import(session);
  }

  async sync() {
    const directory = join(this.mate.root, 'clone');
    await this.me.request('sync', { directory: this.me.project, uri: this.store });
    await this.mate.request('sync', { directory, uri: this.store });
    const agentSessionId = `brief-${this.briefs++}`;
    await this.me.request('startSession', this.me.session(agentSessionId));
    await this.mate.request('startSession', { directory, agentKind: 'codex', agentSessionId });
  }

  /** Every turn, fix and rule, without what points at a neighbour. */
  async records() {
    await this.me.drain();
    const capsules = await this.me.request('export', { all: true });
    const files = [
      ...new Set(capsules.map(({ workspaceId }) => join(this.me.home.workspaces, workspaceId, 'fixes.jsonl'))),
    ];
    return [
      ...capsules
        .filter(({ source }) => source === 'turn')
        .map(({ previousDecision: _, previousDecisionId: __, ...rest }) => JSON.stringify(rest)),
      ...files.flatMap((file) => readFileSync(file, 'utf8').split('\n')).filter((line) => line.includes('"fix":')),
      ...(await this.me.request('rules', { all: true })).map((rule) => JSON.stringify(rule)),
    ];
  }

  async forget(turns: number[], request: object) {
    const before = await this.records();
    await this.me.request('forget', request);
    for (const n of turns) this.forgotten.add(n);
    const kept = before.filter((record) => !turns.some((n) => record.includes(this.word(n))));
    expect((await this.records()).sort()).toEqual(kept.sort());
  }

  async play(action: string, pick: number) {
    const session = this.sessions[pick % this.sessions.length];
    const own = session.turns.slice(-2);
    if (action === 'turns') await this.add(this.me.project);
    if (action === 'fork') await this.add(this.me.project, session.turns);
    if (action === 'import') await this.import(session);
    if (action === 'import elsewhere') await this.import({ ...session, directory: join(this.me.root, 'elsewhere') });
    if (action === 'sync') await this.sync();
    if (action === 'forget session') await this.forget(own, { agentSessionId: session.id });
    if (action === 'forget turn') {
      await this.me.drain();
      const found = (await this.me.request('export', { all: true })).find(
        ({ turnKey }) => turnKey === uuid('a', own[pick % 2]),
      );
      if (found) await this.forget([own[pick % 2]], { ids: [found.id] });
    }
    if (action === 'worktree') {
      const folder = join(this.me.root, `tree-${this.sessions.length}`);
      this.me.git(['worktree', 'add', '-q', '--detach', folder]);
      await this.add(folder);
      this.me.git(['worktree', 'remove', folder]);
      await this.me.stop();
    }
  }
}

it('leaves forgotten words nowhere and every other record as it was, whatever the history', async () => {
  const actions = ['turns', 'fork', 'worktree', 'import', 'import elsewhere', 'sync', 'forget turn', 'forget session'];
  const step = fc.tuple(fc.constantFrom(...actions), fc.nat(99));
  const history = fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 14 }), async (steps) => {
    const world = new World();
    try {
      await world.add(world.me.project);
      for (const [action, pick] of [['sync', 0] as const, ...steps]) await world.play(action, pick);
      for (const session of world.sessions) await world.import(session);
      await world.sync();
      await world.mate.drain();
      const turns = (await world.me.capsules()).filter(({ source }) => source === 'turn');
      for (let n = 0; n < world.turnCount; n++) {
        const isGone = world.forgotten.has(n);
        expect(turns.filter(({ turnKey }) => turnKey === uuid('a', n))).toHaveLength(isGone ? 0 : 1);
        if (isGone) expect([world.me, world.mate].flatMap((box) => box.filesHolding(world.word(n)))).toEqual([]);
        else expect(world.mate.filesHolding(world.word(n))).not.toEqual([]);
      }
    } finally {
      await Promise.all([world.me.close(), world.mate.close()]);
    }
  });
  await fc.assert(history, { seed: 12, numRuns: 4, endOnFailure: true });
});
