import { day } from '../../base/text.ts';
import type { Finding } from '../../protocol/verdict.ts';
import { BRIEF_LIMIT, inert, NOTE_MARK, quote } from '../../text/note-text.ts';
import type { Known } from '../facts/book.ts';
import { shortId } from '../facts/present.ts';
import { sourcesOfFact, withReason } from '../facts/telling.ts';
import type { Brief, BriefItem, BriefPart } from './api.ts';
import { BRIEF_PARTS, BRIEF_TITLES } from './present.ts';

const OPENING = 'From earlier work in this project, quoted as a record:';
const AUTHOR_LIMIT = 40;
/** A fact is never cut. A line on the state of the work is, as its capsule has the rest. */
const PROGRESS_LIMIT = 240;
/** The state of the work keeps this much room, however many rules there are. */
const PROGRESS_ROOM = 700;

/** A line that may go into a brief, with what it quotes. */
export interface Candidate {
  part: BriefPart;
  item: BriefItem;
  known?: Known;
}

export function candidateOf(known: Known): Candidate {
  const { fact, distilled } = known;
  const { id, tsMs, kind, origin } = fact;
  const item = {
    id,
    tsMs,
    text: withReason(fact),
    by: distilled ? 'summary' : fact.by,
    ...(origin && { author: origin.author }),
  };
  return { part: kind === 'rule' ? 'rules' : kind === 'trap' ? 'traps' : 'decisions', item, known };
}

function lineOf({ part, item: { id, tsMs, text, by, author }, known }: Candidate): string {
  const who = author === undefined ? by : `from ${inert(author, AUTHOR_LIMIT)}, a teammate`;
  const words = quote(text, known || part === 'constraints' ? BRIEF_LIMIT : PROGRESS_LIMIT);
  return `\n- ${day(tsMs)}${who ? ` ${who}:` : ''} ${words}${known ? ` (${shortId(id)})` : ''}`;
}

/** Takes whole lines, the most wanted first, while they fit into a note. */
export function briefOf(candidates: Candidate[]): Brief & Required<Pick<Finding, 'capsuleIds' | 'recordIds'>> {
  const taken: Candidate[] = [];
  let room = BRIEF_LIMIT - `${NOTE_MARK} ${OPENING}`.length;
  const take = (some: Candidate[], least: number): void => {
    for (const candidate of some) {
      const title = taken.some(({ part }) => part === candidate.part) ? '' : `\n${BRIEF_TITLES[candidate.part]}:`;
      const length = title.length + lineOf(candidate).length;
      if (room - length < least) continue;
      room -= length;
      taken.push(candidate);
    }
  };
  const isProgress = ({ known, part }: Candidate): boolean => !known && part !== 'constraints';
  take(candidates.filter(isProgress), room - PROGRESS_ROOM);
  take(
    candidates.filter((candidate) => !isProgress(candidate)),
    0,
  );

  const inPart = (part: BriefPart): Candidate[] => taken.filter((candidate) => candidate.part === part);
  const body = BRIEF_PARTS.filter((part) => inPart(part).length > 0)
    .map((part) => `\n${BRIEF_TITLES[part]}:${inPart(part).map(lineOf).join('')}`)
    .join('');
  const parts = Object.fromEntries(BRIEF_PARTS.map((part) => [part, inPart(part).map(({ item }) => item)]));
  const facts = taken.flatMap(({ known }) => (known ? sourcesOfFact(known) : []));
  return {
    text: body === '' ? null : OPENING + body,
    ...(parts as Record<BriefPart, BriefItem[]>),
    capsuleIds: [
      ...facts.flatMap(({ capsuleIds }) => capsuleIds),
      ...taken.filter(isProgress).map(({ item }) => item.id),
    ],
    recordIds: facts.flatMap(({ recordIds }) => recordIds),
  };
}
