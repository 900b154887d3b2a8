import { day } from '../../base/text.ts';
import type { Finding } from '../../protocol/verdict.ts';
import { inert, quote } from '../../text/note-text.ts';
import type { Fact } from './api.ts';
import type { Known } from './book.ts';
import { shortId } from './present.ts';
import { type Statement, speakerOf, wording } from './statements.ts';

/** Words for an agent, with what they quote, so that forgetting any of that erases the note. */
export interface Told extends Required<Pick<Finding, 'text' | 'capsuleIds' | 'recordIds'>> {
  /** Of the fact, or else of the words. */
  id: string;
}

const AUTHOR_LIMIT = 40;
const WHOLE = Number.POSITIVE_INFINITY;
const SPEAKERS: Record<string, string> = {
  user: 'the user said',
  agent: 'an agent wrote',
  commit: 'a commit said',
  document: 'a document said',
  paste: 'a text that the user passed on said',
};

export function speakerIn({ by, origin }: Pick<Fact, 'by' | 'origin'>): string {
  return origin ? `${inert(origin.author, AUTHOR_LIMIT)}, a teammate, wrote` : (SPEAKERS[by] ?? '');
}

export function withReason({ text, reason }: Fact): string {
  return reason ? `${text} Reason: ${reason}` : text;
}

export function sourcesOfFact({ fact, ids }: Known): Omit<Told, 'text'> {
  const quoted = fact.sources.filter(({ tsMs }) => tsMs === fact.tsMs);
  const capsuleIds = (quoted.length > 0 ? quoted : fact.sources).flatMap(({ capsuleId }) => capsuleId ?? []);
  return { id: fact.id, capsuleIds, recordIds: [fact.id, ...ids.slice(0, 1).filter((id) => id !== fact.id)] };
}

/** A fact whole, with who said it and when. A model's wording is not passed off as a quotation of theirs. */
export function tellFact(known: Known): Told {
  const { fact, distilled } = known;
  const lead = distilled
    ? `From a session of ${day(fact.tsMs)}, in summary`
    : `On ${day(fact.tsMs)} ${speakerIn(fact)}`;
  return { ...sourcesOfFact(known), text: `${lead}: ${quote(withReason(fact), WHOLE)} (fact ${shortId(fact.id)})` };
}

/** Words that made no standing fact are told as history, with the capsule that holds the rest. */
export function tellStatement(statement: Statement, words = wording(statement)): Told {
  const { id, source } = statement;
  const lead = `On ${day(source.tsMs)} ${speakerIn({ by: speakerOf(statement) })}`;
  return {
    id,
    text: `${lead}: ${quote(words, WHOLE)} (capsule ${shortId(source.id)})`,
    capsuleIds: [source.id],
    recordIds: [id],
  };
}
