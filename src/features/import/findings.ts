import { blocks, section, table } from '../../base/present.ts';
import { day, plural } from '../../base/text.ts';
import { daemon } from '../../cli/action.ts';
import { asText } from '../../cli/output.ts';
import type { CapsuleView } from '../../protocol/capsule.ts';
import { stuckLine } from '../cost/present.ts';
import { errorsSection } from '../outcomes/present.ts';

/** Enough to show what is there and leave the import's result on the screen. */
const EXAMPLES = 3;
/** Among this many of the latest turns, a few nearly always hold a decision. */
const LATEST_TURNS = 200;
const QUERY_WORDS = 6;

function examples(items: { tsMs: number; text: string }[]): ReturnType<typeof table> {
  return table(items.slice(0, EXAMPLES), { Date: ({ tsMs }) => day(tsMs), Text: ({ text }) => text }, { main: 'Text' });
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
  return asText(
    blocks(
      section(plural(decisions, 'decision'), examples(decided.map(({ tsMs, decision }) => ({ tsMs, text: decision })))),
      section(`${plural(rules.length, 'standing rule')} (waymark rules --all)`, examples(rules.toReversed())),
      errorsSection(
        errors.filter(({ runs }) => runs > 1).slice(0, EXAMPLES),
        'Errors that kept coming back (waymark insights --all)',
      ),
      section('Where agents were stuck (waymark cost --all)', stuckLine(stuck)),
      `Try: ${queryToTry([...decided, ...latest])}`,
    ),
  );
}
