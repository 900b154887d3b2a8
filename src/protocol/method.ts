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

/** A failed validation in one line that names the fields. */
export function explain(error: z.ZodError): string {
  return error.issues
    .slice(0, 3)
    .map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message))
    .join('; ');
}
