/** A failure whose message is written for the user: what went wrong and what to do next. */
export class UserError extends Error {}

/** The request itself was wrong: -32602 over JSON-RPC, exit 2 at the command line. */
export class UsageError extends UserError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The system's code for a failure, such as ENOENT. */
export function codeOf(error: unknown): unknown {
  return error instanceof Error && 'code' in error ? error.code : undefined;
}
