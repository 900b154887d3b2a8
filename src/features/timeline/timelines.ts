import { LRUCache } from 'lru-cache';
import type { z } from 'zod';
import { UserError } from '../../base/errors.ts';
import type { SessionRef } from '../../protocol/journal.ts';
import { replay } from '../../session/replay.ts';
import { sessionId } from '../../store/journal.ts';
import type { Workspace } from '../../store/workspace.ts';
import type { CurvePoint, Timeline, TimelineEntry, timelineMethods } from './api.ts';
import { TimelineBuilder } from './timeline-builder.ts';

type TimelineParams = z.output<typeof timelineMethods.timeline.params>;

/** One for each tab that a person is likely to have open. */
const CACHED_SESSIONS = 4;
/** About as many as a chart has room for. */
const CURVE_POINTS = 400;
/** An agent that has been silent for longer is waiting or gone. */
const ACTIVE_MS = 10 * 60_000;

async function read(workspace: Workspace, session: SessionRef): Promise<TimelineEntry[]> {
  const builder = new TimelineBuilder(session);
  await replay(workspace.journal.read(session), builder.model, (event) => builder.observe(event));
  return builder.finish();
}

function markOf(entry: TimelineEntry): CurvePoint['mark'] {
  if (entry.type === 'check') return entry.passed ? 'passed' : 'failed';
  return entry.type === 'note' ? 'note' : undefined;
}

/** Each stretch of a long session is drawn by its note or, having none, by its highest point. */
function curveOf(entries: TimelineEntry[]): CurvePoint[] {
  const stretch = Math.ceil(entries.length / CURVE_POINTS);
  const weight = ({ mark, intensity }: CurvePoint): number => intensity + (mark === 'note' ? 2 : 0);
  const curve: CurvePoint[] = [];
  for (const [index, entry] of entries.entries()) {
    const point = { at: index + 1, id: entry.id, tsMs: entry.tsMs, intensity: entry.intensity, mark: markOf(entry) };
    const slot = Math.floor(index / stretch);
    if (weight(point) >= weight(curve[slot] ?? point)) curve[slot] = point;
  }
  return curve;
}

/** Sessions as timelines. A session is read again only when its journal has changed. */
export class Timelines {
  private readonly cache = new LRUCache<string, { bytes: number; entries: TimelineEntry[] }>({ max: CACHED_SESSIONS });

  async page(workspace: Workspace, { focus, offset, limit, ...session }: TimelineParams): Promise<Timeline> {
    const entries = await this.entriesOf(workspace, session);
    const last = entries.at(-1);
    const active = last !== undefined && last.type !== 'end' && Date.now() - last.tsMs < ACTIVE_MS;
    const focused = entries.findIndex(
      (entry) => focus !== undefined && (entry.id === focus || (entry.type === 'prompt' && entry.capsuleId === focus)),
    );
    const wanted = focused < 0 && active ? entries.length - 1 : Math.max(focused, 0);
    const pageOf = (index: number): number => Math.max(index - (index % limit), 0);
    const asked = offset ?? pageOf(wanted);
    const from = asked < entries.length ? asked : pageOf(entries.length - 1);
    const page = entries.slice(from, from + limit);
    return { total: entries.length, offset: from, limit, entries: page, curve: curveOf(entries), active };
  }

  clear(): void {
    this.cache.clear();
  }

  private async entriesOf(workspace: Workspace, session: SessionRef): Promise<TimelineEntry[]> {
    const file = workspace.journal.describe(sessionId(session));
    if (!file) throw new UserError('This workspace has no such session. It may have been forgotten.');
    const key = `${workspace.id}/${file.id}`;
    const cached = this.cache.get(key);
    if (cached?.bytes === file.bytes) return cached.entries;
    const entries = await read(workspace, session);
    this.cache.set(key, { bytes: file.bytes, entries });
    return entries;
  }
}
