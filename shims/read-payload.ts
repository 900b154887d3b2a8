import { JsonTrimmer } from './json-trimmer.ts';
import { PAYLOAD_LIMIT, shallow, shortened } from './shorten.ts';

function parse(text: string): unknown {
  try {
    const payload: unknown = JSON.parse(text.trim());
    return text.length > PAYLOAD_LIMIT ? shortened(payload) : shallow(payload);
  } catch {
    // The parser's own message quotes the input, which must not reach the log.
    return undefined;
  }
}

/** The JSON on standard input, or as much of it as has come by the deadline. The input need not be closed. */
export function readPayload(deadlineMs: number): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const json = new JsonTrimmer();
    let size = 0;
    const finish = (): void => {
      clearTimeout(timer);
      process.stdin.off('end', finish).pause();
      const payload = parse(json.text());
      if (payload === undefined) reject(new Error(`the input (${size} characters) was not one whole JSON value`));
      else resolve(payload);
    };
    // Input that is already there is read first, even when a busy machine has held the process past its deadline.
    const timer = setTimeout(() => setImmediate(finish), deadlineMs - Date.now());
    process.stdin.setEncoding('utf8').on('error', reject).on('end', finish);
    process.stdin.on('data', (piece: string) => {
      size += piece.length;
      json.push(piece);
      if (json.isWhole) finish();
    });
  });
}
