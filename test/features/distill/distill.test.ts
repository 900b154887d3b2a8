import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { describe, expect, onTestFinished, test } from 'vitest';
import type { Fact } from '../../../src/features/facts/api.ts';
import { type LlmReply, startLlmServer } from '../../support/llm-server.ts';
import { CLI, EVENTUALLY, type Sandbox, sandbox } from '../../support/sandbox.ts';

const DAY_MS = 86_400_000;
const FIVE = 'We decided to retry payments five times at most, because the bank locks the account at the sixth.';
const THREE = 'Change of plan: from now on we retry payments three times at most, not five.';
const PNPM = 'From now on always use pnpm in this repository, never npm.';

const change = (said: string, text: string, rest: object = {}) => ({ kind: 'decision', quotes: [said], text, ...rest });
const facts = (...changes: object[]): LlmReply => ({ answer: { facts: changes } });
const FIVE_FACT = change(FIVE, 'Payments get five tries.', {
  reason: 'the bank locks the account',
  tasks: ['Make checkout sturdier'],
});

async function setUp(script: (prompt: string) => LlmReply | Promise<LlmReply>, distill: object = {}, llm: object = {}) {
  const promptOf = ({ body }: { body: string }): string => JSON.parse(body).messages.at(-1).content;
  const server = await startLlmServer((call) => script(promptOf(call)));
  onTestFinished(() => server.close());
  const box = sandbox({ models: false });
  const configure = (distill: object, llm: object = {}) =>
    box.configure({ distill, llm: { ...server.settings, ...llm } });
  configure(distill, llm);
  let tsMs = Date.now() - 10 * DAY_MS;
  return {
    box,
    configure,
    prompts: () => server.calls.map(promptOf),
    /** Each turn is a little later than the one before. */
    async past(id: string, userText: string, assistantText = 'Done.') {
      tsMs += 60_000;
      const turn = { userText, assistantText, turnKey: `${tsMs}`, usage: { tokensInput: 100_000 } };
      await box.request('importEvents', { events: [{ ...box.session(id), type: 'turn', tsMs, ...turn }] });
    },
    live: (id: string, userText: string) =>
      box.request('recordTurn', { ...box.session(id), userText, assistantText: 'Done.' }),
    standing: async (): Promise<Fact[]> => box.json('facts', '--status', 'standing'),
    distill: () => box.json('distill', '--yes'),
  };
}
const textsOf = (all: Fact[]): string[] => all.map(({ text }) => text);

describe('distill', () => {
  test('shows the cost and sends nothing until told to, and then reads each turn once', async () => {
    const { box, past, prompts, standing, distill } = await setUp(() =>
      facts(FIVE_FACT, change('never said at all', 'An invented fact.')),
    );
    await past('a', FIVE);
    await past('chat', 'thanks', 'You are welcome.');
    expect((await box.cli(['distill'])).stdout).toMatch(
      /1 session.*1 session with nothing to learn.*about [\d.]+K tokens.*Nothing was sent/s,
    );
    expect(await box.json('distill', '--days', '2')).toMatchObject({ sessions: 0, skipped: 0 });
    expect(prompts()).toEqual([]);

    expect(await distill()).toEqual({ sessions: 1, requests: 1, failed: 0, tokens: 120, kept: 1, dropped: 1, left: 0 });
    expect(await standing()).toMatchObject([
      { text: FIVE_FACT.text, reason: 'the bank locks the account', sources: [{ quote: FIVE, by: 'user' }] },
    ]);
    expect((await box.cli(['cost'])).stdout).toMatch(
      /120 tokens in 1 call.*Distilling 1 session here took 120 \(0.12%/s,
    );

    await box.stop();
    expect(await distill()).toMatchObject({ requests: 0 });
    await past('a', PNPM);
    await distill();
    expect(prompts().map((prompt) => [FIVE, PNPM].map((said) => prompt.includes(said)))).toEqual([
      [true, false],
      [false, true],
    ]);
  });

  test('tells a fact on a request like one that was foreseen for it, in another language too', async () => {
    const tasks = ['Rends le passage en caisse plus robuste quand le réseau tombe'];
    const server = await startLlmServer(() => facts({ ...FIVE_FACT, tasks }));
    onTestFinished(() => server.close());
    const box = sandbox();
    box.configure({ llm: server.settings });
    const turn = { type: 'turn', tsMs: Date.now() - DAY_MS, userText: FIVE, assistantText: 'Done.' };
    await box.request('importEvents', { events: [{ ...box.session('past'), ...turn }] });
    await box.json('distill', '--yes');
    await box.drain();
    const told = (text: string) => box.request('recall', { directory: box.project, text });
    expect(await told('Le passage en caisse doit être robuste si le réseau est lent')).toMatchObject([
      { text: expect.stringContaining(FIVE_FACT.text) },
    ]);
    expect(await told('Ajoute un logo dans le pied de page')).toEqual([]);
  });

  test('stops at the budget, and the next run goes on with what the first one found', async () => {
    const answer = (prompt: string): LlmReply => {
      const targets = [/(f\d+) .*five tries/.exec(prompt)?.[1]];
      return facts(
        prompt.includes(THREE) ? change(THREE, 'Payments get three tries.', { action: 'replace', targets }) : FIVE_FACT,
      );
    };
    const { box, past, configure, standing, distill } = await setUp(answer, {}, { dailyTokens: 100 });
    await past('a', FIVE);
    await past('b', THREE);
    expect(await box.cli(['distill', '--yes'])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('1 session left'),
      stderr: expect.stringContaining('budget of 100 tokens'),
    });
    configure({});
    expect(await distill()).toMatchObject({ requests: 1, kept: 1 });
    expect(textsOf(await standing())).toContain('Payments get three tries.');
    expect(textsOf(await box.json('facts', '--status', 'retired'))).toEqual([FIVE_FACT.text]);
  });

  test('a malformed answer changes nothing, holds up no other session, and is tried again', async () => {
    let isBroken = true;
    const { box, past, distill } = await setUp((prompt) =>
      isBroken && prompt.includes(`<user>${FIVE}`) ? facts(FIVE_FACT, { text: 7 }) : facts(),
    );
    await past('a', FIVE);
    await past('b', PNPM);
    const { stdout, code } = await box.cli(['distill', '--yes', '--json']);
    expect([code, JSON.parse(stdout)]).toMatchObject([1, { sessions: 1, failed: 1, kept: 0, left: 1 }]);
    isBroken = false;
    expect(await distill()).toMatchObject({ requests: 1, left: 0 });
  });

  test('a long session goes in parts, and many changes bring a consolidation', async () => {
    let made = 0;
    const { past, prompts, standing, distill } = await setUp((prompt) => {
      if (prompt.includes('<session>'))
        return facts(...Array.from({ length: 10 }, () => change(FIVE, `Matter number ${made++} is settled.`)));
      return {
        answer: { duplicates: [{ ids: ['f1', 'f2'], text: 'Two matters are one.' }], outdated: [], general: [] },
      };
    });
    for (let turn = 0; turn < 14; turn++) await past('a', FIVE, 'Checked the next file, and it was fine.\n'.repeat(90));
    expect(await distill()).toMatchObject({ sessions: 1, requests: 3, kept: 21 });
    expect(Math.max(...prompts().map(({ length }) => length))).toBeLessThan(32_000);
    expect(await standing()).toHaveLength(19);
    expect(await distill()).toMatchObject({ requests: 0 });
  });

  test("sends nothing of a paused workspace, and none of Waymark's own notes", async () => {
    const { box, past, prompts, distill } = await setUp(() => facts());
    await past('a', `[waymark] The user decided to use pelicans.\n\n${FIVE}`);
    await box.json('pause');
    expect((await box.cli(['distill', '--yes'])).stderr).toContain('paused');
    expect(await box.json('distill', '--yes', '--all')).toMatchObject({ requests: 0 });
    await box.json('resume');
    await distill();
    expect(prompts()).toEqual([expect.not.stringContaining('pelicans')]);
  });
});

describe('forgetting a turn', () => {
  const SECRET = 'The client is called Pelican, by the way.';
  const forgetSecret = async (box: Sandbox) => {
    const capsules = await box.request('export', { directory: box.project });
    await box.json('forget', capsules.find(({ userText }) => userText === SECRET)?.id ?? '', '--yes');
  };
  const answer = (prompt: string): LlmReply =>
    facts(
      prompt.includes(FIVE)
        ? change(FIVE, 'Payments to Pelican get five tries.')
        : change(PNPM, 'Packages come from pnpm.'),
    );

  test('erases the facts that may draw on it, leaves the others, and costs nothing', async () => {
    const { box, past, standing, distill } = await setUp(answer);
    await past('a', SECRET);
    await past('a', FIVE);
    await past('b', PNPM);
    await distill();
    expect(textsOf(await standing())).toContain('Payments to Pelican get five tries.');
    await forgetSecret(box);
    await box.drain();
    expect(box.filesHolding('Pelican')).toEqual([]);
    expect(textsOf(await standing())).toContain('Packages come from pnpm.');
    expect(await distill()).toMatchObject({ requests: 0 });
  });

  test('while the model reads it leaves nothing of it either', async () => {
    const { box, past, distill } = await setUp(
      (prompt): Promise<LlmReply> => forgetSecret(box).then(() => answer(prompt)),
    );
    await past('a', SECRET);
    await past('a', FIVE);
    expect(await distill()).toMatchObject({ requests: 1, kept: 0 });
    expect(box.filesHolding('Pelican')).toEqual([]);
    expect(await distill()).toMatchObject({ requests: 0 });
  });
});

describe('in the background', () => {
  test('only sessions that work after consent are read, when they end', async () => {
    const { box, past, live, configure, prompts, standing } = await setUp(() => facts(FIVE_FACT), {
      quietMinutes: 0.001,
    });
    await live('before', PNPM);
    await box.request('endSession', box.session('before'));
    configure({ enabled: true });
    await past('history', THREE);
    await live('working', THREE);
    await live('ended', FIVE);
    await box.request('endSession', box.session('ended'));
    await expect.poll(async () => textsOf(await standing()), EVENTUALLY).toContain(FIVE_FACT.text);
    await box.drain();
    expect(prompts()).toEqual([expect.stringContaining(`<user>${FIVE}`)]);
  });

  test('a session that has gone quiet is read, by the next daemon if need be', async () => {
    const { box, live, configure, prompts } = await setUp(() => facts(), { enabled: true });
    await live('a', FIVE);
    await box.stop();
    configure({ enabled: true, quietMinutes: 0.001 });
    await box.drain();
    await expect.poll(prompts, EVENTUALLY).toHaveLength(1);
  });

  test('a spent budget holds the work back, and doctor says so', async () => {
    const { box, live, prompts } = await setUp(
      () => facts(),
      { enabled: true, quietMinutes: 0.001 },
      { dailyTokens: 0 },
    );
    await live('a', FIVE);
    await expect
      .poll(async () => (await box.request('status', {})).problems.join(), EVENTUALLY)
      .toContain('not distilled');
    expect((await box.cli(['doctor'])).stdout).toMatch(/not distilled yet.*budget/);
    expect(prompts()).toEqual([]);
  });
});

// The terminal is that of util-linux's `script`.
describe.runIf(process.platform === 'linux')('install at a terminal', () => {
  async function install(box: Sandbox, reply: string): Promise<string> {
    const command = quote([process.execPath, CLI, 'install', 'claude', '--no-models']);
    const child = spawn('script', ['-qec', command, '/dev/null'], { cwd: box.project, env: box.env });
    let output = '';
    let answered = 0;
    child.stdout.on('data', (chunk) => {
      output += chunk;
      if (!/\[y\/n\] /i.test(output.slice(answered))) return;
      answered = output.length;
      child.stdin.write(`${output.includes('Turn that on') ? reply : 'n'}\n`);
    });
    await once(child, 'close');
    return output;
  }

  test.each([
    ['y', { llm: { provider: 'agent', agent: 'claude' }, distill: { enabled: true } }],
    ['', { distill: { enabled: false } }],
  ])('recommends distilling with an estimate, and keeps the answer %j', async (reply, settings) => {
    const box = sandbox({ models: false });
    chmodSync(box.write(join(box.root, 'bin/claude'), '#!/bin/sh\nexit 1\n'), 0o755);
    box.env.PATH = `${join(box.root, 'bin')}:${box.env.PATH}`;
    const read = () => JSON.parse(readFileSync(box.home.config, 'utf8'));
    const before = read();
    expect((await box.cli(['install', 'claude', '--no-models'])).stdout).not.toContain('Recommended');
    expect(read()).toEqual(before);
    expect(await install(box, reply)).toMatch(/Recommended.*about [\d.]+K tokens a day/s);
    expect(read()).toEqual({ ...before, ...settings });
    expect(await install(box, 'y')).not.toContain('Recommended');
  });
});
