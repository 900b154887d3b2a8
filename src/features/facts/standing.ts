import { type Matter, sessionOf } from './matters.ts';
import type { ReadRemark } from './read-log.ts';
import { isUsers } from './remarks.ts';
import { isOpen, isReasonedChoice, isTerse, type Statement } from './statements.ts';

/** The strength from which a matter is a fact, for the user to look at. */
export const SUGGESTED = 0.42;
/** How sure the reader must be that words last. A memory was written in order to last, and has the benefit of the doubt. */
const LASTING = { memory: 0.4, other: 0.55 };
/** The user's answers and repeated words are evidence that the reader cannot see, and stand from this strength. */
const STRONG = 0.57;

const lasts = ({ channel, lasting }: Pick<ReadRemark, 'channel' | 'lasting'>): boolean =>
  lasting >= LASTING[channel === 'memory' ? channel : 'other'];

/** A commit or a pull request makes one point, and the rest of it is detail. */
function isDetail({ channel, about, lasting, source }: Statement): boolean {
  const isOfIt = (other: ReadRemark): boolean =>
    other.channel === channel && (channel !== 'commit' || other.about === about);
  return (
    (channel === 'commit' || channel === 'pull-request') &&
    source.remarks.some((other) => isOfIt(other) && other.lasting > lasting)
  );
}

/** A report, a plan or a summary says much that held only at the time. */
function isInPassing(statement: Statement): boolean {
  const { channel, isChoice, source } = statement;
  if (channel === 'reply') return !isChoice && !source.pushback && !isTerse(statement, source);
  return channel === 'plan' || channel === 'summary';
}

/** A memory's point is told with its reason, which then need not stand beside it. */
function isToldWithPoint({ text, source }: Statement): boolean {
  return source.remarks.some((other) => other.isPoint && other.after === text && lasts(other));
}

export function usersSessions({ statements }: Matter): number {
  return new Set(statements.filter(isUsers).map(({ source }) => sessionOf(source))).size;
}

/** Whether the evidence for a matter is strong enough to tell it as settled. */
export function stands(matter: Matter): boolean {
  const { leader, strength } = matter;
  if (strength < SUGGESTED || leader.channel === 'paste' || isToldWithPoint(leader)) return false;
  const isEvident = isReasonedChoice(leader) || leader.channel === 'answer' || usersSessions(matter) > 1;
  if (isEvident && strength >= STRONG) return true;
  return lasts(leader) && !isInPassing(leader) && !isDetail(leader) && !isOpen(leader.text);
}
