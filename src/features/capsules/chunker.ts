import type { PendingTurn } from './turn-capsule.ts';

/** Long enough for a turn's revision from its transcript to arrive and replace it unwritten. */
const IDLE_MS = 2000;
/** These two keep the work of one flush to a few milliseconds. */
const MAX_CHARS = 64_000;
const MAX_TURNS = 8;
/** A commit or a pull request ends a piece of work, and may be asked about at once. */
const MILESTONE = /\b(?:commit(?:s|ted)?|pull request|PR)\b/i;

/** Gathers a workspace's turns, so that capsules are written and indexed in batches. */
export class Chunker {
  private turns: PendingTurn[] = [];
  private chars = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly onChunk: (turns: PendingTurn[]) => void) {}

  get size(): number {
    return this.turns.length;
  }

  add(pending: PendingTurn): void {
    const { userText, assistantText, commitSha } = pending.turn;
    if (this.turns[0]?.session.agentSessionId !== pending.session.agentSessionId) this.flush();
    this.turns.push(pending);
    this.chars += userText.length + assistantText.length;
    const isMilestone = commitSha !== undefined || MILESTONE.test(userText) || MILESTONE.test(assistantText);
    clearTimeout(this.timer);
    if (isMilestone || this.turns.length >= MAX_TURNS || this.chars >= MAX_CHARS) this.flush();
    else this.timer = setTimeout(() => this.flush(), IDLE_MS).unref();
  }

  flush(): void {
    clearTimeout(this.timer);
    const { turns } = this;
    this.turns = [];
    this.chars = 0;
    if (turns.length > 0) this.onChunk(turns);
  }
}
