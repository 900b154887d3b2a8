import { day, plural } from '../../base/amounts.ts';
import { type Block, blocks, byline, dim, fields, section } from '../../base/present.ts';
import type { CapsuleView } from '../../protocol/capsule.ts';
import { originOf } from '../capsules/present.ts';
import { shortId } from '../facts/present.ts';
import type { Hit } from './api.ts';

const PATHS_SHOWN = 3;

function whyFound({ match, changedPaths, sourcePointer }: Hit): Record<string, string | undefined> {
  const meaning = match.similarity !== undefined && `meaning ${match.similarity.toFixed(2)}`;
  const more =
    changedPaths.length > PATHS_SHOWN ? ` and ${plural(changedPaths.length - PATHS_SHOWN, 'more', 'more')}` : '';
  return {
    Changed: changedPaths.length > 0 ? `since then: ${changedPaths.slice(0, PATHS_SHOWN).join(', ')}${more}` : '',
    Matched: byline(match.words.join(', '), meaning),
    Source: sourcePointer,
  };
}

/** The passage that decides a hit, unless the fields beside it say as much. */
export function passageOf({
  match,
  fact,
  intent,
  decision,
  rationale,
}: CapsuleView & Partial<Hit>): Record<string, string | undefined> {
  if (fact) return { Fact: `${match?.passage} (${shortId(fact.id)}, ${fact.status} ${fact.kind})` };
  return {
    Passage: [intent, decision, rationale].some((shown) => shown.includes(match?.passage ?? '')) ? '' : match?.passage,
  };
}

/** A few lines for each capsule, with why it matched if it is a hit. `named` adds the workspace to each. */
export function presentCapsules(capsules: (CapsuleView & Partial<Hit>)[], named = false): Block[] {
  const sections = capsules.map((capsule) => {
    const { id, category, intent, decision, decidedBy, rationale, replacedBy, supersededBy, match, fact } = capsule;
    const isShown = (text: string): boolean =>
      fact !== undefined && match?.passage.includes(text.replace(/…$/, '')) === true;
    const replaced = replacedBy && `on ${day(replacedBy.tsMs)} by ${shortId(replacedBy.id)}: ${replacedBy.decision}`;
    return section(
      [{ text: shortId(id), tone: 'note' }, dim(byline(originOf(capsule, named), category))],
      fields({
        ...(fact && passageOf(capsule)),
        Intent: !isShown(intent) && intent,
        [decidedBy ? 'Decision' : 'Outcome']: decision !== intent && !isShown(decision) && decision,
        Reason: !isShown(rationale) && rationale,
        Replaced: replaced ?? (supersededBy && `by ${supersededBy}`),
        ...(match && { ...passageOf(capsule), ...whyFound(capsule as Hit) }),
      }),
    );
  });
  return blocks(...sections);
}
