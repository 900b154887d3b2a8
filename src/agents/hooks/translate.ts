import { UsageError } from '../../base/errors.ts';
import { hash } from '../../base/hash.ts';
import { oneLine } from '../../base/text.ts';
import type { Delivery, HookKind } from '../../protocol/hooks.ts';
import { editorHooks } from '../copilot/editor-hooks.ts';
import { fields, text } from '../transcripts/fields.ts';
import type { Hook, HookAdapter } from './adapter.ts';
import { HOOK_ADAPTERS } from './adapters.ts';

/** A delivery in the spool. The shim has read its payload, so that whole files and outputs need not wait on disk. */
export interface Spooled extends Delivery {
  hook?: Hook;
  /** What `stampOf` gave for the payload. */
  stamp?: string;
}

/** The one field of the payload that `doctor --live` sends. The daemon prints it back and stores nothing. */
export const TEST_FIELD = 'waymark_test';

/** What tells one event of an editor's from another. The rest may differ with the file that holds the hook. */
const TELLING = ['generation_id', 'timestamp', 'tool_use_id', 'loop_count', 'message_count', 'prompt', 'text'];

/** A delivery under the name of the client that sent it: Cursor and VS Code also run the hooks of others. */
export function attributed<Given extends Delivery>(delivery: Given): Given {
  const payload = fields(delivery.payload);
  const event = text(payload.hook_event_name ?? payload.hookEventName);
  if (!event) return delivery;
  if ('cursor_version' in payload) return { ...delivery, agent: 'cursor', event };
  // Copilot CLI stamps a project's Claude hooks too, but names no transcript or its own.
  const isEditor = 'timestamp' in payload && text(payload.transcript_path)?.endsWith('events.jsonl') === false;
  const isCopilot = delivery.agent === 'copilot' || (delivery.agent === 'claude' && isEditor);
  return isCopilot && Object.hasOwn(editorHooks.kinds, event) ? { ...delivery, agent: 'copilot', event } : delivery;
}

function adapterOf({ agent, event }: Delivery): HookAdapter | undefined {
  if (agent === 'copilot' && Object.hasOwn(editorHooks.kinds, event)) return editorHooks;
  return Object.hasOwn(HOOK_ADAPTERS, agent) ? HOOK_ADAPTERS[agent] : undefined;
}

/** Where a payload says which event it is, a name that the deliveries of a hook installed twice share. */
export function stampOf(delivery: Spooled): string | undefined {
  const { agent, event, stamp } = delivery;
  const payload = fields(delivery.payload);
  if (payload.timestamp === undefined && payload.generation_id === undefined) return stamp;
  const isEditor = agent === 'cursor' || adapterOf(delivery) === editorHooks;
  const session = payload.session_id ?? payload.sessionId;
  const told = isEditor ? [payload.conversation_id ?? session, ...TELLING.map((name) => payload[name])] : payload;
  return hash(agent, event, JSON.stringify(told));
}

/** `hook` is undefined for a payload to ignore. */
export function translate(delivery: Spooled): { adapter: HookAdapter; kind: HookKind; hook: Hook | undefined } {
  const { agent, event, payload, hook } = delivery;
  const adapter = adapterOf(delivery);
  const kind = adapter && Object.hasOwn(adapter.kinds, event) ? adapter.kinds[event] : undefined;
  if (!adapter || !kind) throw new UsageError(`event: ${oneLine(agent)} has no hook "${oneLine(event)}"`);
  return {
    adapter,
    kind,
    hook: TEST_FIELD in fields(payload) ? undefined : (hook ?? adapter.read(payload, kind, event)),
  };
}

/** What a hook lacks that its kind always has, which means that the client has changed its payloads. */
export function missingPart({ payload }: Delivery, kind: HookKind, { events }: Hook): string | undefined {
  const given = fields(payload);
  if (kind === 'prompt') return payload && text(given.prompt ?? given.text) === undefined ? 'no prompt' : undefined;
  if (kind !== 'tool' || !payload) return undefined;
  const calls = events.flatMap((event) => (event.type === 'tool' ? event.call : []));
  if (calls.length === 0 || calls.some(({ name }) => name === 'unknown')) return 'no call';
  return calls.some((call) => call.kind === 'shell' && call.output === undefined) ? 'no result' : undefined;
}
