import { day, oneLine, plural } from '../../base/text.ts';
import { columns, indent, style, table, when } from '../../cli/output.ts';
import type { CapsuleView } from '../../protocol/capsule.ts';
import type { Hit } from './api.ts';

/** The indent and the label column. */
const MARGIN = 12;
const PATHS_SHOWN = 3;
/** How much of a passage is shown before its first matching word. */
const LEAD = 30;

type Row = [label: string, text: string | undefined];

/** The stretch of the passage in which the match can be seen. */
function excerpt({ match }: Hit): string {
  const passage = oneLine(match.passage);
  const places = match.words.map((word) => passage.toLowerCase().indexOf(word.toLowerCase())).filter((at) => at >= 0);
  const first = places.length > 0 ? Math.min(...places) : 0;
  const start = first > LEAD ? passage.lastIndexOf(' ', first - LEAD) + 1 : 0;
  return start > 0 ? `…${passage.slice(start)}` : passage;
}

function hitRows(hit: Hit): Row[] {
  const { match, changedPaths, replacedBy, sourcePointer } = hit;
  const meaning = match.similarity === undefined ? '' : `meaning ${match.similarity.toFixed(2)}`;
  const more =
    changedPaths.length > PATHS_SHOWN ? ` and ${plural(changedPaths.length - PATHS_SHOWN, 'more', 'more')}` : '';
  const passage = excerpt(hit);
  return [
    ['Replaced', replacedBy && `on ${day(replacedBy.tsMs)} by ${replacedBy.id.slice(0, 8)}: ${replacedBy.decision}`],
    ['Changed', changedPaths.length > 0 ? `since then: ${changedPaths.slice(0, PATHS_SHOWN).join(', ')}${more}` : ''],
    ['Passage', [hit.intent, hit.decision].includes(passage) ? '' : passage],
    ['Matched', [match.words.join(', '), meaning].filter(Boolean).join(' · ') || 'it replaced the next result'],
    ['Source', sourcePointer],
  ];
}

function renderOne(capsule: CapsuleView | Hit, named: boolean): string {
  const { id, tsMs, workspaceName, agentKind, source, category, origin, intent, decision, rationale } = capsule;
  const byline = [when(tsMs), named && workspaceName, agentKind ?? source, category, origin && `from ${origin.author}`];
  const rows: Row[] = [
    ['Intent', intent],
    [capsule.decidedBy ? 'Decision' : 'Outcome', decision === intent ? '' : decision],
    ['Reason', rationale],
    ...('match' in capsule
      ? hitRows(capsule)
      : [['Replaced', capsule.supersededBy && `by ${capsule.supersededBy}`] as Row]),
  ];
  // A source is left whole, so that it can be opened.
  const fit = (label: string, text: string): string =>
    oneLine(text, label === 'Source' ? undefined : columns() - MARGIN);
  const body = table(rows.flatMap(([label, text]) => (text ? [[style.dim(label), fit(label, text)]] : [])));
  const head = `${style.yellow(oneLine(id.slice(0, 8)))}  ${style.dim(oneLine(byline.filter(Boolean).join(' · ')))}`;
  return [head, indent(body)].filter(Boolean).join('\n');
}

/** A few lines for each capsule, with why it matched if it is a hit. `named` adds the workspace to each. */
export function renderCapsules(capsules: (CapsuleView | Hit)[], { named = false } = {}): string {
  return capsules.map((capsule) => renderOne(capsule, named)).join('\n\n');
}
