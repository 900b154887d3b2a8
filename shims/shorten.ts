import { clip } from '../src/base/text.ts';

/** At up to three bytes a character, well within what the daemon takes in one message and can read in time. */
export const PAYLOAD_LIMIT = 1_000_000;
/** With less room than this a value no longer says anything, so some of its neighbours go instead. */
const LEAST_ROOM = 200;
/** Deeper than anything that is read of a payload, and far from what the daemon refuses or the stack holds. */
export const DEPTH_LIMIT = 16;

type Entry = [name: string, value: unknown];

const isNested = (value: unknown): value is object => typeof value === 'object' && value !== null;
const sizeOf = (value: unknown): number => JSON.stringify(value)?.length ?? 0;

function rebuilt(like: object, entries: Entry[]): unknown {
  return Array.isArray(like) ? entries.map(([, value]) => value) : Object.fromEntries(entries);
}

/** A value without what is nested too deeply in it. */
export function shallow(value: unknown, depth = DEPTH_LIMIT): unknown {
  if (!isNested(value)) return value;
  if (depth === 0) return '…';
  if (Array.isArray(value)) return value.map((item) => shallow(item, depth - 1));
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, shallow(item, depth - 1)]));
}

/** Small parts stay whole and large ones share the rest, so one huge result costs its neighbours nothing. */
function fit(value: unknown, size: number, room: number): unknown {
  if (size <= room) return value;
  if (typeof value === 'string') {
    // Escapes need not be spread evenly, so one cut may not be enough.
    const cut = clip(value, Math.max(LEAST_ROOM / 8, Math.floor((0.95 * value.length * room) / size)));
    return cut.length < value.length ? fit(cut, sizeOf(cut), room) : cut;
  }
  if (!isNested(value)) return value;
  const all: Entry[] = Object.entries(value);
  const atEachEnd = Math.ceil(room / LEAST_ROOM / 2);
  const entries = all
    .filter(([name], at) => (at < atEachEnd || at >= all.length - atEachEnd) && name.length < LEAST_ROOM)
    .map((entry) => ({ entry, size: sizeOf(entry[1]) }));
  let left = room - entries.reduce((sum, { entry }) => sum + sizeOf(entry[0]) + 2, 2);
  for (const [at, { entry, size }] of entries.toSorted((a, b) => a.size - b.size).entries()) {
    const share = Math.min(size, left / (entries.length - at));
    entry[1] = share < Math.min(size, LEAST_ROOM / 4) ? '…' : fit(entry[1], size, share);
    left -= share;
  }
  return rebuilt(
    value,
    entries.map(({ entry }) => entry),
  );
}

/** A payload that the daemon will take, made to fit by cutting the middle out of its longest texts and lists. */
export function shortened(payload: unknown): unknown {
  const value = shallow(payload);
  return fit(value, sizeOf(value), PAYLOAD_LIMIT);
}
