import { PAYLOAD_LIMIT, shallow, shortened } from './shorten.ts';

/** No client sends this much, and parsing more would take longer than a hook may. */
const INPUT_LIMIT = 64 * 1024 * 1024;
/** Up to this size the input is parsed whenever it may be whole, so one that is never closed costs no wait. */
const EAGER_LIMIT = 256 * 1024;

function parse(chunks: Buffer[]): unknown {
  const text = Buffer.concat(chunks).toString().trim();
  try {
    const payload: unknown = JSON.parse(text);
    return text.length > PAYLOAD_LIMIT ? shortened(payload) : shallow(payload);
  } catch {
    // The parser's own message quotes the input, which must not reach the log.
    return undefined;
  }
}

/** The JSON on standard input, or as much of it as has come by the deadline. */
export function readPayload(deadlineMs: number): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const settle = (payload: unknown): void => {
      clearTimeout(timer);
      process.stdin.off('end', finish).pause();
      if (payload === undefined) reject(new Error(`the input (${size} bytes) was not one whole JSON value`));
      else resolve(payload);
    };
    const finish = (): void => settle(parse(chunks));
    // Input that is already there is read first, even when a busy machine has held the process past its deadline.
    const timer = setTimeout(() => setImmediate(finish), deadlineMs - Date.now());
    process.stdin.on('error', reject).on('end', finish);
    process.stdin.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      if (size > INPUT_LIMIT) {
        reject(new Error(`the input was over ${INPUT_LIMIT} bytes`));
        process.stdin.pause();
      }
      const payload = size <= EAGER_LIMIT ? parse(chunks) : undefined;
      if (payload !== undefined) settle(payload);
    });
  });
}
