import { sumBy } from 'es-toolkit';
import { day } from '../../base/text.ts';
import type { JournalEvent } from '../../protocol/journal.ts';
import type { RecordedCall } from '../../protocol/tool-call.ts';
import { ofType } from '../../session/replay.ts';
import { mainCommands } from '../../tools/read-call.ts';
import { groupBy } from '../history/tally.ts';
import type { Waste } from './api.ts';
import type { CostedCall } from './call-costs.ts';
import type { Episode } from './episodes.ts';

/** The tokens wasted in one way on one day. */
export interface WasteRow {
  day: string;
  kind: Exclude<keyof Waste, 'total'>;
  tokens: number;
}

/** About 600 lines of code. What an output has beyond this is seldom read, and counts as waste. */
const HUGE_OUTPUT_TOKENS = 8000;

/** Reads that gave an agent what it had already, with no compaction in between to make it forget. */
function findRereads(calls: CostedCall[], compactions: number[]): Set<CostedCall> {
  const lastRead = new Map<string, number>();
  const rereads = new Set<CostedCall>();
  for (const costed of calls) {
    const { call, agentId, tsMs, activity } = costed;
    if (activity !== 'exploration' || call.failed || call.outputChars === 0 || !readsFile(call)) continue;
    const content = `${agentId} ${call.path ?? call.command} ${call.outputChars} ${call.outputHash}`;
    const earlier = lastRead.get(content);
    if (earlier !== undefined && !compactions.some((at) => earlier <= at && at <= tsMs)) rereads.add(costed);
    lastRead.set(content, tsMs);
  }
  return rereads;
}

export function findWaste(events: JournalEvent[], calls: CostedCall[], episodes: Episode[]): WasteRow[] {
  const compactions = ofType(events, 'session-start').flatMap(({ reason, tsMs }) => (reason === 'compact' ? tsMs : []));
  const rereads = findRereads(calls, compactions);
  const stuck = new Map(episodes.flatMap(({ kind, calls }) => calls.map((call) => [call, `${kind}s` as const])));
  const wasted = calls.flatMap((costed): WasteRow[] => {
    const { tsMs, tokens, activity } = costed;
    const kind = stuck.get(costed) ?? (rereads.has(costed) ? 'rereads' : undefined);
    if (kind) return [{ day: day(tsMs), kind, tokens }];
    const huge = tokens > HUGE_OUTPUT_TOKENS && costed.call.outputChars > HUGE_OUTPUT_TOKENS;
    return huge && activity !== 'implementation'
      ? [{ day: day(tsMs), kind: 'hugeOutputs', tokens: tokens - HUGE_OUTPUT_TOKENS }]
      : [];
  });
  const groups = groupBy(wasted, (row) => `${row.day} ${row.kind}`);
  return [...groups.values()].map((same) => ({ ...same[0], tokens: sumBy(same, ({ tokens }) => tokens) }));
}

export function totalWaste(wasted: WasteRow[]): Waste {
  const of = (wanted: WasteRow['kind']): number => sumBy(wasted, ({ kind, tokens }) => (kind === wanted ? tokens : 0));
  return {
    rereads: of('rereads'),
    hugeOutputs: of('hugeOutputs'),
    loops: of('loops'),
    spirals: of('spirals'),
    total: sumBy(wasted, ({ tokens }) => tokens),
  };
}

function readsFile(call: RecordedCall): boolean {
  return (
    call.kind === 'read' || mainCommands(call).some(({ words }) => /^(?:cat|sed|head|tail|nl)$/.test(words[0] ?? ''))
  );
}
