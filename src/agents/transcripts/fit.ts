import { clip } from '../../base/text.ts';
import type { ToolCall } from '../../protocol/tool-call.ts';
import type { FiledAt } from './place.ts';

/** Two such texts fit in one request to the daemon even if every character needs escaping. */
export const TEXT_LIMIT = 1_000_000;
/** With a full-length output, a call then still fits in one request. */
const ARGUMENT_LIMIT = TEXT_LIMIT / 4;

/** A call with its paths as seen from the session's place, and no larger than the daemon accepts. */
export function fitted(call: ToolCall, { rebase }: FiledAt): ToolCall {
  const { path, paths, command, oldText, newText, output } = call;
  return {
    ...call,
    path: path && rebase(path),
    paths: paths?.map(rebase),
    command: command && clip(command, ARGUMENT_LIMIT),
    oldText: oldText && clip(oldText, ARGUMENT_LIMIT),
    newText: newText && clip(newText, ARGUMENT_LIMIT),
    output: output && clip(output, TEXT_LIMIT),
  };
}
