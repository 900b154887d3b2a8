import { posix } from 'node:path';
import { rememberingLast } from '../base/remember-last.ts';
import { clip } from '../base/text.ts';
import type { Emotion } from '../protocol/verdict.ts';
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
  /** It says that something does not work, which may or may not be the agent's doing. */
  reportsFailure: boolean;
  /** It says that this has come up before. */
  persists: boolean;
  frustrated: boolean;
}

/** `said` is the text without what it quotes. */
type Wording = Omit<Request, 'frustrated'> & { said: string };

/** Complaints and instructions stand at the two ends of a long prompt. */
const TEXT_LIMIT = 1500;

// These phrases are sure signs. They are all there is on imported history and while the models load.
const PERSISTS =
  /\bstill (?:\w+n't|not?\b|fail|broken|crash|wrong|get|see|the same|throw|show|happen|there\b|missing|error|red\b|return|hang|us(?:es|ing)\b|ha(?:s|ve) the (?:same|error|bug))|(?<!ha(?:ve|s) the )\bsame (?:\w+ )?(?:error|problem|issue|bug|failure)\b(?! (?:in|for|as|with)\b)|\bI(?:'ve)? (?:already |just )?(?:told you|said\b|asked (?:you|for))|\byou keep\b|\b(?:broken|broke it|fail\w+|wrong|happening|crash\w+) again\b|\bbroke\b.{0,40}\bagain\b|^again[,:!]|\bhow many times\b|\bfor the (?:\w+(?:nd|rd|th)|last) time\b|\b(?:that|it|this) (?:didn't|did not) (?:work|fix|help)|\bnothing (?:has )?changed\b/i;
const COMPLAINS =
  /\b(?:that|this|it)(?:'s| is) (?:wrong|incorrect|not (?:right|it|correct|working))|\bnot what I\b|\bI meant\b|\byou (?:broke|ignored|forgot|missed|didn't|did not)\b|\b(?:that|it|this) (?:doesn't|does not) work\b|^(?:no|nope|wrong)[,.!] (?!thanks|that's (?:fine|all|ok)|it's (?:fine|ok))|\b(?:undo|revert) (?:that|this)\b/i;
const REPORTS_FAILURE =
  /(?:n't|\bnot) (?:seem to )?work(?:ing)?\b|\b(?:is|are|'s|now) (?:broken|failing)\b|\b(?:build|tests?|deploy\w*|it)\W? (?:fail(?:s|ed)|crash(?:es|ed))\b/i;
const EXASPERATED =
  /\b(?:ugh+|argh+|wtf|ffs|damn\w*|fuck\w*|frustrat(?:ed|ing)|infuriating|ridiculous|how many times|(?:sick|tired) of|fed up|in circles|driving me|(?:so|is|really|I'm|I am) annoy(?:ing|ed)|(?:this|that|it|you)(?:'s|'re| is| are) (?:useless|stupid|absurd)|waste of (?:my )?time|you keep|I(?:'ve)? already told you|for the (?:\w+(?:rd|th)|last) time)\b|\bwhy (?:is|does|are|do) .{0,60}\bstill\b|\b(?:seriously|come on)[,.!?]/i;
const PLEASED = /\b(?:thanks|thank you|great|perfect|nice|awesome|love|finally|works now)\b/i;
const SHOUTS = /\b(?:STILL|AGAIN|NOT|STOP)\b|[!?]!|!\?/;

/** All that a prompt's words say by themselves. Undefined if no person wrote them. */
export const readWording = rememberingLast((prompt): Wording | undefined => {
  const human = humanText(prompt);
  if (!human) return undefined;
  const text = clip(ownWords(human), TEXT_LIMIT).replaceAll('’', "'");
  const said = text.replace(/"[^"\n]{0,200}"|“[^”\n]{0,200}”|`[^`\n]{0,200}`|^>.*/gm, '').trim();
  const persists = PERSISTS.test(said);
  return {
    said,
    text,
    wordCount: text.split(/\s+/).length,
    topic: topicWords(text),
    symbols: new Set(findSymbols(clip(human, 4 * TEXT_LIMIT)).map((symbol) => posix.basename(symbol))),
    paths: findSymbols(text).filter(isPath),
    pastes: text.length < Math.min(human.length, TEXT_LIMIT) / 2,
    complains: persists || COMPLAINS.test(said),
    reportsFailure: REPORTS_FAILURE.test(said),
    persists,
  };
});

/** Reads a prompt, with what the models made of it if they were ready. Undefined if no person wrote it. */
export function readRequest(
  prompt: string,
  reading: { emotion?: Emotion; pushback?: boolean } = {},
): Request | undefined {
  const wording = readWording(prompt);
  if (!wording) return undefined;
  const { said, ...request } = wording;
  const complains = request.complains || (reading.pushback === true && said !== '');
  const upset = reading.emotion?.label === 'anger' || reading.emotion?.label === 'frustration';
  const heated = EXASPERATED.test(said) || (upset && said !== '');
  const frustrated = (heated && (complains || !PLEASED.test(said))) || (complains && SHOUTS.test(said));
  return { ...request, complains, frustrated };
}
