import { oneLine } from '../../base/text.ts';
import type { Workspace } from '../../store/workspace.ts';
import { quote } from '../../text/note-text.ts';
import { unseal } from '../../text/quotations.ts';
import { usersVoice } from '../../text/speaker.ts';
import type { Fact } from '../facts/api.ts';
import { type Book, factAt, isSettled } from '../facts/book.ts';
import { isGone } from '../facts/gone.ts';
import type { ReadSource } from '../facts/read-log.ts';
import { isUsers } from '../facts/remarks.ts';
import { type Statement, statementsOf, wording } from '../facts/statements.ts';
import { type Told, tellFact, tellStatement } from '../facts/telling.ts';
import { cosine } from '../facts/vectors.ts';
import type { Comparison } from './bearing.ts';

/** Where statements are looked up, and the checkout in which they must still hold. */
export interface Shelf {
  workspace: Workspace;
  root: string;
  book: Book;
  /** Whether the agent has some words already. */
  isLoaded?(text: string): boolean;
}

/** Longer than any real chain of reversals, and an end to one that loops. */
const LONGEST_CHAIN = 8;
/** Pushback whose words are further than this from a statement is about another part of that turn. */
const SAME_SUBJECT = 0.3;
/** A correction this short is quoted whole. */
const CORRECTION_LIMIT = 400;

/** The statement that now stands in a statement's place: itself, unless a later word overturned it. */
export function successor({ known, matters }: Book, statement: Statement): Statement | undefined {
  let latest: Statement | undefined = statement;
  for (let step = 0; latest && step < LONGEST_CHAIN; step++) {
    const fact: Fact | undefined = known.get(latest.id)?.fact;
    const later: Statement | undefined = matters.get(latest.id)?.replacedBy?.leader;
    if (fact ? fact.status !== 'retired' : !later) return latest;
    latest = fact ? (known.get(fact.replacedBy ?? '')?.matter?.leader ?? (fact.replacedBy ? later : undefined)) : later;
  }
  return undefined;
}

/** The last of the turns in which the user pushed back on a statement. What was only proposed falls to any pushback. */
function correctionOf({ matters, corrected }: Book, statement: Statement): ReadSource | undefined {
  const first = matters.get(statement.id)?.correctedIn;
  if (!first || statement.channel === 'commit' || statement.channel === 'memory') return undefined;
  const isAbout = (turn: ReadSource): boolean =>
    statementsOf(turn).some(({ vector }) => cosine(vector, statement.vector) >= SAME_SUBJECT);
  const wasProposed = statement.source.touched.length === 0 && statement.source.remarks.length <= 3;
  if (!wasProposed && !isAbout(first)) return undefined;
  let last = first;
  for (let next = corrected.get(last); next && isAbout(next); next = corrected.get(last)) last = next;
  return last;
}

function tellCorrection({ workspace, book }: Shelf, turn: ReadSource, comparison: Comparison): Told | undefined {
  const stands = (statement: Statement): boolean => successor(book, statement) === statement;
  const said = comparison.bestOf(turn, (statement) => isUsers(statement) && stands(statement));
  const reply = comparison.bestOf(turn, (statement) => !isUsers(statement) && stands(statement));
  if (!said) return reply && tellStatement(reply);
  const whole = oneLine(unseal(usersVoice(workspace.capsules.get(turn.id)?.userText ?? '')));
  const isWhole =
    whole.length <= CORRECTION_LIMIT && said.channel === 'prompt' && statementsOf(turn).filter(isUsers).every(stands);
  const told = tellStatement(said, isWhole && whole ? whole : undefined);
  return reply
    ? { ...told, text: `${told.text} The agent answered: ${quote(wording(reply), CORRECTION_LIMIT)}` }
    : told;
}

/** Follows a statement's thread to its end, and words what stands there. Undefined if nothing does. */
export function lastWord(shelf: Shelf, found: Statement, comparison: Comparison): Told | undefined {
  const { workspace, root, book } = shelf;
  const statement = successor(book, found);
  if (!statement || shelf.isLoaded?.(statement.text)) return undefined;
  const known = book.known.get(statement.id);
  const fact = known && factAt(workspace, root, known);
  if (fact ? fact.status === 'retired' : isGone(workspace, root, statement)) return undefined;
  const isWritten = known?.matter?.leader.channel === 'entry';
  const correction = isWritten ? undefined : correctionOf(book, statement);
  if (correction) return tellCorrection(shelf, correction, comparison);
  // Of several wordings, the one that was found is the one that is known to bear on the request.
  return known && fact && isSettled(fact) && (isWritten || known.matter?.leader.id === statement.id)
    ? tellFact(known)
    : tellStatement(statement);
}
