import { UserError } from '../../base/errors.ts';

/** Room for a few requests of 30 s each. A hung network folder has no limit of its own. */
const CALL_MS = 90_000;

export type Within = <T>(call: Promise<T>, limitMs?: number) => Promise<T>;

/**
 * Stops waiting for a call at its deadline or when `cancelled` aborts. LanceDB's calls cannot be stopped, so one may
 * still take effect, which is no worse than a crash just after it.
 */
export function deadlines(cancelled: AbortSignal): Within {
  return (call, limitMs = CALL_MS) =>
    new Promise((resolve, reject) => {
      const cancel = (): void => reject(new UserError('The sync was interrupted. The next one takes it up.'));
      const timer = setTimeout(() => reject(new Error('The call timed out')), limitMs).unref();
      if (cancelled.aborted) cancel();
      cancelled.addEventListener('abort', cancel);
      call.then(resolve, reject).finally(() => {
        clearTimeout(timer);
        cancelled.removeEventListener('abort', cancel);
      });
    });
}
