import { crc32 } from 'node:zlib';
import { oneLine, withoutMarkup } from '../../base/text.ts';
import { sentencesOf } from '../../text/passages.ts';
import { termsOf, within } from '../../text/terms.ts';
import { folderOf } from './instructions.ts';
import type { ReadRemark, ReadSource } from './read-log.ts';
import { type Channel, isUsers, leansOnBefore, type Remark } from './remarks.ts';
import { isForeign, skim } from './skim.ts';
import { unpack } from './vectors.ts';
import { chanceOf, logit, oddsOf, type Signals } from './weigh.ts';

/** A remark that was read, with its source. */
export interface Statement extends Omit<ReadRemark, 'vector' | 'terms'> {
  source: ReadSource;
  terms: number[];
  isDenial: boolean;
  numbers: string[];
  vector?: Int8Array;
  cues: Int8Array[];
  /** The chance, judged by it alone, that a later agent should be told of it. */
  worth: number;
  /** The part of that chance's log-odds that is its own, to which those of its matter are added. */
  odds: number;
}

/** A neighbour longer than this is a matter of its own. */
const LONGEST_NEIGHBOUR = 200;
/** A drawn line with its title, as Claude Code's explanatory style puts around a remark. */
const RULED_LINE = /`?(?:★ \w+ )?─{5,}`? ?/g;
const NEGATION = /\b(?:not|never|no|without|avoid|stop)\b|n't\b/i;

const CONTRAST = /\b(?:instead of|rather than)\b/i;
const REASON = /\b(?:because|since)\b/i;
/** Enough for a standing fact. */
const REASONED_CHOICE = 0.65;
/** What the reader is this sure of is a fact, wherever it was said. */
const SURELY_LASTING = { from: 0.72, worth: 0.5 };
/** A longer sentence describes a change, whatever words it has. */
const LONGEST_CHOICE = 220;

/** A message with no more remarks than this makes a point, where a plan or a report makes many in passing. */
const TERSE: Partial<Record<Channel, number>> = { prompt: 3, reply: 2 };

const made = new WeakMap<ReadSource, Statement[]>();

export function isTerse({ channel }: Remark, { remarks }: ReadSource): boolean {
  return remarks.filter((other) => other.channel === channel).length <= (TERSE[channel] ?? 0);
}

export function signalsOf(remark: Omit<ReadRemark, 'vector' | 'terms'>, source: ReadSource): Signals {
  const { pushback } = source;
  const { text, channel, kind, isChoice, dependent, constraint } = remark;
  const durable = logit(remark.durable);
  const foreign = isForeign(text);
  const isUser = isUsers(remark);
  const terse = isTerse(remark, source);
  return {
    durable,
    [channel]: true,
    [kind]: true,
    dependent,
    constraint,
    usersChoice: isChoice && channel === 'prompt' && (REASON.test(text) || CONTRAST.test(text)),
    isPicked: isChoice && channel === 'answer',
    agentsChoice: isChoice && !isUser,
    givesReason: REASON.test(text),
    tersePrompt: terse && channel === 'prompt',
    terseReason: terse && REASON.test(text),
    corrects: pushback && isUser,
    accepts: pushback && channel === 'reply',
    length: Math.log(text.length / 150),
    isForeign: foreign,
    words: foreign || isUser ? 0 : skim(remark),
    isOpen: isOpen(text),
    hasCode: text.includes('`'),
  };
}

/** A choice that names what it turns down and says why is strong evidence, however plain the reader finds its words. */
export function isReasonedChoice({ isChoice, channel, text }: Remark): boolean {
  const isOwn = isChoice && (channel === 'prompt' || channel === 'reply' || channel === 'doc');
  return Boolean(isOwn) && text.length <= LONGEST_CHOICE && CONTRAST.test(text) && REASON.test(text);
}

export function leastWorth(remark: Remark & Pick<ReadRemark, 'lasting'>): number {
  if (remark.channel === 'entry') return 1;
  return isReasonedChoice(remark) ? REASONED_CHOICE : remark.lasting >= SURELY_LASTING.from ? SURELY_LASTING.worth : 0;
}

/** Terms as small integers, since each request looks through those of every statement. */
export const keysOf = (terms: string[]): number[] => terms.map((term) => crc32(term) >>> 2);

export function statementsOf(source: ReadSource): Statement[] {
  if (!made.has(source)) {
    const cues = source.cues.map(unpack);
    const statements = source.remarks.map((remark): Statement => {
      const { id, channel, voice, text, before, after, about, file, isPoint, isGist, isChoice, near, paths, vector } =
        remark;
      const { kind, durable, lasting, dependent, reversal, quoted, constraint } = remark;
      const odds = oddsOf('worth', signalsOf(remark, source));
      // Spelled out, so that all have one shape: a pass over them is then several times faster.
      // biome-ignore format: the fields that are only copied stay together
      return {
        id, channel, voice, text, before, after, about, file, isPoint, isGist, isChoice, near, paths,
        kind, durable, lasting, dependent, reversal, quoted, constraint, source, cues, odds,
        terms: keysOf(remark.terms.match(/\S+/g) ?? []),
        isDenial: isDenial(text),
        numbers: text.match(/\d+(?:\.\d+)*/g) ?? [],
        vector: vector === undefined ? undefined : unpack(vector),
        worth: Math.max(leastWorth(remark), chanceOf(odds)),
      };
    });
    made.set(source, statements);
  }
  return made.get(source) as Statement[];
}

/** What it stands under, unless its own words say as much. */
function subjectOf({ channel, about = '', file, isPoint }: Statement, words: string): string {
  const isHeaded = channel === 'commit' || (channel === 'memory' && !isPoint);
  const heading = isHeaded && about.length <= LONGEST_NEIGHBOUR && !within(termsOf(about), termsOf(words)) ? about : '';
  const folder = folderOf(file);
  return [folder && `In ${folder}/`, heading].filter(Boolean).join(', ');
}

/** Its words with as much of what stood around them as it takes to be understood alone. */
export function wording(statement: Statement): string {
  const { text, before, after = '', about, channel, voice, isPoint } = statement;
  const short = (other: string | undefined): string => (other && other.length <= LONGEST_NEIGHBOUR ? other : '');
  const lead = leansOnBefore(statement) ? short(before) : '';
  // A user gives the reason in the next sentence, which the reader takes for a passage of its own.
  const isUsersOwn =
    channel === 'entry' || (voice === 'user' && channel !== 'paste') || (voice === 'agent' && channel === 'answer');
  const reason = isPoint ? (sentencesOf(after)[0] ?? '') : isUsersOwn ? after : '';
  const tail = reason.endsWith('?') ? '' : short(reason);
  const words = [lead, text, tail].filter(Boolean).join(' ').replace(RULED_LINE, '');
  const subject = subjectOf(statement, words);
  const asked = channel === 'answer' && about ? `${about} → ` : channel === 'refusal' ? `Refusing ${about}: ` : '';
  return oneLine(withoutMarkup(asked + (subject ? `${subject} — ` : '') + words));
}

/** It asks or announces something, and settles nothing. */
export const isOpen = (text: string): boolean => /[:?？]\W*$/.test(text);

export const isDenial = (text: string): boolean => NEGATION.test(text);

/** Two texts that are close in meaning still differ in what they say when one is denied, or has other numbers. */
export function differences(one: Statement, other: Statement): { isDenied: boolean; isRenumbered: boolean } {
  const lacks = (part: string[], whole: string[]): boolean => part.some((number) => !whole.includes(number));
  return {
    isDenied: one.isDenial !== other.isDenial,
    isRenumbered: lacks(one.numbers, other.numbers) && lacks(other.numbers, one.numbers),
  };
}

export function speakerOf(statement: Statement): 'user' | 'agent' | 'commit' | 'document' | 'paste' {
  const { channel } = statement;
  if (isUsers(statement)) return 'user';
  return channel === 'commit' || channel === 'paste' ? channel : channel === 'doc' ? 'document' : 'agent';
}
