import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { encodeFrame, FrameReader, type Framing } from '../../src/client/rpc/frames.ts';

function read(framing: Framing, chunks: (string | Uint8Array)[], maxBytes?: number) {
  const reader = new FrameReader(framing, maxBytes);
  const frames = [...chunks.flatMap((chunk) => [...reader.push(Buffer.from(chunk))]), ...reader.end()];
  return frames.map((frame) => ('body' in frame ? frame.body.toString() : frame.fault));
}

const framed = (message: unknown) => encodeFrame(message, 'headers');

describe.each(['headers', 'lines'] as const)('with %s framing', (framing) => {
  it('gives back the same messages however the bytes are cut', () => {
    fc.assert(
      fc.property(fc.array(fc.string({ unit: 'binary' })), fc.integer({ min: 1, max: 40 }), (messages, size) => {
        const bytes = Buffer.from(messages.map((message) => encodeFrame(message, framing)).join(''));
        const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
          bytes.subarray(n * size, (n + 1) * size),
        );
        expect(read(framing, chunks).map((body) => JSON.parse(body))).toEqual(messages);
      }),
      { seed: 5 },
    );
  });

  it('finds the next message after any rubbish', () => {
    fc.assert(
      fc.property(fc.uint8Array({ maxLength: 20_000, size: 'max' }), (rubbish) => {
        expect(read(framing, [rubbish, '\n', encodeFrame('ok', framing)]).at(-1)).toBe('"ok"');
      }),
      { seed: 7, numRuns: 50 },
    );
  });

  it('refuses an oversized message before its end has come, and goes on after it', () => {
    const big = encodeFrame('x'.repeat(500), framing);
    expect([...new FrameReader(framing, 100).push(Buffer.from(big.slice(0, 150)))]).toMatchObject([
      { fault: 'oversized' },
    ]);
    expect(read(framing, [big.slice(0, 150), big.slice(150), encodeFrame(1, framing)], 100)).toEqual([
      'oversized',
      '1',
    ]);
  });
});

it.each([
  ['a negative length', 'Content-Length: -5\r\n\r\n{}'],
  ['no length', 'Content-Type: application/json\r\n\r\n{"a":1}'],
  ['a message without headers', '{"jsonrpc":"2.0"}\n'],
])('reports %s once and reads the message after it', (_, bad) => {
  expect(read('headers', [bad, framed(1)])).toEqual(['malformed', '1']);
});

it('takes other headers, any case and a byte-order mark', () => {
  expect(read('headers', ['\ufeffcontent-length: 1\r\nContent-Type: x\r\n\r\n1'])).toEqual(['1']);
});

it('reports input that ends inside a message', () => {
  expect(read('headers', [framed('whole').slice(0, -2)])).toEqual(['malformed']);
});

it('skips blank lines and takes a last line without its break', () => {
  expect(read('lines', ['\r\n  \n1\n2'])).toEqual(['1', '2']);
});
