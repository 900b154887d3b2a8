import { type Matter, sessionOf } from './matters.ts';
import { isUsers } from './remarks.ts';
import { isOpen, isReasonedChoice, isTerse, type Statement } from './statements.ts';

/** The strength from which a matter is a fact, for the user to look at. */
export const SUGGESTED = 0.42;
/** How sure the reader must be that words last. */
const LASTING = 0.55;
/** The user's answers and repeated words are evidence that the reader cannot see, and stand from this strength. */
const STRONG = 0.57;

/** A report, a plan or a summary says much that held only at the time. */
function isInPassing(statement: Statement): boolean {
  const { channel, isChoice, source } = statement;
  if (channel === 'reply') return !isChoice && !source.pushback && !isTerse(statement, source);
  return channel === 'plan' || channel === 'summary';
}

/** A memory's point is told with its reason, which then need not stand beside it. */
function isToldWithPoint({ text, source }: Statement): boolean {
  return source.remarks.some(({ isPoint, after, lasting }) => isPoint && after === text && lasting >= LASTING);
}

export function usersSessions({ statements }: Matter): number {
  return new Set(statements.filter(isUsers).map(({ source }) => sessionOf(source))).size;
}

/** Whether the evidence for a matter is strong enough to tell it as settled. */
export function stands(matter: Matter): boolean {
  const { leader, strength } = matter;
  if (strength < SUGGESTED || leader.channel === 'paste' || isToldWithPoint(leader)) return false;
  const isEvident = isReasonedChoice(leader) || leader.channel === 'answer' || usersSessions(matter) > 1;
  return (
    (isEvident && strength >= STRONG) || (leader.lasting >= LASTING && !isInPassing(leader) && !isOpen(leader.text))
  );
}
