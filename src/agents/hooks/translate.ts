import { UsageError } from '../../base/errors.ts';
import { hash } from '../../base/hash.ts';
import { oneLine } from '../../base/text.ts';
import type { Delivery, HookKind } from '../../protocol/hooks.ts';
import { fields } from '../transcripts/fields.ts';
import type { Hook } from './adapter.ts';
import { HOOK_ADAPTERS } from './adapters.ts';

/** A delivery in the spool. The shim has read its payload, so that whole files and outputs need not wait on disk. */
export interface Spooled extends Delivery {
  hook?: Hook;
  /** What `stampOf` gave for the payload. */
  stamp?: string;
}

/** Where the client stamps its payloads with a time, a name that the deliveries of a hook installed twice share. */
export function stampOf({ agent, event, payload, stamp }: Spooled): string | undefined {
  return fields(payload).timestamp === undefined ? stamp : hash(agent, event, JSON.stringify(payload));
}

/** `hook` is undefined for a payload to ignore. */
export function translate({ agent, event, payload, hook }: Spooled): { kind: HookKind; hook: Hook | undefined } {
  const adapter = Object.hasOwn(HOOK_ADAPTERS, agent) ? HOOK_ADAPTERS[agent] : undefined;
  const kind = adapter && Object.hasOwn(adapter.kinds, event) ? adapter.kinds[event] : undefined;
  if (!adapter || !kind) throw new UsageError(`event: ${oneLine(agent)} has no hook "${oneLine(event)}"`);
  return { kind, hook: hook ?? adapter.read(payload, kind, event) };
}
