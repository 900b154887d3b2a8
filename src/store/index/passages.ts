import { clip } from '../../base/text.ts';
import type { Capsule } from '../../protocol/capsule.ts';
import { ownWords } from '../../text/own-words.ts';

/** About 130 tokens, the length of the texts that the encoder was trained on. */
const PASSAGE_LENGTH = 500;
/** Of a longer text, the opening and the conclusion are embedded. The middle is found by keyword. */
const OPENING_PASSAGES = 2;
const CLOSING_PASSAGES = 4;

export interface Passage {
  text: string;
  /** The prompt and the end of the reply are marked, as the pass that embeds them also reads their emotion. */
  role?: 'prompt' | 'reply';
}

/** Cuts a text into passages at line ends, else at sentence ends, else at spaces. */
export function splitPassages(text: string): string[] {
  const passages: string[] = [];
  let rest = text.trim();
  while (rest) {
    const length = Math.ceil(rest.length / Math.ceil(rest.length / PASSAGE_LENGTH));
    const window = rest.slice(0, length * 1.2);
    const breaks = ['\n\n', '\n', '. ', '。', ' '].map((mark) => window.lastIndexOf(mark) + 1);
    const end = window.length === rest.length ? rest.length : (breaks.find((at) => at > length * 0.7) ?? length);
    passages.push(rest.slice(0, end).trim());
    rest = rest.slice(end).trimStart();
  }
  return passages;
}

/** What extraction made of a capsule. */
function gistOf({ intent, decision, rationale, questions }: Capsule): string {
  return [...new Set([intent, decision, rationale, ...questions])].join('\n').trim();
}

/** The parts of a capsule that get a vector each; never none. The index refers to them by position. */
export function passagesOf(capsule: Capsule): Passage[] {
  const { userText, assistantText, source } = capsule;
  const body = splitPassages(assistantText);
  body.splice(OPENING_PASSAGES, body.length - OPENING_PASSAGES - CLOSING_PASSAGES);
  const passages: Passage[] = body.map((text) => ({ text }));

  // A local extract of a short text only repeats it.
  const gist = gistOf(capsule);
  if (gist && (body.length > 1 || capsule.extractionMode !== 'none' || (source !== 'turn' && body.length === 0))) {
    passages.unshift({ text: clip(gist, 2 * PASSAGE_LENGTH) });
  }
  if (source !== 'turn') return passages.length > 0 ? passages : [{ text: userText }];

  const last = passages.at(-1);
  if (last && body.length > 0) last.role = 'reply';
  const prompt = clip(ownWords(userText) || userText, PASSAGE_LENGTH);
  const pasted = userText.length > prompt.length * 1.5 ? splitPassages(userText).slice(0, OPENING_PASSAGES) : [];
  return [{ text: prompt, role: 'prompt' }, ...pasted.map((text) => ({ text })), ...passages];
}

/** All that a capsule is found by as keywords. What the extract repeats counts twice, and deserves to. */
export function searchableText(capsule: Capsule): string {
  const { rejected, nextSteps, symbols, touchedPaths, userText, assistantText } = capsule;
  const names = new Set([...symbols, ...touchedPaths]);
  const said = (capsule.evidence ?? []).flatMap(({ kind, about = '', text }) =>
    kind === 'summary' ? [] : [about, text],
  );
  return [gistOf(capsule), ...rejected, ...nextSteps, ...names, userText, assistantText, ...said].join('\n');
}
