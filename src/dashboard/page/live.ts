import { useEffect, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../base/errors.ts';
import type { Scope } from '../../protocol/method.ts';
import { ask, Disconnected } from './api.ts';

/** Changes come in runs, so the page asks often just after one and seldom when all is quiet. */
const POLL_MS = { first: 1000, last: 4000, growth: 1.15 };

const changes = new EventTarget();

/** Has everything on the page load its data again. */
export function refresh(): void {
  changes.dispatchEvent(new Event('change'));
}

export interface Loaded<Value> {
  /** While `stale`, it is that of an earlier key. */
  value?: Value;
  error?: string;
  stale: boolean;
}

/** Loads a value for `key`, and again after each change. Loads never overlap, so a slow daemon is not flooded. */
export function useLive<Value>(load: () => Promise<Value>, key: unknown): Loaded<Value> {
  const wanted = JSON.stringify(key);
  const [state, setState] = useState<{ value?: Value; error?: string; key?: string }>({});
  const queue = useRef(Promise.resolve());
  useEffect(() => {
    let [isCurrent, isQueued] = [true, false];
    const run = async (): Promise<void> => {
      isQueued = false;
      if (!isCurrent) return;
      const result = await load().then(
        (value) => ({ value }),
        (error) => ({ error: messageOf(error), isLost: error instanceof Disconnected }),
      );
      // Losing the server takes nothing off the page.
      if (isCurrent)
        setState((old) =>
          'isLost' in result && result.isLost && old.key === wanted ? old : { ...result, key: wanted },
        );
    };
    const enqueue = (): void => {
      if (!isQueued) queue.current = queue.current.then(run);
      isQueued = true;
    };
    enqueue();
    changes.addEventListener('change', enqueue);
    return () => {
      isCurrent = false;
      changes.removeEventListener('change', enqueue);
    };
  }, [wanted]);
  return { value: state.value, error: state.error, stale: state.key !== wanted };
}

/** Refreshes the page when the scope changes on disk, asking only while it is visible. Returns why it cannot. */
export function useWatch(scope: Scope): string | undefined {
  const [problem, setProblem] = useState<string>();
  useEffect(() => {
    let timer: number | undefined;
    let seen: string | undefined;
    let [waitMs, isCurrent] = [POLL_MS.first, true];
    async function poll(): Promise<void> {
      if (document.hidden) return;
      const { revision, lost } = await ask('revision', scope).then(
        (answer) => ({ ...answer, lost: undefined }),
        (error) => ({ revision: '', lost: error instanceof Disconnected ? error.message : undefined }),
      );
      if (!isCurrent) return;
      setProblem(lost);
      const hasChanged = revision !== seen;
      if (hasChanged && !lost) refresh();
      seen = revision;
      waitMs = hasChanged ? POLL_MS.first : Math.min(waitMs * POLL_MS.growth, POLL_MS.last);
      clearTimeout(timer);
      timer = window.setTimeout(poll, waitMs);
    }
    void poll();
    document.addEventListener('visibilitychange', poll);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
      document.removeEventListener('visibilitychange', poll);
    };
  }, [scope.workspaceId, scope.all]);
  return problem;
}
