import type { JournalEvent } from '../../protocol/journal.ts';

/** Code and stock phrases share shorter runs of words by chance. */
const RUN = 10;
/** A rule or a decision shorter than a run is quoted whole. Under this many words it is a mere phrase. */
const SHORTEST_WHOLE = 3;
/** These bound the time and memory taken by a very large erasure. */
const MOST_RUNS = 2_000_000;
const MOST_WHOLES = 2000;

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{N}]+/gu) ?? [];
}

function runsOf(words: string[]): string[] {
  return words.slice(RUN - 1).map((_, at) => words.slice(at, at + RUN).join(' '));
}

/** Recognises forgotten text in the notes that were stored without their sources. */
export class Quotations {
  private readonly runs = new Set<string>();
  private readonly wholes = new Set<string>();

  /** `isStatement`: a note would quote all of it, as it does a rule, a decision or a fix. */
  add(text: string, isStatement = false): void {
    if (this.runs.size > MOST_RUNS) return;
    const words = wordsOf(text);
    for (const run of runsOf(words)) this.runs.add(run);
    const isWhole = isStatement && words.length >= SHORTEST_WHOLE && words.length < RUN;
    if (isWhole && this.wholes.size < MOST_WHOLES) this.wholes.add(` ${words.join(' ')} `);
  }

  addEvent(event: JournalEvent): void {
    if (event.type === 'prompt') this.add(event.text);
    if (event.type === 'turn') this.add(event.userText);
    if (event.type === 'stop' || event.type === 'turn') this.add(event.assistantText);
    if (event.type !== 'tool') return;
    const { command, oldText, newText, output, check } = event.call;
    for (const text of [command, oldText, newText, output]) this.add(text ?? '');
    for (const { message } of check?.failures ?? []) this.add(message);
  }

  isIn(text: string): boolean {
    const words = wordsOf(text);
    const joined = ` ${words.join(' ')} `;
    return runsOf(words).some((run) => this.runs.has(run)) || [...this.wholes].some((whole) => joined.includes(whole));
  }
}
