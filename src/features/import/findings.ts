import { day, plural } from '../../base/text.ts';
import { daemon } from '../../cli/action.ts';
import type { CapsuleView } from '../../protocol/capsule.ts';
import { paragraphs, section, stuckLine, textTable } from '../history/words.ts';
import type { RecurringError } from '../outcomes/api.ts';

/** Enough to show what is there and leave the import's result on the screen. */
const EXAMPLES = 3;
/** Among this many of the latest turns, a few nearly always hold a decision. */
const LATEST_TURNS = 200;
const QUERY_WORDS = 6;

function examples(items: { tsMs: number; text: string }[]): string {
  return textTable(items.slice(0, EXAMPLES).map(({ tsMs, text }) => [day(tsMs), text]));
}

function errorsSection(errors: RecurringError[]): string {
  const rows = errors.filter(({ runs }) => runs > 1).map(({ runs, message }) => [plural(runs, 'run'), message]);
  return section(
    'Errors that kept coming back (waymark insights --all)',
    textTable(rows.slice(0, EXAMPLES), { right: [0] }),
  );
}

/** Only letters and digits are taken, so that the line is safe to paste into any shell. */
function queryToTry(capsules: CapsuleView[]): string {
  const phrases = capsules.map(({ intent }) => intent.match(/[\p{L}\p{N}]{3,30}/gu) ?? []);
  const words = phrases.find((phrase) => phrase.length >= QUERY_WORDS) ?? phrases[0] ?? [];
  return words.length > 0
    ? `waymark query --all "${words.slice(0, QUERY_WORDS).join(' ').toLowerCase()}"`
    : 'waymark list --all';
}

/** What the imported workspaces' history holds, and something to try next. */
export async function renderFindings(workspaceIds: string[]): Promise<string> {
  const scope = workspaceIds.length === 1 ? { workspaceId: workspaceIds[0] } : { all: true };
  const [workspaces, latest, rules, { errors }, { stuck }] = await Promise.all([
    daemon.request('workspaces', scope),
    daemon.request('list', { ...scope, limit: LATEST_TURNS }),
    daemon.request('rules', scope),
    daemon.request('insights', scope),
    daemon.request('cost', { ...scope, limit: 1 }),
  ]);
  const decisions = workspaces.reduce((sum, workspace) => sum + workspace.decisions, 0);
  // A decision that came with its reason makes the better example.
  const decided = latest
    .filter(({ decidedBy, supersededBy }) => decidedBy && !supersededBy)
    .sort((a, b) => Number(b.rationale !== '') - Number(a.rationale !== ''));
  return paragraphs(
    section(plural(decisions, 'decision'), examples(decided.map(({ tsMs, decision }) => ({ tsMs, text: decision })))),
    section(`${plural(rules.length, 'standing rule')} (waymark rules --all)`, examples(rules.toReversed())),
    errorsSection(errors),
    section('Where agents were stuck (waymark cost --all)', stuckLine(stuck)),
    `Try: ${queryToTry([...decided, ...latest])}`,
  );
}
