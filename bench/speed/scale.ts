import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { fillCorpus } from '../recall/corpus.ts';
import type { Material } from './material.ts';
import { median, type Row, timed } from './measure.ts';
import { checker } from './prompt-path.ts';
import { Stage } from './stage.ts';

const COLD_STARTS = 5;
const COLD_POLL_MS = 20;
const IDLE_MS = 20_000;
const SESSIONS = 1000;
const EVENTS_PER_SESSION = 100;

/** A data home that already remembers a lot. */
export class FilledStage extends Stage {
  private directories: string[] = [];
  private recalledPrompt = '';

  async fill({ exchanges }: Material, capsules: number, workspaces: number): Promise<void> {
    const corpus = await fillCorpus({ exchanges, home: this.home, projects: this.root, capsules, workspaces });
    this.directories = corpus.directories;
    this.recalledPrompt = corpus.recalledPrompt;
    this.directory = corpus.directories[0] ?? '';
    await this.warm();
  }

  /** The time from no daemon to the first prompt that is answered with a recalled decision. */
  async coldStart(): Promise<number> {
    const times: number[] = [];
    for (let start = 0; start < COLD_STARTS; start++) {
      await this.stop();
      const untilRecalled = async (): Promise<void> => {
        for (let attempt = 0; attempt < 3000; attempt++) {
          const session = this.session(`cold-${start}-${attempt}`);
          const { causes } = await this.client.request('checkTurn', { ...session, text: this.recalledPrompt });
          if (causes.includes('rediscovery')) return;
          await sleep(COLD_POLL_MS);
        }
        throw new Error('The decision was never recalled.');
      };
      times.push(await timed(untilRecalled));
    }
    return median(times);
  }

  /** Memory after a brief, prompts, a recorded turn and a keyword and vector search in every workspace. */
  async megabytesInUse(material: Material): Promise<number> {
    for (const directory of this.directories.toReversed()) {
      this.directory = directory;
      await this.client.request('startSession', this.session('memory'));
      for (let round = 0; round < 10; round++) await checker(this, material, 'memory')(round);
      await this.client.request('recordTurn', {
        ...this.session('memory'),
        userText: 'Tidy up',
        assistantText: 'Done.',
      });
      await this.client.request('query', { directory, text: this.recalledPrompt, rerank: false });
    }
    await this.drain();
    return this.megabytes();
  }
}

export async function longRun(stage: Stage, { prompts }: Material): Promise<Row> {
  const sizes: number[] = [];
  for (let n = 1; n <= SESSIONS; n++) {
    const session = stage.session(`long-${n}`);
    const userText = prompts[n % prompts.length] ?? '';
    await stage.client.request('checkTurn', { ...session, text: userText });
    const calls = Array.from({ length: EVENTS_PER_SESSION - 3 }, (_, at) =>
      at % 2 === 0
        ? { name: 'Edit', path: `src/file${at % 7}.ts`, oldText: `${n} ${at}`, newText: `${n} ${at + 1}` }
        : {
            name: 'Bash',
            command: 'npm test',
            output: at % 6 === 5 ? 'Tests: 3 passed' : `TypeError: part${n % 50} is not a function\nTests: 1 failed`,
          },
    );
    await Promise.all(
      calls.map((call, at) => stage.client.request('recordTool', { ...session, call: { ...call, id: `${at}` } })),
    );
    await stage.client.request('recordTurn', { ...session, userText, assistantText: 'The tests pass.' });
    await stage.client.request('endSession', session);
    if (n % (SESSIONS / 20) === 0) sizes.push(await stage.megabytes());
  }
  const what = 'Memory in the last quarter of 100,000 events in 1,000 sessions against the second';
  return {
    what,
    ours: median(sizes.slice(15)),
    baseline: median(sizes.slice(5, 10)),
    unit: 'MB',
    target: { atMost: 1.1 },
  };
}

/** Linux only: it reads the scheduler's count of each process's time. */
export async function idleCpu(stage: Stage): Promise<Row> {
  await stage.drain();
  await sleep(IDLE_MS);
  const pids = await stage.pids();
  const used = (): number =>
    pids.reduce((sum, pid) => sum + Number.parseInt(readFileSync(`/proc/${pid}/schedstat`, 'utf8'), 10) / 1e6, 0);
  const before = used();
  await sleep(IDLE_MS);
  return { what: `CPU time in ${IDLE_MS / 1000} idle seconds`, ours: used() - before, unit: 'ms' };
}
