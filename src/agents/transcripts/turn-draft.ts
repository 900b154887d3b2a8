import { clip } from '../../base/text.ts';
import type { AgentEventOf } from '../../protocol/events.ts';
import { addUsage, type Usage } from '../../protocol/usage.ts';
import { TEXT_LIMIT } from './fit.ts';

/** Only a turn's latest requests are ever revised; earlier ones are folded into a sum. */
const OPEN_REQUESTS = 64;

type TurnEvent = AgentEventOf<'turn'>;
type Whence = Pick<TurnEvent, 'tsMs' | 'workedIn'>;

function appended(text: string, more: string): string {
  return text ? clip(`${text}\n\n${more}`, TEXT_LIMIT) : clip(more, TEXT_LIMIT);
}

/** A turn while its entries are still being read. */
export class TurnDraft {
  /** What the agent has said since its last tool call, which is its final reply if nothing follows. */
  reply = '';
  hasStopped = false;
  private readonly paths = new Set<string>();
  private readonly requests = new Map<string, Usage>();
  private earlierUsage: Usage | undefined;

  constructor(private readonly turn: TurnEvent) {}

  hear(text: string, whence: Whence): void {
    this.extend(whence);
    this.turn.userText = appended(this.turn.userText, text);
  }

  say(text: string, mayBeFinal: boolean, whence: Whence): void {
    this.extend(whence);
    this.turn.assistantText = appended(this.turn.assistantText, text);
    this.reply = mayBeFinal ? appended(this.reply, text) : '';
  }

  rewind(): void {
    this.turn.rewound = true;
  }

  touch(path: string): void {
    this.paths.add(path);
  }

  spend(requestId: string, usage: Usage): void {
    this.requests.set(requestId, usage);
    for (const [id, oldest] of this.requests) {
      if (this.requests.size <= OPEN_REQUESTS) break;
      this.earlierUsage = addUsage(this.earlierUsage, oldest);
      this.requests.delete(id);
    }
  }

  event(): TurnEvent {
    return {
      ...this.turn,
      touchedPaths: this.paths.size > 0 ? [...this.paths] : undefined,
      usage: [...this.requests.values()].reduce<Usage | undefined>(addUsage, this.earlierUsage),
      interrupted: this.hasStopped || this.reply ? undefined : true,
    };
  }

  /** A turn names every time and folder that its words come from, since a pause or an exclusion may cover one. */
  private extend({ tsMs, workedIn }: Whence): void {
    this.turn.endTsMs = Math.max(tsMs, this.turn.endTsMs ?? this.turn.tsMs);
    if (workedIn) this.turn.workedIn = [...new Set([...(this.turn.workedIn ?? []), ...workedIn])];
  }
}
