import { eachPaced } from '../../base/pace.ts';
import { oneLine } from '../../base/text.ts';
import { turnCapsuleId } from '../../protocol/capsule.ts';
import type { CapsuleEntry } from '../../store/capsule-log.ts';
import { readWording } from '../../text/read-prompt.ts';
import { sentences, shared, topicWords } from '../../text/words.ts';
import type { PastSession } from '../history/history.ts';
import { top } from '../history/tally.ts';
import type { RecurringCorrection } from './api.ts';
import { REQUEST_LIMIT } from './decision.ts';
import { LISTED } from './present.ts';
import type { TurnTime } from './time.ts';

/** A prompt in which the user pushed back. */
export interface Correction {
  session: PastSession;
  turn: TurnTime;
  tsMs: number;
  sentences: { text: string; topic: Set<string> }[];
}

/** Two sentences say much the same when they share this many topic words, and this part of the longer one's. */
const ALIKE = { words: 2, share: 0.5 };
/** Each is compared with each, and older ones say little about today. */
const LATEST_COMPARED = 500;
/** A longer prompt is mostly a plan or a log, whose lines recur without anyone repeating themselves. */
const MOST_WORDS = 80;
/** Three plain words in a row, or a run of a script that has no spaces. */
const PROSE = /(?:^| )(?:[\p{L}'’]+,? ){2}\p{L}|\p{sc=Han}{4}/u;

/** A revised capsule gets a new entry, so each version is read once. */
const known = new WeakMap<CapsuleEntry, Correction['sentences'] | undefined>();

function typedIn(prompt: string): string[] {
  const { text = '', wordCount = 0, pastes } = readWording(prompt) ?? {};
  return pastes || wordCount > MOST_WORDS ? [] : sentences(text).filter((sentence) => PROSE.test(sentence));
}

function correctionAt(session: PastSession, turn: TurnTime): Correction | undefined {
  const { capsules } = session.workspace;
  const entry = turn.turnKey === undefined ? undefined : capsules.entries.get(turnCapsuleId(session, turn.turnKey));
  if (entry && !known.has(entry)) {
    const capsule = capsules.get(entry.id);
    const said = capsule?.pushback ? typedIn(capsule.userText) : undefined;
    known.set(
      entry,
      said?.map((text) => ({ text: oneLine(text, REQUEST_LIMIT), topic: topicWords(text) })),
    );
  }
  const said = entry && known.get(entry);
  return said && { session, turn, tsMs: entry.tsMs, sentences: said };
}

/** Latest first. */
export async function correctionsIn(sessions: PastSession[]): Promise<Correction[]> {
  const found: Correction[] = [];
  await eachPaced(sessions, (session) => {
    found.push(...session.time.flatMap((turn) => correctionAt(session, turn) ?? []));
  });
  return found.sort((a, b) => b.tsMs - a.tsMs);
}

function areAlike(one: Set<string>, other: Set<string>): boolean {
  return shared(one, other).length >= Math.max(ALIKE.words, ALIKE.share * Math.max(one.size, other.size));
}

/** What was said in much the same words in several sessions, in its latest wording. */
export function recurring(corrections: Correction[]): RecurringCorrection[] {
  const groups: { text: string; topic: Set<string>; lastTsMs: number; sessions: Set<PastSession> }[] = [];
  for (const { session, tsMs, sentences: said } of corrections.slice(0, LATEST_COMPARED))
    for (const { text, topic } of said) {
      const group = groups.find((other) => areAlike(topic, other.topic));
      if (group) group.sessions.add(session);
      else groups.push({ text, topic, lastTsMs: tsMs, sessions: new Set([session]) });
    }
  const counted = groups.map(({ text, lastTsMs, sessions }) => ({ text, lastTsMs, sessions: sessions.size }));
  return top(counted, LISTED, ({ sessions }) => sessions).filter(({ sessions }) => sessions > 1);
}
