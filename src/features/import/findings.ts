import { groupBy, zip } from 'es-toolkit';
import { blocks, dim, line, section } from '../../base/present.ts';
import { day, plural } from '../../base/text.ts';
import { daemon } from '../../cli/action.ts';
import { asText, progress } from '../../cli/output.ts';
import { stuckLine } from '../cost/present.ts';
import type { FactView } from '../facts/api.ts';
import { errorsSection } from '../outcomes/present.ts';

/** Enough to show what is there and leave the import's result on the screen. */
const EXAMPLES = 3;
const FACTS = 5;
/** Among this many of the latest turns, one nearly always has words to search for. */
const LATEST_TURNS = 20;
const QUERY_WORDS = 6;
/** Enough to learn from the latest few hundred turns. Only a person at a terminal is kept waiting for it. */
const LEARNING_MS = 30_000;
const POLL_MS = 500;

async function awaitLearning(): Promise<void> {
  const line = progress();
  const deadline = performance.now() + (process.stderr.isTTY ? LEARNING_MS : 0);
  try {
    for (;;) {
      const { pending } = await daemon.request('drain', { timeoutMs: POLL_MS });
      const leftMs = deadline - performance.now();
      if (pending === 0 || leftMs <= 0) return;
      line.update(`Learning facts, newest first: ${Math.ceil(leftMs / 1000)} s at most. It goes on after Ctrl-C.`);
    }
  } finally {
    line.done();
  }
}

/** Each workspace's best, then each one's second best, and so on. */
function inTurn(facts: FactView[]): FactView[] {
  return zip(...Object.values(groupBy(facts, ({ workspaceId }) => workspaceId)))
    .flat()
    .filter((fact) => fact !== undefined);
}

/** Only letters and digits are taken, so that the line is safe to paste into any shell. */
function queryToTry(texts: string[]): string {
  const phrases = texts.map((text) => text.match(/[\p{L}\p{N}]{3,30}/gu) ?? []);
  const words = phrases.find((phrase) => phrase.length >= QUERY_WORDS) ?? phrases[0] ?? [];
  return words.length > 0
    ? `waymark query --all "${words.slice(0, QUERY_WORDS).join(' ').toLowerCase()}"`
    : 'waymark list --all';
}

/** What the imported workspaces' history holds, and something to try next. */
export async function renderFindings(workspaceIds: string[]): Promise<string> {
  const scope = workspaceIds.length === 1 ? { workspaceId: workspaceIds[0] } : { all: true };
  await awaitLearning();
  const [facts, latest, { errors }, { stuck }] = await Promise.all([
    daemon.request('facts', scope),
    daemon.request('list', { ...scope, limit: LATEST_TURNS }),
    daemon.request('insights', scope),
    daemon.request('cost', { ...scope, limit: 1 }),
  ]);
  const { pending } = await daemon.request('status', {});
  const settled = facts.filter(({ status }) => status !== 'suggested');
  const best = inTurn(settled).slice(0, FACTS);
  const waiting = facts.length - settled.length;
  return asText(
    blocks(
      section(
        `${plural(settled.length, 'fact')} so far (waymark facts --all)`,
        ...best.map(({ tsMs, kind, text }) => line(dim(`${day(tsMs)} ${kind}`), text)),
      ),
      waiting > 0 && `${plural(waiting, 'suggested fact')} to look through (waymark facts review --all)`,
      pending > 0 && 'It goes on learning in the background; `waymark daemon drain` waits for that.',
      errorsSection(
        errors.filter(({ runs }) => runs > 1).slice(0, EXAMPLES),
        'Errors that kept coming back (waymark insights --all)',
      ),
      section('Where agents were stuck (waymark cost --all)', stuckLine(stuck)),
      `Try: ${queryToTry([...best.map(({ text }) => text), ...latest.map(({ intent }) => intent)])}`,
    ),
  );
}
