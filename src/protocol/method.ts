import { isAbsolute } from 'node:path';
import { z } from 'zod';

/** One JSON-RPC method: its params are checked by the daemon, and its result type is shared by both ends. */
export interface Method<Params extends z.ZodType = z.ZodType, Result = unknown> {
  params: Params;
  /** Never set; it only carries the type. */
  result?: Result;
}

export function method<Params extends z.ZodType>(params: Params): { returns<Result>(): Method<Params, Result> } {
  return { returns: () => ({ params }) };
}

export type ResultOf<M extends Method> = M extends Method<z.ZodType, infer Result> ? Result : never;

/** What the daemon supplies for a table of methods. */
export type Handlers<Table extends Record<string, Method>> = {
  [Name in keyof Table]: (
    params: z.output<Table[Name]['params']>,
    cancelled: AbortSignal,
  ) => ResultOf<Table[Name]> | Promise<ResultOf<Table[Name]>>;
};

export type Ok = { ok: true };

export const absolutePath = z
  .string()
  .max(4096)
  .refine((path) => isAbsolute(path) && !path.includes('\0'), 'expected an absolute path');

/** Which workspaces a request is about: that of a folder, the one with an id, or all. */
export const scopeSchema = z.object({
  directory: absolutePath.optional(),
  workspaceId: z.string().optional(),
  all: z.boolean().optional(),
});
export type Scope = z.infer<typeof scopeSchema>;

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
};

function bound(side: string, limit: number | bigint, origin: string): string {
  const unit = { string: ' character', array: ' item' }[origin];
  return `expected ${side} ${limit}${unit ?? ''}${unit && limit !== 1 ? 's' : ''}`;
}

// The validator's own messages speak of types and operators. A message that a schema gives still wins.
z.config({
  customError(issue) {
    switch (issue.code) {
      case 'invalid_type':
        return `expected ${KINDS[issue.expected] ?? 'an object'}${issue.input === undefined ? ', got none' : ''}`;
      case 'too_small':
        return bound(issue.inclusive === false ? 'more than' : 'at least', issue.minimum, issue.origin);
      case 'too_big':
        return bound(issue.inclusive === false ? 'less than' : 'at most', issue.maximum, issue.origin);
      case 'invalid_value':
        return `expected ${new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(issue.values.map(String))}`;
      case 'invalid_format':
        return issue.format === 'url'
          ? 'expected an address such as https://example.com'
          : 'this is not in the expected form';
      case 'unrecognized_keys':
        return `there is nothing named ${issue.keys.join(' or ')}`;
      default:
        return 'this is not one of the values that it takes';
    }
  },
});

/** A failed validation in one line that names the fields. */
export function explain(error: z.ZodError): string {
  return error.issues
    .slice(0, 3)
    .map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message))
    .join('; ');
}
