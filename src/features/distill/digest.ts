import { sumBy } from 'es-toolkit';
import { clip, day, oneLine, printable } from '../../base/text.ts';
import type { Capsule } from '../../protocol/capsule.ts';
import type { Evidence } from '../../protocol/tool-call.ts';
import { sentencesOf } from '../../text/passages.ts';
import { unseal } from '../../text/quotations.ts';
import { redact } from '../../text/redact.ts';
import { usersVoice } from '../../text/speaker.ts';
import { lettersOf } from './quotes.ts';

type Tag = Evidence['kind'] | 'user' | 'pasted' | 'agent';

/** One text of a turn, as the model sees it. */
export interface Piece {
  tag: Tag;
  text: string;
  about?: string;
  /** Of a prompt, what the user surely says in their own voice. */
  ownWords?: string;
}

export interface TurnDigest {
  turn: Capsule;
  pieces: Piece[];
  /** All of it, between tags. */
  text: string;
}

/** A passage that the local reader kept, and the chance that it is worth telling. */
export interface Highlight {
  text: string;
  worth: number;
}

/** Characters of each kind in one turn. A pull request repeats its commits, and a summary the turns before it. */
const ROOM: Record<Exclude<Tag, 'pasted'>, number> = {
  user: 5000,
  answer: 4000,
  refusal: 2000,
  agent: 3000,
  memory: 3500,
  plan: 2500,
  commit: 3000,
  'pull-request': 600,
  summary: 1000,
};
/** However many texts share a room, each gets this much. */
const LEAST_ROOM = 400;
const MOST_EVIDENCE = 24;
/** A longer line is taken sentence by sentence, and a longer sentence is a log or data. */
const LONGEST_LINE = 1000;
/** The start of a code block shows what it is, and a command fits whole. */
const CODE_LINES = 4;
const MOST_EDITED = 12;
const CUT = '[…]';
/** A line is known by this many of its first letters. */
const OPENING = 24;
const PLAN_START = 200;
const TRAILER = /^(?:Co-Authored-By|Signed-off-by): .*$/gim;
const OWN_TAG = new RegExp(
  `<(?= ?/? ?(?:held|session|turn|edited|about|pasted|${Object.keys(ROOM).join('|')})[\\s>])`,
  'gi',
);

/** Keeps a text from closing its tag, or from opening one in another's name. */
export const untagged = (text: string): string => text.replace(OWN_TAG, '‹');
export const tagged = (tag: string, text: string): string => `<${tag}>${text}</${tag}>`;

/** What was stored under older rules of redaction is redacted again. */
const cleaned = (text: string): string => untagged(redact(printable(text)));

function linesOf(text: string): string[] {
  let inCode = 0;
  return text.split('\n').flatMap((line) => {
    const isFence = /^\s*```(?!.*```)/.test(line);
    if (isFence) inCode = inCode > 0 ? 0 : 1;
    else if (inCode > 0 && inCode++ > CODE_LINES) return inCode === CODE_LINES + 2 ? CUT : [];
    if (line.length > LONGEST_LINE) return sentencesOf(line).map((sentence) => clip(sentence, LONGEST_LINE));
    return isFence || /[\p{L}\p{N}]/u.test(line) ? line.trimEnd() : [];
  });
}

/** The lines that fit: first those that the reader rates, then those nearest to the end that matters most. */
function shortened(text: string, room: number, highlights: Highlight[], keep: 'start' | 'end' | 'both'): string {
  const lines = linesOf(text);
  if (sumBy(lines, ({ length }) => length + 1) <= room) return lines.join('\n');
  const marks = highlights.map(({ text, worth }) => ({ opening: lettersOf(text).slice(0, OPENING), worth }));
  const ranked = lines.map((line, at) => {
    const letters = lettersOf(line);
    const worths = marks.flatMap(({ opening, worth }) => (opening && letters.includes(opening) ? worth : []));
    const place = at / lines.length;
    const nearness = { start: 1 - place, end: place, both: Math.abs(2 * place - 1) }[keep];
    return { at, length: line.length + 1, rank: worths.length > 0 ? 1 + Math.max(...worths) : nearness };
  });
  const kept = new Set<number>();
  let left = room;
  for (const { at, length } of ranked.sort((one, other) => other.rank - one.rank)) {
    // The last line that is taken may overrun the room. Filling it up with shorter ones would give only scraps.
    if (left <= 0) break;
    kept.add(at);
    left -= length;
  }
  return lines.flatMap((line, at) => (kept.has(at) ? line : at === 0 || kept.has(at - 1) ? CUT : [])).join('\n');
}

/** A prompt, parted into the runs of lines that are the user's own and those that may be pasted. */
function promptPieces(prompt: string, highlights: Highlight[]): Piece[] {
  const ownWords = unseal(usersVoice(prompt));
  const own = lettersOf(ownWords);
  const openings = ownWords.split('\n').flatMap((line) => lettersOf(line).slice(0, OPENING) || []);
  const pieces: Piece[] = [];
  for (const line of shortened(prompt, ROOM.user, highlights, 'both').split('\n').filter(Boolean)) {
    const letters = lettersOf(line);
    const last = pieces.at(-1);
    const isOwn = letters.length >= OPENING && own.includes(letters.slice(0, OPENING));
    const tag = isOwn || openings.some((opening) => letters.startsWith(opening)) ? 'user' : 'pasted';
    if (last && (last.tag === tag || line === CUT)) last.text += `\n${line}`;
    else pieces.push({ tag, text: line, ownWords: tag === 'user' ? ownWords : undefined });
  }
  return pieces;
}

function evidencePieces(evidence: Evidence[], highlights: Highlight[]): Piece[] {
  // A plan that was approved again has replaced the one before.
  const lastPlan = evidence.findLast(({ kind }) => kind === 'plan');
  const shown = evidence
    .filter((item) => item.text && (item.kind !== 'plan' || item === lastPlan))
    .slice(-MOST_EVIDENCE);
  return shown.map(({ kind, text, about }) => {
    const room = Math.max(LEAST_ROOM, ROOM[kind] / shown.filter((other) => other.kind === kind).length);
    return {
      tag: kind,
      text: shortened(cleaned(text).replace(TRAILER, ''), room, highlights, 'start'),
      // A memory file's path holds the user's home folder.
      about: about && oneLine(cleaned(kind === 'memory' ? about.replace(/^.*[/\\]/, '') : about)),
    };
  });
}

export function digestOf(turn: Capsule, highlights: Highlight[]): TurnDigest {
  const { userText, assistantText, evidence = [], touchedPaths, tsMs, interrupted } = turn;
  const reply: Piece = { tag: 'agent', text: shortened(cleaned(assistantText), ROOM.agent, highlights, 'end') };
  // A client hands an approved plan to a fresh session as its prompt, but the agent wrote it.
  const planStart = evidence.find(({ kind }) => kind === 'plan')?.text.slice(0, PLAN_START) ?? '';
  const [prompt = ''] = planStart.length === PLAN_START ? userText.split(planStart, 1) : [userText];
  const pieces = [...promptPieces(cleaned(prompt), highlights), ...evidencePieces(evidence, highlights), reply].filter(
    ({ text }) => text !== '',
  );
  const edited = touchedPaths.filter(isInProject).slice(0, MOST_EDITED);
  const lines = [
    `<turn date="${day(tsMs)}"${interrupted ? ' interrupted' : ''}>`,
    ...pieces.map(({ tag, text, about }) => (about ? tagged('about', about) : '') + tagged(tag, text)),
    ...(edited.length > 0 ? [tagged('edited', cleaned(edited.join(' ')))] : []),
    '</turn>',
  ];
  return { turn, pieces, text: lines.join('\n') };
}

export function isInProject(path: string): boolean {
  return path !== '' && !/^(?:[/\\~]|[A-Za-z]:)|(?:^|[/\\])\.\.(?:$|[/\\])/.test(path);
}
