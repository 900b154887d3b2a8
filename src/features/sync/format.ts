import { z } from 'zod';
import { UserError } from '../../base/errors.ts';

/** The version of the shared format. Adding an optional field to a record does not change it. */
export const SHARED_FORMAT = 1;
/** Several times the largest record, which is a checkpoint of about 12,000 characters. */
export const BODY_LIMIT = 64_000;
export const TEXT_LIMIT = 16_000;
export const NAME_LIMIT = 200;

export const COLUMNS = ['format', 'op', 'key', 'member', 'author', 'body'] as const;
export type Row = Record<(typeof COLUMNS)[number], string>;

/**
 * `put`: the record, as JSON in `body`. `withdraw`: its author no longer holds it, though it may be put again.
 * `forget`: it is to be erased everywhere, for good. Of the rows for a key a `forget` wins, and otherwise the last.
 */
export type Op = 'put' | 'withdraw' | 'forget';
export type Log = 'capsule' | 'rule' | 'fix';

export function keyOf(log: Log, id: string): string {
  return `${log}:${id}`;
}

export function splitKey(key: string): [Log, string] {
  return key.split(':') as [Log, string];
}

export function requireFormat(format: unknown): void {
  if (!(Number(format) > SHARED_FORMAT)) return;
  throw new UserError(
    `The shared memory was written by a newer Waymark (format ${Number(format)}; this one reads ${SHARED_FORMAT}). Upgrade to sync again.`,
  );
}

export const rowSchema = z
  .object({
    format: z.literal(String(SHARED_FORMAT)),
    op: z.enum(['put', 'withdraw', 'forget']),
    key: z.string().regex(/^(?:capsule|rule|fix):[\w-]{1,64}$/),
    member: z.string().regex(/^\w{1,64}$/),
    author: z.string().max(NAME_LIMIT),
    body: z.string().max(BODY_LIMIT),
  })
  .refine(({ op, key }) => op !== 'forget' || key.startsWith('capsule:'));
export type ValidRow = z.infer<typeof rowSchema>;

/** The JSON in a row's body; undefined if it is anything else. */
export function parseBody(body: string): unknown {
  try {
    return body.length > BODY_LIMIT ? undefined : JSON.parse(body);
  } catch {
    return undefined;
  }
}
