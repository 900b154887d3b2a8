import { usualWaitMs } from '../src/base/hook-wait.ts';
import type { AgentName, Delivery, HookAnswer } from '../src/protocol/hooks.ts';

let made = 0;

export function newDelivery(agent: AgentName, event: string): Required<Delivery> {
  const tsMs = Date.now();
  // The count keeps one process's deliveries in order within a millisecond.
  const id = `${String(made++).padStart(6, '0')}-${Math.random().toString(36).slice(2)}`;
  const waitMs = Number(process.env.WAYMARK_HOOK_WAIT_MS) || usualWaitMs(event);
  return { id, agent, event, payload: undefined, tsMs, deadlineMs: tsMs + waitMs };
}

export function requestLine(id: number, method: string, params: object): string {
  return `${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`;
}

export interface Response {
  id?: unknown;
  result?: Partial<HookAnswer> & { stopping?: boolean };
  error?: { code?: unknown; message?: unknown };
}

// Failures are told apart by these codes, since the hook and its fallback are two bundles that share no class.
export const DAEMON_ABSENT = 'DAEMON_ABSENT';
/** The daemon will never take this delivery, so spooling it would not help. */
export const REFUSED = 'REFUSED';

export const failure = (code: string, message = code): Error => Object.assign(new Error(message), { code });

const INVALID_PARAMS = -32602;

/** Checks a response, since whatever listens on the socket may not be a working daemon. */
export function answerIn(response: Response | null): HookAnswer {
  if (response?.error?.code === INVALID_PARAMS)
    throw failure(REFUSED, `the daemon refused it: ${response.error.message}`);
  if (response?.error) throw new Error(`the daemon failed: ${response.error.message}`);
  const { version, builtMs, replies } = response?.result ?? {};
  const valid = Array.isArray(replies) && replies.every((reply) => typeof reply === 'object' && reply !== null);
  if (!valid || typeof version !== 'string') throw new Error("the daemon's answer made no sense");
  return { version, builtMs, replies };
}
