/** Deeper than any real payload, and far too shallow to overflow the stack. */
export const MAX_DEPTH = 64;
/** More than 16 MiB of real events have. Each takes many times its two bytes once parsed. */
export const MAX_CONTAINERS = 500_000;
/** A batch and a request stand around the params, and one level too many is left to be refused. */
const KEPT_DEPTH = MAX_DEPTH + 4;

const [QUOTE, BACKSLASH, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\[]{}');

/**
 * Blanks, in place, whatever JSON text lies too deep, so that the parser never builds it and the request can still be
 * refused under its own id. Returns how many arrays and objects are left.
 */
export function blankTooDeep(json: Buffer): number {
  let depth = 0;
  let containers = 0;
  let blankFrom = 0;
  for (let at = 0; at < json.length; at++) {
    const byte = json[at];
    if (byte === QUOTE) {
      for (at++; at < json.length && json[at] !== QUOTE; at++) if (json[at] === BACKSLASH) at++;
    } else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) {
      if (++depth <= KEPT_DEPTH) containers++;
      if (depth === KEPT_DEPTH) blankFrom = at + 1;
    } else if ((byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) && depth-- === KEPT_DEPTH) json.fill(' ', blankFrom, at);
  }
  if (depth >= KEPT_DEPTH) json.fill(' ', blankFrom);
  return containers;
}

export function isTooDeep(value: unknown, depth = 0): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth > MAX_DEPTH || Object.values(value).some((inner) => isTooDeep(inner, depth + 1));
}
