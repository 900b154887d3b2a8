import { appendFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Hook, HookEvent } from '../src/agents/hooks/adapter.ts';
import { attributed, type Spooled, stampOf, translate } from '../src/agents/hooks/translate.ts';
import type { JobCall } from '../src/agents/transcripts/jobs.ts';
import { OWNER_ONLY, replaceFile } from '../src/base/files.ts';
import type { Home } from '../src/base/home.ts';
import { droppedTally, SPOOL_FILES, spooledFiles } from '../src/base/spool.ts';
import type { AgentEvent } from '../src/protocol/events.ts';
import type { Delivery } from '../src/protocol/hooks.ts';
import { Gate } from '../src/session/gate/gate.ts';
import { prepare } from '../src/session/prepare.ts';
import { redactDeep } from '../src/text/redact.ts';

/** An event as the journal would keep it, but with whole paths: only the daemon knows the session's project. */
function reduced(event: AgentEvent): AgentEvent {
  // Only the daemon knows which command a late result belongs to, so it is the one to read that output.
  const { job }: Partial<JobCall> = 'call' in event ? event.call : {};
  if (job && job.role !== 'start') return redactDeep(event);
  const kept = { ...event, ...prepare(event, event.directory) } as AgentEvent;
  if ('call' in kept && 'editedPaths' in kept.call) {
    const whole = (path: string): string => resolve(event.directory, path);
    const { path, editedPaths } = kept.call;
    Object.assign(kept.call, {
      job: redactDeep(job),
      path: path && whole(path),
      editedPaths: (editedPaths as string[]).map(whole),
    });
  }
  return kept;
}

/** What may wait on disk of a delivery: nothing that is closed, and no more of the rest than the journal would keep. */
function spoolable(gate: Gate, delivery: Delivery): Spooled | undefined {
  const { hook } = translate(delivery);
  if (!hook || gate.closure(hook.directory)) return undefined;
  // Such a stop holds no text, only where to look for it.
  if (hook.findReply) return { ...delivery, payload: redactDeep(delivery.payload) };
  const { directory, agentSessionId } = hook;
  const envelope = { directory, agentKind: delivery.agent, agentSessionId, tsMs: delivery.tsMs };
  const kept = (events: HookEvent[]): AgentEvent[] =>
    events.flatMap((event) => gate.admit({ ...envelope, ...event }) ?? []).map(reduced);
  const read: Hook = { ...hook, events: kept(hook.events), history: hook.history && kept(hook.history) };
  return { ...delivery, payload: null, hook: read, stamp: stampOf(delivery) };
}

export function spool(home: Home, given: Delivery): void {
  const delivery = attributed(given);
  const spooled = spoolable(new Gate(home), delivery);
  if (!spooled) return;
  if (spooledFiles(home).length >= SPOOL_FILES) {
    appendFileSync(droppedTally(home), '.', { mode: OWNER_ONLY });
    throw new Error('the spool is full, so the event was dropped');
  }
  replaceFile(join(home.spool, `${delivery.tsMs}-${delivery.id}.json`), JSON.stringify(spooled));
}
