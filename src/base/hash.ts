import { createHash } from 'node:crypto';

/** A stable 64-bit id, in hex, for a list of parts. Stored ids depend on it, so it never changes. */
export function hash(...parts: (string | number | undefined)[]): string {
  return createHash('sha256').update(parts.join('\0')).digest('hex').slice(0, 16);
}
