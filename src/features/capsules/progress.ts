import type { Capsule } from '../../protocol/capsule.ts';
import { sharedCount, termsOf } from '../../text/terms.ts';
import type { BriefItem } from '../brief/api.ts';
import { describeFailure, failingChecks } from './extract/outcomes.ts';

/** A step counts as taken when a later turn or commit has this share of its words. */
const TAKEN_SHARE = 0.6;

export function itemOf({ id, tsMs, origin }: Pick<Capsule, 'id' | 'tsMs' | 'origin'>, text: string): BriefItem {
  return { id, tsMs, text, ...(origin && { author: origin.author }) };
}

/** A decision with its reason, as one text. */
export function decisionText({ decision, rationale }: Capsule): string {
  return rationale && !decision.includes(rationale)
    ? `${decision.replace(/\.$/, '')} (${rationale.replace(/\.$/, '')})`
    : decision;
}

/** The checks that were left failing by capsules, given oldest first. */
export function stillFailing(capsules: Capsule[]): BriefItem[] {
  return failingChecks(capsules).map((outcome) => itemOf(outcome.turn, describeFailure(outcome)));
}

/** The next steps of capsules, given oldest first, that no later one took. The latest come first. */
export function openSteps(capsules: Capsule[]): BriefItem[] {
  const steps: BriefItem[] = [];
  const later: { done: Set<string>; isShared: boolean }[] = [];
  for (const capsule of capsules.toReversed()) {
    const failures = failingChecks([capsule]).map(({ command }) => `\`${command}\``);
    for (const step of capsule.supersededBy ? [] : capsule.nextSteps) {
      const terms = termsOf(step);
      // A teammate's record takes none of the user's steps.
      const isTaken = later.some(
        ({ done, isShared }) => (capsule.origin || !isShared) && sharedCount(terms, done) >= terms.size * TAKEN_SHARE,
      );
      if (!isTaken && !failures.some((command) => step.startsWith(command))) steps.push(itemOf(capsule, step));
    }
    // A step that is named again is listed once, with its latest date.
    for (const text of [`${capsule.intent} ${capsule.decision}`, ...capsule.nextSteps])
      later.push({ done: termsOf(text), isShared: capsule.origin !== undefined });
  }
  return steps;
}

/** The last turn that says where work stood: a closing "thanks" or a replaced choice does not. */
export function lastWork(turns: Capsule[]): Capsule | undefined {
  const standing = turns.filter(({ supersededBy }) => !supersededBy);
  const isWork = ({ intent, touchedPaths, category }: Capsule): boolean =>
    touchedPaths.length > 0 ||
    (category !== 'git' && termsOf(intent.replace(/\b(?:thank\w*|great|perfect|nice)\b/gi, '')).size > 0);
  return standing.findLast(isWork) ?? standing.at(-1);
}
