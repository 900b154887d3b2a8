import { groupBy, sum, sumBy } from 'es-toolkit';
import { eachPaced } from '../../base/pace.ts';
import type { Capsule } from '../../protocol/capsule.ts';
import type { SessionRef } from '../../protocol/journal.ts';
import { CLOCK_SLACK_MS } from '../../store/forgotten.ts';
import { sessionId } from '../../store/journal.ts';
import type { Workspace } from '../../store/workspace.ts';
import { capsulesOf, isOwnTurn, oldestFirst } from '../capsules/entries.ts';
import { type Receipt, readsIn, receiptsLog } from '../facts/distilled-log.ts';
import { digestOf, type Highlight, type TurnDigest } from './digest.ts';

/** About 9,000 tokens. Most sessions fit, and a small model overlooks facts in a longer text. */
const PART_CHARACTERS = 32_000;
/** A part in which the local reader rates no passage this high is not worth a request. */
const LEAST_WORTH = 0.1;

/** The unread turns of a session, or as many of them as go into one request. */
export interface Part {
  session: SessionRef;
  digests: TurnDigest[];
  read: NonNullable<Receipt['read']>;
  isWorthReading: boolean;
  /** How many requests for it were paid for in vain. */
  failures: number;
}

export interface Selection {
  /** By `sessionId`. */
  sessions?: Set<string>;
  /** Only the sessions with a turn since then. */
  sinceTsMs?: number;
}

function tokensOf({ usage = {} }: Capsule): number {
  const { tokensInput, tokensOutput, tokensReasoning, tokensCacheRead, tokensCacheWrite } = usage;
  return sum(
    [tokensInput, tokensOutput, tokensReasoning, tokensCacheRead, tokensCacheWrite].map((amount) => amount ?? 0),
  );
}

function covers({ capsules }: Workspace, read: Part['read'], { id, tsMs }: { id: string; tsMs: number }): boolean {
  if (id === read.unansweredId) return !capsules.get(id)?.assistantText;
  if (read.turnIds.includes(id)) return true;
  // A turn that came through a hook gets another id when its transcript is read.
  const isWithin = tsMs >= read.fromTsMs - CLOCK_SLACK_MS && tsMs <= read.toTsMs;
  return isWithin && read.turnIds.some((other) => !capsules.entries.has(other));
}

/** Parts of about one size, since a short last part would cost nearly as much as a full one. */
function split(digests: TurnDigest[]): TurnDigest[][] {
  const total = sumBy(digests, ({ text }) => text.length);
  const size = total / Math.ceil(total / PART_CHARACTERS);
  let before = 0;
  const placeOf = ({ text }: TurnDigest): number => {
    before += text.length;
    return Math.floor((before - text.length / 2) / size);
  };
  return Object.values(groupBy(digests, placeOf));
}

function partOf(
  session: SessionRef,
  digests: TurnDigest[],
  highlights: Record<string, Highlight[]>,
): Omit<Part, 'failures'> {
  const turns = digests.map(({ turn }) => turn);
  const [first, last] = [turns[0] as Capsule, turns.at(-1) as Capsule];
  const isTelling = ({ id, decidedBy, evidence = [] }: Capsule): boolean =>
    decidedBy === 'user' ||
    evidence.some(({ kind }) => kind === 'answer' || kind === 'refusal' || kind === 'memory') ||
    (highlights[id] ?? []).some(({ worth }) => worth >= LEAST_WORTH);
  return {
    session,
    digests,
    isWorthReading: turns.some(isTelling),
    read: {
      ...session,
      fromTsMs: first.tsMs,
      toTsMs: last.tsMs,
      turnIds: turns.map(({ id }) => id),
      unansweredId: last.assistantText ? undefined : last.id,
      tokens: sumBy(turns, tokensOf),
    },
  };
}

/** Whether any of a part was read, or has gone, since it was made. */
export function isOutdated(workspace: Workspace, { digests }: Part): boolean {
  const reads = readsIn(receiptsLog.of(workspace).all());
  return digests.some(
    ({ turn }) =>
      !workspace.capsules.entries.has(turn.id) ||
      reads.some((read) => read.agentSessionId === turn.agentSessionId && covers(workspace, read, turn)),
  );
}

/** What the LLM has not read, in the order in which it ended. `highlights` are by capsule. */
export async function unreadParts(
  workspace: Workspace,
  highlights: Record<string, Highlight[]>,
  { sessions, sinceTsMs = 0 }: Selection,
): Promise<Part[]> {
  const receipts = groupBy(receiptsLog.of(workspace).all(), ({ read }) => (read ? sessionId(read) : ''));
  const turns = [...workspace.capsules.entries.values()].filter(isOwnTurn).sort(oldestFirst);
  const parts: Part[] = [];
  await eachPaced(Object.values(groupBy(turns, (turn) => `${turn.agentKind} ${turn.agentSessionId}`)), (entries) => {
    const { agentKind, agentSessionId, tsMs = 0 } = entries.at(-1) ?? {};
    if (!agentKind || !agentSessionId || tsMs < sinceTsMs) return;
    const session = { agentKind, agentSessionId };
    if (sessions && !sessions.has(sessionId(session))) return;
    const own = receipts[sessionId(session)] ?? [];
    const reads = readsIn(own);
    const unread = entries.filter((entry) => !reads.some((read) => covers(workspace, read, entry)));
    const digests = capsulesOf(workspace.capsules, unread).map((turn) => digestOf(turn, highlights[turn.id] ?? []));
    for (const some of split(digests)) {
      const part = partOf(session, some, highlights);
      const failures = own.filter(({ read, failed }) => failed && read?.fromTsMs === part.read.fromTsMs).length;
      parts.push({ ...part, failures });
    }
  });
  return parts.sort((one, other) => one.read.toTsMs - other.read.toTsMs);
}
