import { chmodSync, existsSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { groupBy, median, sumBy } from 'es-toolkit';
import { quote } from 'shell-quote';
import { waitingIn, withAnswerServer } from './answer-server.ts';
import { type Build, type Installation, withBuild } from './build.ts';
import { BenchError, parseJson, writeJson, writeText } from './files.ts';
import { copyHome } from './probe.ts';

/** What distilling a project took. It holds no text. */
export interface Distilling {
  sessions: number;
  requests: number;
  /** Requests whose answer was malformed, or that were interrupted. They count in no other figure. */
  failed: number;
  kept: number;
  dropped: number;
  tokens: number;
  /** What the sessions that were read had used. */
  sessionTokens: number;
  /** Each session bears an equal share of the consolidations. */
  medianTokens: number;
}

interface Receipt {
  tokens: number;
  read?: { agentSessionId: string; tokens: number };
  failed?: true;
  kept: number;
  dropped: number;
}

const configOf = ({ home }: Installation): string => join(home, 'config.json');
const costPath = ({ home }: Installation): string => join(home, 'distilling.json');

function readCost(home: string): Distilling {
  const folder = join(home, 'workspaces');
  const all = readdirSync(folder)
    .map((id) => join(folder, id, 'distill-receipts.jsonl'))
    .flatMap((path) => (existsSync(path) ? readFileSync(path, 'utf8').split('\n') : []))
    .flatMap((line) => parseJson<Receipt>(line) ?? []);
  const receipts = all.filter(({ failed }) => !failed);
  const tokensOf = (some: Receipt[]): number => sumBy(some, ({ tokens }) => tokens);
  const { '': consolidations = [], ...bySession } = groupBy(receipts, ({ read }) => read?.agentSessionId ?? '');
  const sessions = Object.values(bySession).map(tokensOf);
  return {
    sessions: sessions.length,
    requests: receipts.length,
    failed: all.length - receipts.length,
    kept: sumBy(receipts, ({ kept }) => kept),
    dropped: sumBy(receipts, ({ dropped }) => dropped),
    tokens: tokensOf(receipts),
    sessionTokens: sumBy(receipts, ({ read }) => read?.tokens ?? 0),
    medianTokens: Math.round(median(sessions) + tokensOf(consolidations) / sessions.length) || 0,
  };
}

/** Distils as far as the answers go. The daemon may stay for the next answer, and leaves by itself if none comes. */
export async function advance(
  installation: Installation,
  answers: string,
  { leaveRunning = false } = {},
): Promise<void> {
  await withAnswerServer(answers, (baseUrl) => {
    const llm = { provider: 'openai-compatible', model: 'replay', baseUrl, dailyTokens: Number.MAX_SAFE_INTEGER };
    writeJson(configOf(installation), { llm });
    const work = async (build: Build): Promise<void> => {
      const { stopped } = await build.request<{ stopped?: string }>('distill');
      if (waitingIn(answers)) return;
      if (stopped) throw new BenchError(`Distilling stopped: ${stopped}`);
      await build.drain();
      writeJson(costPath(installation), readCost(installation.home));
    };
    return withBuild(installation, work, () => leaveRunning && waitingIn(answers) !== undefined);
  }).finally(() => rmSync(configOf(installation), { force: true }));
}

function writeCommands(installation: Installation, answers: string): void {
  const script = fileURLToPath(new URL('answer.ts', import.meta.url));
  const start = [process.execPath, '--import', import.meta.resolve('tsx'), script];
  for (const action of ['show', 'answer']) {
    const command = quote([...start, JSON.stringify(installation), answers, action]);
    writeText(join(answers, action), `#!/bin/sh\nexec ${command} "$@"\n`);
    chmodSync(join(answers, action), 0o755);
  }
}

/** Distils a copy of a replayed home with the answers in a folder. A copy that is there already is carried on. */
export async function distill(replayedHome: string, installation: Installation, answers: string): Promise<Distilling> {
  const { home } = installation;
  if (!existsSync(home)) {
    copyHome(replayedHome, `${home}.partial`);
    renameSync(`${home}.partial`, home);
  }
  writeCommands(installation, answers);
  // Once it is done, any later build is scored on the same distilled facts.
  if (existsSync(costPath(installation))) await withBuild(installation, (build) => build.drain());
  else await advance(installation, answers);
  if (existsSync(costPath(installation))) return JSON.parse(readFileSync(costPath(installation), 'utf8')) as Distilling;
  throw new BenchError(`A request waits for its answer: run ${join(answers, 'show')}, and at the end use --rescore.`);
}
