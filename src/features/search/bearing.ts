import { LRUCache } from 'lru-cache';
import type { Capsule } from '../../protocol/capsule.ts';
import type { CapsuleEntry } from '../../store/capsule-log.ts';
import { searchableText } from '../../store/index/passages.ts';
import { isUnspaced, roughTermsOf, termsOf, tokensOf } from '../../store/index/terms.ts';
import { termsOf as meaningOf } from '../../text/terms.ts';
import { categoryOf } from '../capsules/extract/category.ts';
import { anyOf } from '../capsules/extract/cues.ts';
import { tellingTerms } from './query-terms.ts';
import type { Rarity } from './rarity.ts';

/** What a prompt is about. */
export interface Subject {
  /** Each word as its terms, any of which stands for it. */
  words: string[][];
  /** Whether it asks for a reason or proposes another way. */
  reopens: boolean;
  /** Whether it orders new work, as against asking something or reporting a fault. */
  orders: boolean;
  /** Whether it comes in the middle of a conversation. */
  followsUp?: boolean;
}

type Terms = Pick<Set<string>, 'has'>;

/** A prompt says what it is about within this many words. */
const MOST_WORDS = 64;
/** Less than one rare word in common is chance, however alike two texts sound. */
const LEAST_EVIDENCE = 0.7;
/** Added to the prompt's weight, so that matching both words of a short prompt proves less than matching six of six. */
const BREVITY = 2;
/** Naming what was chosen or turned down is the surest sign of reopening a decision. */
const OPTION_WEIGHT = 2;
/** A user who asks why is asking for memory, and is not bothered by a weaker match. */
const REOPENING_BONUS = 0.1;
/** New work shares files and words with earlier work all the time, and seldom needs to hear of it. */
const ORDER_PENALTY = 0.2;
/** A follow-up is mostly about the conversation so far, in words that any report on those files has too. */
const FOLLOW_UP_PENALTY = 0.15;
/** Lower, and notes on real sessions are mostly just on the same topic. Higher, and most questions go unanswered. */
export const LEAST_BEARING = 0.95;

const REOPENS = /\b(?:why|should (?:we|i)|switch\w*|migrat\w+|instead|replace|decided|decision|cho[os]+e)\b/i;
const ORDERS = anyOf(
  /\b(?:please|let's|(?:can|could|would) (?:you|we)|we (?:should|need))\b/,
  /^(?:now )?(?:add|use|make|create|write|update|change|implement|remove|move|rename|refactor|run|give)\b/,
);

/** A session keeps meeting the same few capsules. The key is their text's hash. */
const termSets = new LRUCache<string, { all: Set<string>; decided: Set<string> }>({ max: 128 });

/** Undefined for a chore, such as a commit or a review, which resembles every earlier one and learns nothing from it. */
export function subjectOf(ownWords: string): Subject | undefined {
  const category = categoryOf(ownWords.slice(0, 200), [], false);
  if (category === 'git' || category === 'review') return undefined;
  const words = new Map<string, string[]>();
  for (const token of tokensOf(ownWords)) {
    const terms = tellingTerms(token);
    // This knows "postgresql" as "postgres", and has nothing for verbs such as "use" and "switch".
    const meaning = meaningOf(token);
    if (isUnspaced(token)) for (const term of terms) words.set(term, [term]);
    else if (terms[0] && meaning.size > 0) words.set(terms[0], meaning.size === 1 ? [...terms, ...meaning] : terms);
    if (words.size >= MOST_WORDS) break;
  }
  const reopens = REOPENS.test(ownWords);
  const orders = !reopens && category !== 'fix' && ORDERS.test(ownWords);
  return words.size > 0 ? { words: [...words.values()], reopens, orders } : undefined;
}

/** The weight of the subject's words that are among some terms: for each, the rarity of its rarest term there. */
export function evidenceIn(terms: Terms, { words }: Subject, rarity: Rarity): number {
  return words.reduce((sum, word) => sum + Math.max(0, ...word.filter((term) => terms.has(term)).map(rarity)), 0);
}

/** A capsule that is close to the prompt. */
export interface Near {
  entry: CapsuleEntry;
  similarity: number;
}

const isChoice = ({ decidedBy, source }: CapsuleEntry): boolean => decidedBy !== undefined || source === 'note';
const EVERY_TERM = { has: (): boolean => true };

/** The cosine, plus the share of the prompt's rare words that a capsule holds. `named` are those of its decision. */
function weigh({ entry, similarity }: Near, subject: Subject, rarity: Rarity, all: Terms, named: Terms): number {
  const extra = isChoice(entry) ? (OPTION_WEIGHT - 1) * evidenceIn(named, subject, rarity) : 0;
  const evidence = evidenceIn(all, subject, rarity) + extra;
  if (evidence < LEAST_EVIDENCE) return 0;
  const wariness = (subject.orders ? ORDER_PENALTY : 0) + (subject.followsUp ? FOLLOW_UP_PENALTY : 0);
  const leaning = (subject.reopens ? REOPENING_BONUS : 0) - (isChoice(entry) ? 0 : wariness);
  return similarity + evidence / (evidenceIn(EVERY_TERM, subject, rarity) + BREVITY) + leaning;
}

/** The most that a capsule could bear on a prompt, known without reading it. */
export function mostBearingOf(near: Near, subject: Subject, rarity: Rarity): number {
  return weigh(near, subject, rarity, EVERY_TERM, EVERY_TERM);
}

/** How strongly a capsule bears on a prompt, or 0 if a quick look shows that it falls short of `least`. */
export function bearingOf(near: Near, capsule: Capsule, subject: Subject, rarity: Rarity, least: number): number {
  let terms = termSets.get(near.entry.textHash);
  if (!terms) {
    const text = searchableText(capsule);
    const rough = roughTermsOf(text);
    if (weigh(near, subject, rarity, rough, rough) < least) return 0;
    const decided = [capsule.decision, ...capsule.rejected].join('\n');
    terms = { all: new Set(termsOf(text)), decided: new Set(termsOf(decided)) };
    termSets.set(near.entry.textHash, terms);
  }
  return weigh(near, subject, rarity, terms.all, subject.reopens ? terms.all : terms.decided);
}
