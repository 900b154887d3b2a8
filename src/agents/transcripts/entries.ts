import { hash } from '../../base/hash.ts';
import { Conversation } from './conversation.ts';
import { isFields, parseJson } from './fields.ts';
import type { EntryReader } from './format.ts';
import { FORMATS } from './formats.ts';
import type { ImportState, PassedOver } from './reading.ts';

/** Reads one file's entries, telling its format from the first that any agent recognises. */
export class Entries {
  /** Unset until the format is known. */
  conversation: Conversation | undefined;
  readonly passedOver: PassedOver = { unknownEntries: 0, tornLines: 0, oversizedLines: 0 };
  private read: EntryReader | undefined;

  constructor(
    private readonly path: string,
    readonly reading: ImportState,
  ) {}

  /** Null stands for a line that was too long to hold. */
  addLine(line: string | null): void {
    if (line === null) this.passedOver.oversizedLines++;
    else if (/\S/.test(line)) this.add(parseJson(line));
  }

  add(entry: unknown): void {
    if (entry === undefined) this.passedOver.tornLines++;
    else if (!this.takes(entry)) this.passedOver.unknownEntries++;
  }

  /** False for what belongs to no format. An entry that its format does not know is counted by its kind. */
  private takes(entry: unknown): boolean {
    if (!isFields(entry)) return false;
    if (!this.read) {
      const format = FORMATS.find((candidate) => candidate.recognises(entry));
      if (!format) return false;
      this.conversation = new Conversation(format, hash(this.path), this.reading);
      this.read = format.reader(this.conversation, this.path);
    }
    if (!this.read(entry)) this.reading.unknown(this.conversation?.agentKind ?? '', entry.type);
    return true;
  }
}
