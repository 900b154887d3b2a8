import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

/** An error whose message holds no text of a session, note or label, and so may be shown. */
export class BenchError extends Error {}

export function writeText(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

export function writeJson(path: string, value: unknown): void {
  writeText(path, `${JSON.stringify(value, null, 2)}\n`);
}

export function writeLines(path: string, rows: unknown[]): void {
  writeText(path, rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
}

/** Undefined for what is not JSON: the parser's own error would quote the text. */
export function parseJson<T>(text: string): T | undefined {
  try {
    return JSON.parse(text) as T;
  } catch {
    return undefined;
  }
}
