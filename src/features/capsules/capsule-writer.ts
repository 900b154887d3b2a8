import type { Capsule } from '../../protocol/capsule.ts';
import { turnCapsuleId } from '../../protocol/capsule.ts';
import type { CapsuleEntry, CapsuleLog } from '../../store/capsule-log.ts';
import { type Neighbours, type PendingTurn, turnCapsule } from './turn-capsule.ts';

/** The latest capsules before a turn, in its session and with a decision, in one pass over the catalog. */
function neighboursOf({ session, turn }: PendingTurn, log: CapsuleLog): Neighbours {
  const own = [turn.turnKey, turn.replacesKey ?? ''].map((key) => turnCapsuleId(session, key));
  let inSession: CapsuleEntry | undefined;
  let decided: CapsuleEntry | undefined;
  for (const entry of log.entries.values()) {
    if (entry.tsMs > turn.tsMs || entry.source !== 'turn' || entry.id === own[0] || entry.id === own[1]) continue;
    if (entry.agentSessionId === session.agentSessionId && entry.tsMs >= (inSession?.tsMs ?? 0)) inSession = entry;
    if (entry.hasDecision && entry.tsMs >= (decided?.tsMs ?? 0)) decided = entry;
  }
  return { previousInSession: inSession && log.get(inSession.id), previousDecision: decided && log.get(decided.id) };
}

function follows(later: PendingTurn, earlier: Capsule | undefined): earlier is Capsule {
  return earlier?.agentSessionId === later.session.agentSessionId && earlier.tsMs <= later.turn.tsMs;
}

/** Writes the capsules of some turns with one fsync. Returns the turns that could not be extracted, with the cause. */
export function writeCapsules(turns: PendingTurn[], log: CapsuleLog): Map<PendingTurn, unknown> {
  const capsules: Capsule[] = [];
  const failed = new Map<PendingTurn, unknown>();
  let neighbours: Neighbours = {};
  for (const pending of turns) {
    const last = capsules.at(-1);
    neighbours = follows(pending, last)
      ? { previousInSession: last, previousDecision: last.decision ? last : neighbours.previousDecision }
      : neighboursOf(pending, log);
    try {
      const revised = log.get(turnCapsuleId(pending.session, pending.turn.turnKey));
      capsules.push(turnCapsule(pending, { ...neighbours, revised }));
    } catch (error) {
      failed.set(pending, error);
    }
  }
  // Removed first: after a crash between the two writes, the journal still owes the new capsule.
  log.remove(turns.flatMap(({ session, turn }) => (turn.replacesKey ? turnCapsuleId(session, turn.replacesKey) : [])));
  log.put(...capsules);
  return failed;
}
