import { posix } from 'node:path';
import { rememberingLast } from '../base/remember-last.ts';
import { clip } from '../base/text.ts';
import type { WordsRead } from '../protocol/journal.ts';
import { humanText } from './human-text.ts';
import { ownWords } from './own-words.ts';
import { findSymbols, isPath } from './symbols.ts';
import { topicWords } from './words.ts';

/** What the guard needs to know of a prompt. */
export interface Request {
  /** The user's own words, without what they pasted or quoted. */
  text: string;
  wordCount: number;
  topic: Set<string>;
  /** The files, by their base names, and the identifiers that the prompt names, in pasted text too. */
  symbols: Set<string>;
  /** The paths in the user's own words, as written. */
  paths: string[];
  /** Most of the prompt is pasted. */
  pastes: boolean;
  /** It calls earlier work wrong, unwanted or still failing. */
  complains: boolean;
  /** It does so beyond doubt. */
  insists: boolean;
  /** It says that the program went wrong as it ran. */
  seesFault: boolean;
  /** It says that what was asked for or complained of is still so. */
  persists: boolean;
  frustrated: boolean;
  /** Frustrated beyond doubt. */
  enraged: boolean;
}

type Wording = Omit<Request, 'complains' | 'insists' | 'seesFault' | 'persists' | 'frustrated' | 'enraged'>;

/** Between 0.5 and this, the reader's pushback is as often a question or a new wish. */
const SURE_PUSHBACK = 0.85;
/** Between 0.5 and this, an upset message is as often a mild "whoops". */
const SURE_UPSET = 0.8;
/** Below this, a fault is as often a failing check or a wish. */
export const SURE_FAULT = 0.7;
/** Complaints and instructions stand at the two ends of a long prompt. */
const TEXT_LIMIT = 1500;

/** All that a prompt's words say by themselves. Undefined if no person wrote them. */
export const readWording = rememberingLast((prompt): Wording | undefined => {
  const human = humanText(prompt);
  if (!human) return undefined;
  const text = clip(ownWords(human), TEXT_LIMIT).replaceAll('’', "'");
  return {
    text,
    wordCount: text.split(/\s+/).length,
    topic: topicWords(text),
    symbols: new Set(findSymbols(clip(human, 4 * TEXT_LIMIT)).map((symbol) => posix.basename(symbol))),
    paths: findSymbols(text).filter(isPath),
    pastes: text.length < Math.min(human.length, TEXT_LIMIT) / 2,
  };
});

/** Reads a prompt, with what the reader made of it. Undefined if no person wrote it. */
export function readRequest(prompt: string, { objection }: WordsRead = {}): Request | undefined {
  const wording = readWording(prompt);
  const { pushback = 0, upset = 0, fault = 0, persists = 0 } = objection ?? {};
  return (
    wording && {
      ...wording,
      complains: pushback >= 0.5,
      insists: pushback >= SURE_PUSHBACK,
      seesFault: fault >= SURE_FAULT,
      persists: persists >= 0.5,
      frustrated: upset >= 0.5,
      enraged: upset >= SURE_UPSET,
    }
  );
}
