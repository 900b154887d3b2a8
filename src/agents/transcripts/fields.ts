/** Readers for JSON that other programs wrote. Each gives an empty value for the wrong type, and none throws. */

export type Fields = Readonly<Record<string, unknown>>;

const NO_FIELDS: Fields = Object.freeze({});
/** The start of the year 10000, past which the daemon refuses a time. */
const LATEST_MS = 253_402_300_800_000;
/** Far past any real id or model name, and within what the daemon accepts. */
const ID_LIMIT = 256;

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function fields(value: unknown): Fields {
  return isFields(value) ? value : NO_FIELDS;
}

export function objects(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter(isFields) : [];
}

export function strings(value: unknown): string[] {
  return Array.isArray(value) ? value.filter((item) => typeof item === 'string') : [];
}

export function text(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

export function amount(value: unknown): number | undefined {
  return typeof value === 'number' && Number.isFinite(value) && value >= 0 ? value : undefined;
}

export function integer(value: unknown): number | undefined {
  return Number.isSafeInteger(value) ? Number(value) : undefined;
}

/** An id or a short name. Tools that scrub transcripts replace ids with REDACTED, which then identifies nothing. */
export function identifier(value: unknown): string | undefined {
  const id = text(value);
  return id && id.length <= ID_LIMIT && !id.includes('REDACTED') ? id : undefined;
}

/** Epoch milliseconds, from those or from an ISO date. */
export function time(value: unknown): number | undefined {
  const tsMs = amount(typeof value === 'string' ? Date.parse(value) : value);
  return tsMs !== undefined && tsMs < LATEST_MS ? tsMs : undefined;
}

/** The text of a message's content: a string, or a list of blocks of which some hold text. */
export function prose(content: unknown): string {
  if (typeof content === 'string') return content;
  return objects(content)
    .flatMap((block) => (block.thought === true ? [] : (text(block.text) ?? [])))
    .join('\n');
}

/** Undefined when the text is not JSON. */
export function parseJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}
