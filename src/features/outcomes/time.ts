import type { PastTurn } from '../../session/replay.ts';
import { activityOf } from '../cost/activity.ts';
import type { TimeUse } from './api.ts';

export interface TurnTime {
  turnKey?: string;
  uses: TimeUse[];
}

/** After a longer silence the agent was most likely waiting for a permission, with nobody at the keyboard. */
const LONGEST_STEP_MS = 10 * 60_000;

/** The time up to the end of each of the main agent's calls goes to that call's activity, and the rest to the reply. */
export function readTime({ tsMs, events, record }: PastTurn): TurnTime {
  const own = events.filter(({ agentId }) => !agentId).sort((a, b) => a.tsMs - b.tsMs);
  const stop = own.findLast(({ type }) => type === 'stop' || type === 'request');
  const spent = new Map<TimeUse['on'], number>();
  let since = tsMs;
  for (const event of own.filter((event) => event.type === 'tool' || event === stop)) {
    const on = event.type === 'tool' ? activityOf(event.call) : 'replies';
    spent.set(on, (spent.get(on) ?? 0) + Math.min(Math.max(event.tsMs - since, 0), LONGEST_STEP_MS));
    since = event.tsMs;
  }
  return { turnKey: record?.turnKey, uses: [...spent].map(([on, ms]) => ({ on, ms })) };
}
