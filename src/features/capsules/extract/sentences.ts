import { oneLine, truncate, withoutMarkup } from '../../../base/text.ts';
import { fenceAfter } from '../../../text/quotations.ts';
import { termsOf } from '../../../text/terms.ts';

/** Longer than any sentence a person writes; it also bounds the work of every pattern run on one. */
const LONGEST_SENTENCE = 600;
/** A reply with more is a document. Its end, where the conclusions are, is what is kept. */
const MOST_SENTENCES = 300;

export interface Sentence {
  /** Without Markdown's emphasis and links. Code spans keep their backticks. */
  text: string;
  /** The heading, or the line ending in a colon, that it stands under. */
  under: string;
  /** Sentences of one line share this number. */
  line: number;
  inList: boolean;
}

const BULLET = /^(?:[-*+•]|\d{1,2}[.)])\s+(?:\[[ xX]\]\s+)?/;
/** A short line in bold is a heading, unless it is a sentence: that is how agents set off their answer. */
const HEADING = /^#{1,6}\s+|^\*\*[^*]{1,50}(?<!\.)\*\*:?$/;
const NOT_PROSE = /^(?:[|>│┌└├─═]|[-*_=]{3,}$|\$ )/;
const SENTENCE_END = / (?<=[.!?] )(?<!\b(?:e\.g|i\.e|vs|etc|approx|cf)\. |\.\.\. )|(?<=[。！？])/;

/** Pictures that decorate a line or the end of a sentence. Within a sentence one may be a value. */
const DECORATION = /(?<=^|^[-*] |[.!] )(?:[\p{Extended_Pictographic}✓✗](?<![©®™])\ufe0f?\u200d?){1,8}(?: |$)/gu;

export function plain(markdown: string): string {
  const text = oneLine(withoutMarkup(markdown));
  return /[^ -~]/.test(text) ? text.replace(DECORATION, '').trim() : text;
}

/** Splits a line at sentence ends, but not inside a code span. */
function split(line: string): string[] {
  if (!/[.!?] |[。！？]/.test(line)) return [line];
  const parts: string[] = [];
  let inSpan = false;
  for (const piece of line.split(SENTENCE_END)) {
    if (inSpan) parts[parts.length - 1] += ` ${piece}`;
    else parts.push(piece);
    if (piece.split('`').length % 2 === 0) inSpan = !inSpan;
  }
  return parts;
}

/** The prose of a Markdown message, sentence by sentence, without code blocks, tables and quotations. */
export function sentencesOf(markdown: string): Sentence[] {
  const sentences: Sentence[] = [];
  let heading = '';
  let leadIn = '';
  let fence: string | undefined;
  for (const [line, raw] of markdown.split('\n').entries()) {
    const trimmed = raw.trim();
    const before = fence;
    fence = fenceAfter(trimmed, fence);
    if (before || fence || trimmed === '' || NOT_PROSE.test(trimmed)) continue;
    if (HEADING.test(trimmed)) {
      heading = plain(trimmed.replace(/^#+/, '').slice(0, LONGEST_SENTENCE));
      leadIn = '';
    } else {
      const inList = BULLET.test(trimmed);
      const under = (inList && leadIn) || heading;
      const texts = split(plain(trimmed.replace(BULLET, ''))).filter((text) => /\p{L}/u.test(text));
      for (const text of texts) sentences.push({ text: truncate(text, LONGEST_SENTENCE), under, line, inList });
      if (!inList) leadIn = trimmed.replaceAll('*', '').endsWith(':') ? (sentences.at(-1)?.text ?? '') : '';
    }
  }
  return sentences.slice(-MOST_SENTENCES);
}

/** Enough of a list to tell what it is about. */
const ITEMS_QUOTED = 3;

/** A sentence that can stand alone: one that ends in a colon gets the start of its list. */
export function completed(sentences: Sentence[], sentence: Sentence): string {
  if (!sentence.text.endsWith(':')) return sentence.text;
  const items: Sentence[] = [];
  for (const next of sentences.slice(sentences.indexOf(sentence) + 1)) {
    if (!next.inList || items.length === ITEMS_QUOTED) break;
    if (next.line !== items.at(-1)?.line) items.push(next);
  }
  const list = items.map(({ text }) => text.replace(/[.:]$/, '')).join('; ');
  if (list === '') return `${sentence.text.slice(0, -1)}.`;
  return /^here(?:'s| is) (?:a summary|what)\b/i.test(sentence.text) ? list : `${sentence.text} ${list}`;
}

export function wordCount(text: string): number {
  let count = text === '' ? 0 : 1;
  for (let at = text.indexOf(' '); at >= 0; at = text.indexOf(' ', at + 1)) count++;
  // Chinese and Japanese have no spaces, and carry about a word in two characters.
  return count + Math.floor((text.match(/[\u3040-\u30ff\u4e00-\u9fff]/g)?.length ?? 0) / 2);
}

const OPENS_A_SENTENCE =
  /^(?:[a-z]+ (?:the|an?|it|this|that|all|our|my|some)\b|(?:run|fix|write|update|remove|set|store|drop|replace|check|create|implement|test|wire|deploy|migrate|[a-z]{3,}(?:ed|ing)) )/;

/** Only a word that is surely no name gets a capital: `npm` and `timeout` are spelled one way. */
export function capitalised(text: string): string {
  const word = /^[a-z']+(?=[ ,]|$)(?! [-+:]?=)/.exec(text)?.[0];
  const isOrdinary = word !== undefined && (termsOf(word).size === 0 || OPENS_A_SENTENCE.test(text));
  return isOrdinary ? text.charAt(0).toUpperCase() + text.slice(1) : text;
}
