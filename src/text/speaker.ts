// Who is speaking in a message, told from its layout. Rules and decisions are taken only from the writer's own voice.

import { printable } from '../base/text.ts';
import { isMachineLine, ownWords } from './own-words.ts';
import { fenceAfter, seal, sealQuotations } from './quotations.ts';

/** A line shows whose it is by its start, or its end. Judging no more keeps the time linear. */
const JUDGED_CHARACTERS = 240;

const SPEAKS =
  'says?|said|saying|wrote|(?:writes|reads)(?=:| as follows)|states|stated|claims|claimed|suggests|suggested|recommends|recommended|insists|asks|replied|commented|posted|told (?:me|us)|tells (?:me|us|you)|sent (?:me|us|this)';
const NOT_ONESELF = "(?<=\\w[`)*]{0,2} )(?<!\\b(?:I|we|you|I've|we've|that|and|also|then|just|as) )";
/** Words that hand over to someone else: "Sam said", "according to the wiki". What follows is theirs. */
const ATTRIBUTION = new RegExp(
  [
    `${NOT_ONESELF}(?:${SPEAKS})\\b[^.:\\n]{0,40}:(?= )`,
    `${NOT_ONESELF}(?:says|(?<=s )say|said|(?:wrote|claims|insists) that|told (?:me|us)|tells (?:me|us)),?(?= )`,
    '\\baccording to [^,:\\n]{1,60}[,:]',
    '^(?:quoting|(?:copied |pasted |quoted )?from(?! now| here)|per) [^:\\n]{1,60}:(?= )',
  ].join('|'),
  'i',
);
/** Hands a text over within a prompt's line: "Sam's message: …", "Summarise this mail. …". */
const HANDS_OVER =
  /\b(?:(?:message|comment|e?mail|post|ticket|review|readme|article|reply|advice|feedback|quote)(?: (?:from|by|on|in) [^.:]{1,40})?:|(?:summari[sz]e|translate|proofread|rephrase)\b[^.:?]{0,40}[:.?]|(?:explain|read|review) the following[^.:?]{0,20}[:.?])(?= |$)|^[\w./-]+\.(?:md|txt)$/i;
/** What a program says is one sentence, after which the writer goes on. */
const PROGRAM = /\b(?:it|tests?|error|CI|linter|compiler|logs?|output|build|browser|console) $/i;
/** A lead-in that names another speaker or a text. */
const NAMES_SOURCE = new RegExp(
  `${NOT_ONESELF}(?:${SPEAKS})\\b|\\b(?:according to|quot(?:e|ed|ing)|pasted?|excerpt|verbatim|contents? of|text of)\\b|^\\W*from (?!now|here)|^here(?:'s| is) (?:the|their|his|her) (?:\\S+ )?(?:comment|issue|e?mail|message|readme|ticket|post)\\b`,
  'i',
);
/** A lead-in to the user's own list. Any other may introduce a paste. */
const OWN_LEAD_IN =
  /\b(?:rules?|conventions?|standards?|policy|orders?|remember|reminder|important|notes?|things?|from now on|going forward|keep in mind|plan|decisions?|decided|requirements?|steps?|tasks?|todo|changes|fyi|btw|also|actually|update|context|goal|problem|bug|fix|question|no|nope|yes|wait|again|ok|I want|I need|let's|do th\w+|for the record|(?:this|our) (?:repo|project))\b/i;
const OF_OTHERS =
  /\b(?:from (?!now|here)|(?:their|his|her|another|other|found|got|copied|summari[sz]e|translate|proofread|review|explain)\b)|(?<!\b(?:let|here|it|that|what))'s\b|\w\.(?:md|txt)\b/i;
/** "Sam: …" in a chat, "Subject: …" in a mail, or a name and a time above a message. */
const SPEAKER_LABEL =
  /^(?:\*\*|@|<)?\p{L}[\p{L}.-]*(?: \p{Lu}[\p{L}.-]*){0,2}(?:\*\*|>)?(?::(?:\*\*)? | +[[(]?\d\d?:\d\d\b)/u;
/** What a paste is set off with, besides fences. */
const BLOCK_MARK = /^(?:"{3}|'{3}|[-=_*]{3,}(?: .{1,60} [-=_*]{3,})?$|<([a-z][\w-]*)(?: [^>]{0,200})?>)/;
/** Asks for a view on a text beside it, or says where that text is from. */
const ABOUT_A_TEXT =
  /\b(?:what do you (?:think|make)|thoughts\?|do you agree|should (?:I|we) (?:follow|trust|do|adopt) (?:this|that|these|it)|(?:is|are|does) (?:any of )?(?:this|that|these|he|she|they|the above)\b(?! (?:clear|ok|okay|understood|make sense))[^.?]{0,40}\?|what does (?:this|that) mean)|^[\^—–] ?\w|\b(?:that|this|the above)(?:'s| is| was| came) (?:from|what \w+(?: \w+)? (?:said|wrote|sent))\b|\b(?:found|got|copied|pasted|received|(?:sent|wrote|posted)(?: me| us)?) (?:this|that|the above)(?: (?:on|in|from|online)\b|[.,])/i;

const ending = (line: string): string =>
  line
    .trimEnd()
    .slice(-JUDGED_CHARACTERS)
    .replace(/[*_]+$/, '');
/** Whether a line is visibly not the writer's, so that it shows where a paste ends. */
const isMarked = (line: string): boolean => /^\s*(?:>|["“«][^ ]*["”»]\W*$)/.test(line) || isMachineLine(line);

/** Lines, with a bare `>` for each that is fenced, quoted, or in a block that `marks` opens. */
function withBlocksBlanked(text: string, marks: RegExp): string[] {
  const sealed = sealQuotations(text);
  let fence: string | undefined;
  let closing: string | undefined;
  let inQuotation = false;
  return sealed.split('\n').map((line) => {
    if (closing) {
      if (line.includes(closing)) closing = undefined;
      return '>';
    }
    const wasFenced = fence !== undefined;
    // A fence may also open at the end of a sentence, and close before one.
    fence = fenceAfter(line, fence);
    if (wasFenced) return fence ? '>' : line.replace(/^\s*[`~]+\s*/, '') || '>';
    if (fence) return '>';
    const [, lead] = /^([^`]+)```\w{0,20}$/.exec(line) ?? [];
    if (lead) fence = '```';
    if (lead) return lead;
    const start = line.trim().slice(0, JUDGED_CHARACTERS);
    // In Markdown a quotation runs on to the next blank line.
    inQuotation = start.startsWith('>') || (inQuotation && start !== '');
    const [mark, tag] = marks.exec(start) ?? [];
    if (!mark) return inQuotation ? '>' : line;
    const end = tag ? `</${tag}>` : mark.slice(0, 3);
    if ((!tag || sealed.includes(end)) && !line.trim().slice(mark.length).includes(end)) closing = end;
    return '>';
  });
}

/** A line with what it reports of someone else sealed. `reach` is how far that goes when no colon or mark shows it. */
function sealReported(line: string, reach: 'line' | 'sentence'): string {
  const found = ATTRIBUTION.exec(line);
  if (!found) return line;
  const from = found.index + found[0].length + 1;
  const rest = line.slice(from);
  const isOneSentence = !found[0].endsWith(':') && (reach === 'sentence' || PROGRAM.test(line.slice(0, found.index)));
  const [theirs = rest] =
    /^["“«][^"”»]*["”»]/.exec(rest) ?? (isOneSentence ? /^.*?(?=[.!?] |, so I )/.exec(rest) : null) ?? [];
  return line.slice(0, from) + seal(theirs) + rest.slice(theirs.length);
}

function introducesPaste(leadIn: string): boolean {
  const sentence = leadIn.split(/[.!?] /).at(-1) ?? '';
  return NAMES_SOURCE.test(sentence) || OF_OTHERS.test(sentence) || !OWN_LEAD_IN.test(sentence);
}

/**
 * What the user surely says in their own voice, with quotations sealed. A paste without marks has no visible end, so
 * nothing after its lead-in counts.
 */
export function usersVoice(prompt: string): string {
  const lines = withBlocksBlanked(printable(prompt), BLOCK_MARK);
  const filled = lines.filter((line) => line.trim() !== '');
  const kept: string[] = [];
  let seen = 0;
  for (const line of lines) {
    if (line.trim() !== '') seen++;
    if (line.trim() === '' || isMarked(line)) {
      kept.push(line === '>' ? '' : line);
      continue;
    }
    const label = SPEAKER_LABEL.exec(line.trim().slice(0, JUDGED_CHARACTERS))?.[0];
    if (label && !OWN_LEAD_IN.test(label)) break;
    const next = filled[seen];
    const isAboutAText = ABOUT_A_TEXT.test(ending(line));
    // The text that it speaks of stands above it.
    if (isAboutAText && next === undefined && !lines.some(isMarked)) kept.length = 0;
    const handOver = HANDS_OVER.exec(line);
    if (handOver && (handOver.index + handOver[0].length < line.trimEnd().length || !isMarked(next ?? '>'))) {
      kept.push(line.slice(0, handOver.index + handOver[0].length));
      break;
    }
    const own = sealReported(line, 'line');
    kept.push(own);
    const leadsIn = ending(line).endsWith(':') ? introducesPaste(ending(line)) : isAboutAText;
    const runsOn = own !== line && /: [^"“'‘`«]/.test(line);
    if (runsOn || (leadsIn && next !== undefined && !isMarked(next))) break;
  }
  return ownWords(kept.join('\n'));
}

/** A reply without the blocks that it quotes, and with the quotations in its sentences sealed. */
export function agentsVoice(reply: string): string {
  let state: 'own' | 'announced' | 'quoting' = 'own';
  // Agents part their own sections with rules, so only triple quotes set off a block.
  const lines = withBlocksBlanked(reply, /^"{3}/).map((line) => {
    const leadsIn = ending(line).endsWith(':');
    if (line === '>') state = 'own';
    else if (line.trim() === '') state = state === 'quoting' ? 'own' : state;
    else if (state !== 'own') state = leadsIn || line.startsWith('#') ? 'announced' : 'quoting';
    if (state !== 'own') return '';
    if (leadsIn && NAMES_SOURCE.test(ending(line))) state = 'announced';
    return sealReported(line, 'sentence');
  });
  return lines.join('\n');
}
