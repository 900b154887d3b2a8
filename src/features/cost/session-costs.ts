import { sumBy } from 'es-toolkit';
import { oneLine } from '../../base/text.ts';
import type { JournalEvent } from '../../protocol/journal.ts';
import { ofType, type PastTurn } from '../../session/replay.ts';
import { groupBy, top } from '../history/tally.ts';
import type { ActivityCost, CallCost } from './api.ts';
import { type CostedCall, costCalls } from './call-costs.ts';
import { DelegationTracker, type Violation } from './delegation.ts';
import { type Episode, findEpisodes } from './episodes.ts';
import { type Charge, contextOf, requestsIn, turnCharges, type UsageRow, usageRows } from './usage.ts';
import { findWaste, type WasteRow } from './waste.ts';

export interface SettledViolation extends Violation {
  actualTokens: number;
  /** Whether some of `actualTokens` still comes from sizes, because no usage was reported. */
  estimated: boolean;
}

export interface EpisodeCost {
  kind: Episode['kind'];
  /** The requests made inside it; empty when the client reports none. */
  usage: UsageRow[];
  callTokens: number;
}

/** All that the cost reports need of one session. It holds for any prices and any policy. */
export interface SessionCosts {
  usage: UsageRow[];
  activities: ActivityCost[];
  heaviest: CallCost[];
  waste: WasteRow[];
  episodes: EpisodeCost[];
  delegation: Pick<DelegationTracker, 'applies' | 'calls' | 'delegations'> & {
    lastDelegationSeq: number;
    violations: SettledViolation[];
  };
}

export const HEAVIEST_CALLS = 10;
const LABEL_LIMIT = 120;

const tokensOf = (calls: CostedCall[]): number => sumBy(calls, ({ tokens }) => tokens);

function callCost({ tsMs, call, activity, tokens, estimated }: CostedCall): CallCost {
  const parts = call.command === call.name ? [call.name] : [call.name, call.path, call.command];
  return { tsMs, label: oneLine(parts.join(' '), LABEL_LIMIT), activity, tokens, estimated };
}

function episodeCost({ kind, agentId, fromTsMs, toTsMs, calls }: Episode, requests: Charge[]): EpisodeCost {
  const inside = requests.filter(
    (request) => request.agentId === agentId && request.tsMs > fromTsMs && request.tsMs <= toTsMs,
  );
  return { kind, usage: usageRows(inside.filter(({ usage }) => contextOf(usage) > 0)), callTokens: tokensOf(calls) };
}

function readDelegation(agentKind: string, events: JournalEvent[], costed: CostedCall[]): SessionCosts['delegation'] {
  const tracker = new DelegationTracker(agentKind);
  for (const event of events.toSorted((a, b) => a.seq - b.seq)) tracker.observe(event);
  const direct = costed.filter(({ agentId }) => !agentId);
  const violations = tracker.violations.map((violation) => {
    const run = direct.filter(
      ({ seq, activity }) => activity === violation.type && seq >= violation.fromSeq && seq <= violation.seq,
    );
    return { ...violation, actualTokens: tokensOf(run), estimated: run.some(({ estimated }) => estimated) };
  });
  const { applies, calls, delegations, lastHandover } = tracker;
  return { applies, calls, delegations, lastDelegationSeq: lastHandover?.seq ?? 0, violations };
}

export function readCosts(agentKind: string, events: JournalEvent[], turns: PastTurn[]): SessionCosts {
  const requests = requestsIn(events);
  const calls = costCalls(events, requests);
  const costedAt = new Map(calls.map((call) => [call.seq, call]));
  const episodes = turns.flatMap((turn) =>
    findEpisodes(
      ofType(turn.events, 'note'),
      turn.events.flatMap(({ seq }) => costedAt.get(seq) ?? []),
    ),
  );
  return {
    // A turn's usage is the sum of its requests', so a session is counted from one or the other.
    usage: usageRows(requests.length > 0 ? requests : turnCharges(events)),
    activities: [...groupBy(calls, ({ activity }) => activity)].map(([activity, same]) => ({
      activity,
      calls: same.length,
      tokens: tokensOf(same),
      estimatedTokens: tokensOf(same.filter(({ estimated }) => estimated)),
    })),
    heaviest: top(calls, HEAVIEST_CALLS, ({ tokens }) => tokens).map(callCost),
    waste: findWaste(events, calls, episodes),
    episodes: episodes.map((episode) => episodeCost(episode, requests)),
    delegation: readDelegation(agentKind, events, calls),
  };
}
