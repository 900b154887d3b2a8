import fc from 'fast-check';
import { expect, it } from 'vitest';
import { blankTooDeep, isTooDeep, MAX_DEPTH } from '../../src/client/rpc/nesting.ts';
import { sandbox } from '../support/sandbox.ts';

const nested = (depth: number, open = '[', close = ']') => `${open.repeat(depth)}0${close.repeat(depth)}`;
const request = (id: number, x: string) => `{"jsonrpc":"2.0","method":"drain","params":{"x":${x}},"id":${id}}`;

it('leaves JSON within the limit as it is, whatever brackets and quotes its strings hold', () => {
  fc.assert(
    fc.property(fc.jsonValue({ maxDepth: 8 }), (value) => {
      const json = JSON.stringify([`\\"${'['.repeat(200)}\\`, value]);
      const bytes = Buffer.from(json);
      blankTooDeep(bytes);
      expect(bytes.toString()).toBe(json);
    }),
    { seed: 3 },
  );
});

it('never blanks params that would be accepted, even in a batch', () => {
  for (let depth = MAX_DEPTH - 2; depth < MAX_DEPTH + 8; depth++) {
    const json = `[${request(1, nested(depth))}]`;
    const bytes = Buffer.from(json);
    blankTooDeep(bytes);
    expect(bytes.toString() === json || isTooDeep(JSON.parse(bytes.toString())[0].params)).toBe(true);
  }
});

it('refuses megabytes of brackets within a small heap, and goes on', async () => {
  const lines = [
    request(1, nested(7e6)),
    `[${request(2, nested(2e6, '{"a":', '}'))},${request(3, '0')}]`,
    request(4, `[${'{},'.repeat(5e6)}0]`),
    '['.repeat(14e6),
    request(5, '0'),
  ];
  const { stdout, code } = await sandbox({ models: false }).cli(['daemon', '--framing', 'lines'], {
    input: lines.join('\n'),
    env: { NODE_OPTIONS: '--max-old-space-size=128' },
  });
  const replies = stdout
    .trim()
    .split('\n')
    .flatMap((line) => JSON.parse(line));
  expect(replies.map(({ id, error }) => `${id} ${error?.code ?? 'ok'}`).sort()).toEqual([
    '1 -32600',
    '2 -32600',
    '3 ok',
    '5 ok',
    'null -32600',
    'null -32700',
  ]);
  expect(code).toBe(0);
});
