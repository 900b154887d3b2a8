import type { Capsule } from '../../../protocol/capsule.ts';
import type { CapsuleChange, CapsuleLog } from '../../../store/capsule-log.ts';
import { capsulesOf, newestEntries } from '../entries.ts';
import { believedTime, INSTANT } from '../event-time.ts';
import { type Stance, stanceOf, supersedes } from './stance.ts';

/** A year or two of choices in a busy project. Each new one is compared with them all, in about a millisecond. */
const MOST_STANCES = 2000;
/** No matter is decided anew more often than this. */
const LONGEST_CHAIN = 50;

interface Held extends Stance {
  successor?: Held;
}

/** By event time, so that the order of import changes nothing. */
function isAfter(one: Stance, other: Stance): boolean {
  return (one.tsMs - other.tsMs || one.seq - other.seq) > 0;
}

/** Which of a workspace's latest choices still stand. It sets `supersededBy` on those that do not. */
export class Standing {
  private readonly stances = new Map<string, Held>();
  /** Capsules to look at, the most pressing last. */
  private readonly unread: Set<string>;
  /** Capsules whose `supersededBy` may differ from what is known here. */
  private readonly unwritten = new Set<string>();

  constructor(private readonly log: CapsuleLog) {
    const choices = newestEntries(log, MOST_STANCES, ({ decidedBy }) => decidedBy !== undefined);
    this.unread = new Set(choices.map(({ id }) => id).reverse());
  }

  get isSettled(): boolean {
    return this.unread.size + this.unwritten.size === 0;
  }

  notice({ put, removed }: CapsuleChange): void {
    for (const { id, decidedBy, supersededBy } of put) {
      if (decidedBy || supersededBy || this.stances.has(id)) this.unread.add(id);
    }
    // The clock was set back since these were read.
    const now = Date.now();
    if (put.some(({ decidedBy }) => decidedBy))
      for (const { id, tsMs } of this.stances.values()) if (tsMs > now + INSTANT) this.unread.add(id);
    for (const id of removed) if (this.stances.has(id)) this.unread.add(id);
  }

  /** The choices known to stand. */
  current(): Stance[] {
    return [...this.stances.values()].filter(({ successor }) => !successor);
  }

  /** Looks at up to `most` changed capsules, and revises those that were superseded or restored. */
  advance(most: number): void {
    for (const id of [...this.unread].slice(-most)) {
      this.unread.delete(id);
      this.read(id);
    }
    this.write();
    if (this.unread.size === 0 && this.stances.size > MOST_STANCES) this.dropOldest();
  }

  private read(id: string): void {
    const capsule = this.log.get(id);
    const old = this.stances.get(id);
    const stance: Held | undefined = capsule?.decidedBy ? this.placed(capsule) : undefined;
    this.stances.delete(id);
    this.unwritten.add(id);
    if (stance) {
      this.stances.set(id, stance);
      this.findSuccessor(stance);
    }
    for (const other of this.stances.values()) {
      if (old && other.successor === old) this.findSuccessor(other);
      else if (stance) this.offer(stance, other);
    }
  }

  /** A choice that was replaced while its date lay ahead stays before its successor once that date has come. */
  private placed(capsule: Capsule): Stance {
    let tsMs = believedTime(this.log, capsule);
    let next = this.log.entries.get(capsule.supersededBy ?? '');
    for (let step = 0; next && step < LONGEST_CHAIN; step++) {
      const nextTsMs = believedTime(this.log, next);
      if (nextTsMs < tsMs) tsMs = nextTsMs - INSTANT;
      next = this.log.entries.get(next.supersededBy ?? '');
    }
    // Choices that are moved to one time keep the order of their own dates.
    return { ...stanceOf(capsule), ...(tsMs !== capsule.tsMs && { tsMs, seq: capsule.tsMs }) };
  }

  private findSuccessor(stance: Held): void {
    stance.successor = undefined;
    this.unwritten.add(stance.id);
    for (const other of this.stances.values()) this.offer(other, stance);
  }

  /** The first choice to replace one is its successor, so that a chain of changes reads in order. */
  private offer(later: Held, earlier: Held): void {
    if (!isAfter(later, earlier) || (earlier.successor && !isAfter(earlier.successor, later))) return;
    if (!supersedes(later, earlier)) return;
    earlier.successor = later;
    this.unwritten.add(earlier.id);
  }

  private write(): void {
    const { entries } = this.log;
    const wrong: { id: string }[] = [];
    for (const id of this.unwritten) {
      const [stored, known] = [entries.get(id)?.supersededBy, this.stances.get(id)?.successor?.id];
      // A successor may be among the capsules not read yet.
      if (stored !== known && stored !== undefined && this.unread.has(stored)) continue;
      this.unwritten.delete(id);
      if (stored !== known) wrong.push({ id });
    }
    const revised = capsulesOf(this.log, wrong).map((capsule) => ({
      ...capsule,
      supersededBy: this.stances.get(capsule.id)?.successor?.id,
    }));
    if (revised.length > 0) this.log.put(...revised);
  }

  private dropOldest(): void {
    const newestFirst = [...this.stances.values()].sort((one, other) => other.tsMs - one.tsMs);
    for (const { id } of newestFirst.slice(MOST_STANCES)) this.stances.delete(id);
  }
}
