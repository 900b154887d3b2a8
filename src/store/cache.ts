import { readFileSync } from 'node:fs';

/** A JSON file that can be derived again from the logs, so that a missing or damaged one is merely absent. */
export function readCache<T>(path: string): T | undefined {
  try {
    return JSON.parse(readFileSync(path, 'utf8'));
  } catch {
    return undefined;
  }
}
