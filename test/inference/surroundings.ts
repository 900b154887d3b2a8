import { onTestFinished, vi } from 'vitest';

/** Moves the date forward for the rest of the test. Timers stay real. */
export function skipTime(ms: number): void {
  const now = Date.now() + ms;
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true, now });
  onTestFinished(() => void vi.useRealTimers());
}

export function setVariable(name: string, value: string): void {
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}
