import { hash } from '../base/hash.ts';
import { clip } from '../base/text.ts';
import type { RecordedCall, ToolCall } from '../protocol/tool-call.ts';

/** Reads a redacted call whole, and keeps what the journal needs of it. */
export function digestCall({ paths, ...call }: ToolCall, _place: { directory: string; root: string }): RecordedCall {
  const output = call.output ?? '';
  return {
    ...call,
    kind: call.kind ?? 'other',
    failed: call.isError === true || Boolean(call.exitCode),
    editedPaths: call.kind === 'edit' ? (paths ?? (call.path ? [call.path] : [])) : [],
    output: clip(output, 1000),
    outputChars: output.length,
    outputHash: hash(output),
  };
}
