import type { JournalEventOf } from '../../protocol/journal.ts';
import type { CostedCall } from './call-costs.ts';

/** The calls that a loop or spiral took: those after the first try, up to the last that ended the same way. */
export interface Episode {
  kind: 'loop' | 'spiral';
  agentId?: string;
  fromTsMs: number;
  toTsMs: number;
  calls: CostedCall[];
}

/** A fix between two runs of a check takes up to about this many calls; a loop's cycle is shorter. */
const LONGEST_GAP = { spiral: 25, loop: 6 };

/** Whether a call repeats the one that drew the note, or shows that the trouble was over. */
function compare({ call }: CostedCall, { call: noted }: CostedCall): 'same' | 'over' | 'unrelated' {
  if (noted.check && !noted.check.passed) {
    if (call.check?.kind !== noted.check.kind) return 'unrelated';
    return !call.check.passed ? 'same' : call.check.command === noted.check.command ? 'over' : 'unrelated';
  }
  const same = call.name === noted.name && call.path === noted.path && call.outputHash === noted.outputHash;
  return same ? 'same' : 'unrelated';
}

/** How many of `calls`, which lead away from the noted one, belong to its episode. */
function reach(calls: CostedCall[], noted: CostedCall, longestGap: number): number {
  let reached = 0;
  for (const [index, call] of calls.entries()) {
    const relation = compare(call, noted);
    if (relation === 'over' || index - reached > longestGap) break;
    if (relation === 'same') reached = index + 1;
  }
  return reached;
}

function episodeAround({ note, seq, agentId }: JournalEventOf<'note'>, all: CostedCall[]): Episode | undefined {
  const kind = note.causes.includes('retry_spiral') ? 'spiral' : note.causes.includes('loop') ? 'loop' : undefined;
  if (!kind) return undefined;
  const calls = all.filter((call) => call.agentId === agentId);
  const at = calls.findLastIndex((call) => call.seq < seq);
  const noted = calls[at];
  if (!noted) return undefined;
  const first = at - reach(calls.slice(0, at).reverse(), noted, LONGEST_GAP[kind]);
  const last = at + reach(calls.slice(at + 1), noted, LONGEST_GAP[kind]);
  return {
    kind,
    agentId,
    fromTsMs: calls[first]?.tsMs ?? noted.tsMs,
    toTsMs: calls[last]?.tsMs ?? noted.tsMs,
    calls: calls.slice(Math.min(first + 1, at), last + 1),
  };
}

/** One episode for each stretch that the guard called a loop or spiral, however many notes it drew. */
export function findEpisodes(notes: JournalEventOf<'note'>[], calls: CostedCall[]): Episode[] {
  const episodes: Episode[] = [];
  const taken = new Set<CostedCall>();
  for (const note of notes) {
    const episode = episodeAround(note, calls);
    if (!episode || episode.calls.some((call) => taken.has(call))) continue;
    for (const call of episode.calls) taken.add(call);
    episodes.push(episode);
  }
  return episodes;
}
