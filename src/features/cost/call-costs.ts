import { sumBy } from 'es-toolkit';
import type { JournalEvent, JournalEventOf } from '../../protocol/journal.ts';
import type { RecordedCall } from '../../protocol/tool-call.ts';
import { ofType } from '../../session/replay.ts';
import { groupBy } from '../history/tally.ts';
import { activityOf } from './activity.ts';
import type { Activity } from './api.ts';
import { type Charge, contextOf } from './usage.ts';

/** A call, with what it put into its agent's context. */
export interface CostedCall extends JournalEventOf<'tool'> {
  activity: Activity;
  tokens: number;
  estimated: boolean;
}

/** Code and logs take more tokens than prose: bench/learning measures this against reported usage. */
const CHARS_PER_TOKEN = 3;
/** What a client wraps around any call and its result. */
const FRAME_TOKENS = 30;

/** Growth this far past the calls' size is something else that the client added, such as a skill or a file. */
const UNEXPLAINED = { times: 10, plus: 2000 };

export function estimateTokens({ command, path, oldText, newText, outputChars }: RecordedCall): number {
  const chars = sumBy([command, path, oldText, newText], (text) => text?.length ?? 0) + outputChars;
  return FRAME_TOKENS + Math.round(chars / CHARS_PER_TOKEN);
}

function estimateCost(event: JournalEventOf<'tool'>): CostedCall {
  return { ...event, activity: activityOf(event.call), tokens: estimateTokens(event.call), estimated: true };
}

/**
 * Shares the growth of the context between two requests among the calls made in between. What the model wrote
 * counts only for edits, where it is the payload; before other calls it is mostly thinking.
 */
function measure(calls: CostedCall[], before: Charge, after: Charge): void {
  const wrote = calls.some(({ call }) => call.kind === 'edit') ? 0 : (before.usage.tokensOutput ?? 0);
  const growth = contextOf(after.usage) - contextOf(before.usage) - wrote;
  if (growth <= 0 || contextOf(before.usage) === 0 || before.usage.modelId !== after.usage.modelId) return;
  const estimate = sumBy(calls, ({ tokens }) => tokens);
  // An edit is kept clipped and a read may be an image, so their sizes set no bound.
  const bounded = calls.every(({ call }) => call.kind !== 'edit' && call.kind !== 'read');
  if (bounded && growth > estimate * UNEXPLAINED.times + UNEXPLAINED.plus) return;
  for (const call of calls) {
    call.tokens = Math.round((growth * call.tokens) / estimate);
    call.estimated = false;
  }
}

/** Every call's cost, in the order of `events`: measured where two requests enclose it, else estimated from its size. */
export function costCalls(events: JournalEvent[], requests: Charge[]): CostedCall[] {
  const calls = ofType(events, 'tool').map(estimateCost);
  // Live, a turn's requests are read from its transcript after its calls, so only their times interleave them.
  const timeline = [...requests, ...calls, ...ofType(events, 'prompt'), ...ofType(events, 'session-start')];
  timeline.sort((a, b) => a.tsMs - b.tsMs);
  for (const ofAgent of groupBy(timeline, ({ agentId }) => agentId).values()) {
    let before: Charge | undefined;
    let between: CostedCall[] = [];
    for (const entry of ofAgent) {
      if ('call' in entry) {
        between.push(entry);
        continue;
      }
      const request = 'usage' in entry ? entry : undefined;
      if (before && request) measure(between, before, request);
      before = request;
      between = [];
    }
  }
  return calls;
}
