/** Who wrote a text. A `record` is written to be kept: a commit message, a plan, a memory file. */
export type Voice = 'user' | 'agent' | 'record';

/** A piece of a text that is read and quoted as one, with its characters as they were written. */
export interface Passage {
  text: string;
  /** Passages of one paragraph or list item share this. */
  block: number;
  /** The heading or lead-in line that it stands under. */
  heading: string;
}

/** A user packs several matters into a paragraph, so each sentence is read alone. Others keep to one matter for longer. */
const GROUP_CHARS: Record<Voice, number> = { user: 60, agent: 420, record: 420 };
/** Past this a text is a paste or a log, and its start says what it is. */
const MOST_CHARS = 24_000;

const FENCE = /^\s*(?:```|~~~)/;
const HEADING = /^\s*(?:#{1,6} +(.+)|\*\*([^*]{1,80})\*\*:?)\s*$/;
const ITEM = /^\s*(?:[-*+•]|\d{1,2}[.)]) +(?:\[[ x]\] )?/;
/** Tables, rules, quotation blocks and the trailers of a commit. */
const NO_PROSE = /^\s*(?:[|>]|[-=_*─]{3,}\s*$|[A-Z][a-z]+(?:-[A-Za-z]+)+: )/;
const SENTENCE_END = /(?<=[.!?]["')*`]{0,2})(?<!\b(?:e\.g|i\.e|vs|etc|cf)\.)\s+|(?<=[。！？])/;

export function sentencesOf(text: string): string[] {
  return text
    .split('\n')
    .flatMap((line) => line.split(SENTENCE_END))
    .map((sentence) => sentence.trim())
    .filter(Boolean);
}

/** Paragraphs and list items, each on one line, without code blocks. */
function blocksOf(text: string, joinsLines: boolean): Omit<Passage, 'block'>[] {
  const blocks: Omit<Passage, 'block'>[] = [];
  let heading = '';
  let isFenced = false;
  let open: (typeof blocks)[number] | undefined;
  for (const line of text.slice(0, MOST_CHARS).split(/\r?\n/)) {
    const title = HEADING.exec(line);
    if (FENCE.test(line)) isFenced = !isFenced;
    if (isFenced || title || FENCE.test(line) || NO_PROSE.test(line) || !line.trim()) {
      if (title && !isFenced) heading = title[1] ?? title[2] ?? '';
      open = undefined;
    } else if (open && joinsLines && !ITEM.test(line)) open.text += ` ${line.trim()}`;
    else {
      open = { text: line.replace(ITEM, '').trim(), heading };
      blocks.push(open);
    }
  }
  return blocks;
}

export function passagesOf(text: string, voice: Voice): Passage[] {
  return blocksOf(text, voice !== 'user').flatMap(({ text: whole, heading }, block) => {
    const groups: string[] = [];
    for (const sentence of sentencesOf(whole)) {
      const joined = `${groups.at(-1)} ${sentence}`;
      if (groups.length > 0 && joined.length <= GROUP_CHARS[voice]) groups[groups.length - 1] = joined;
      else groups.push(sentence);
    }
    return groups.filter((group) => /\p{L}/u.test(group)).map((group) => ({ text: group, block, heading }));
  });
}
