import { Readable } from 'node:stream';
import { type Frame, FrameReader } from '../client/rpc/frames.ts';
import { blankTooDeep, MAX_CONTAINERS } from '../client/rpc/nesting.ts';

/** Far more than any tool takes, and less than the 10 MiB at which the MCP library hangs up. */
const MAX_LINE_BYTES = 4 << 20;
/** As much as a command hook reads. A larger result is left for the transcript to tell. */
const MAX_HOOK_BYTES = 64 << 20;
const INVALID_REQUEST = -32600;

function faultIn(frame: Frame): string | undefined {
  if ('fault' in frame) return frame.reason;
  const isTooMany = blankTooDeep(frame.body) > MAX_CONTAINERS;
  return isTooMany ? `a message may have at most ${MAX_CONTAINERS} arrays and objects` : undefined;
}

/**
 * The input's lines without what is nested too deeply, and without those that `takeHook` takes. One that is too large
 * to parse is refused on `output`.
 */
export function checkedInput(
  input: Readable,
  output: NodeJS.WritableStream,
  takeHook: (line: Buffer) => boolean,
): Readable {
  const reader = new FrameReader('lines', MAX_HOOK_BYTES);
  const refuse = (message: string): unknown =>
    output.write(`${JSON.stringify({ jsonrpc: '2.0', error: { code: INVALID_REQUEST, message } })}\n`);
  async function* lines(): AsyncGenerator<string> {
    for await (const chunk of input) {
      for (const frame of reader.push(chunk)) {
        const fault = faultIn(frame);
        if (fault) refuse(fault);
        if (fault || !('body' in frame) || takeHook(frame.body)) continue;
        if (frame.body.length > MAX_LINE_BYTES) refuse(`a message may have at most ${MAX_LINE_BYTES >> 20} MiB`);
        else yield `${frame.body}\n`;
      }
    }
  }
  return Readable.from(lines(), { objectMode: false });
}
