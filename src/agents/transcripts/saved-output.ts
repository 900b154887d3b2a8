import { closeSync, constants, fstatSync, openSync, readSync, realpathSync } from 'node:fs';
import type { ToolCall } from '../../protocol/tool-call.ts';

/** A check's verdict is at the end of its output, and this much is read and redacted within a hook's time. */
export const KEPT_OUTPUT = 64 * 1024;

/** The last bytes of a file. Undefined if it cannot be read. */
export function fileEnd(path: string, limit: number): string | undefined {
  let fd: number | undefined;
  try {
    fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const { size } = fstatSync(fd);
    const bytes = Buffer.allocUnsafe(Math.min(size, limit));
    return bytes.toString('utf8', 0, readSync(fd, bytes, { position: size - bytes.length }));
  } catch {
    return undefined;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

/** Any output can name a path, so a file is read only if it really lies where its client keeps such files. */
export function clientFile(path: string | undefined, usualPlace: RegExp): string | undefined {
  try {
    const real = realpathSync(path ?? '\0');
    return usualPlace.test(real.replaceAll('\\', '/')) ? fileEnd(real, KEPT_OUTPUT) : undefined;
  } catch {
    return undefined;
  }
}

/** The end of an output that the client saved to a file, or else the preview that it showed. */
export function savedOutput(
  path: string | undefined,
  usualPlace: RegExp,
  preview: string,
): Pick<ToolCall, 'output' | 'partial'> {
  const output = clientFile(path, usualPlace)?.trimEnd();
  return output === undefined ? { output: preview, partial: true } : { output };
}
