import { clip } from '../src/base/text.ts';

/** Below this a text no longer says anything, so a value that is still too large is given up. */
const SHORTEST_TEXT = 200;

/** A value as JSON of at most `limit` characters, made to fit by cutting the middle out of its longest texts. */
export function jsonWithin(value: unknown, limit: number): string {
  for (let longest = limit / 2; longest >= SHORTEST_TEXT; longest /= 4) {
    const json = JSON.stringify(value, (_, item) => (typeof item === 'string' ? clip(item, longest) : item));
    if (json.length <= limit) return json;
  }
  throw new Error(`the payload does not fit in ${limit} characters`);
}

/** At up to three bytes a character, well within what the daemon takes in one message and can read in time. */
export const PAYLOAD_LIMIT = 1_000_000;

export function shortened(payload: unknown): unknown {
  return JSON.parse(jsonWithin(payload, PAYLOAD_LIMIT));
}
