import fc from 'fast-check';
import { expect, test } from 'vitest';
import { JsonTrimmer } from '../../shims/json-trimmer.ts';

function trimmed(text: string, pieceSize = 65_536) {
  const json = new JsonTrimmer();
  for (let at = 0; at < text.length; at += pieceSize) json.push(text.slice(at, at + pieceSize));
  return json;
}

test('ordinary JSON comes out as it went in, however it is split', () => {
  fc.assert(
    fc.property(fc.jsonValue({ maxDepth: 6 }), fc.integer({ min: 1, max: 9 }), (value, pieceSize) => {
      const text = JSON.stringify({ value }, null, 1);
      const json = trimmed(text, pieceSize);
      expect([json.text(), json.isWhole]).toEqual([text, true]);
    }),
    { seed: 1 },
  );
});

test.each(['\\', '"', '\u0001', '\\"\n\u0002x'])('a long text of %j is cut between its escapes', (unit) => {
  for (let shift = 0; shift < 6; shift++) {
    const pad = 'a'.repeat(shift);
    const text = JSON.stringify({ output: `${pad}${unit.repeat(1_100_000 / unit.length)}${pad}`, id: 7 });
    const kept = trimmed(text).text();
    expect(kept.length).toBeLessThan(1_000_100);
    expect(JSON.parse(kept).id).toBe(7);
  }
});

test('the fields after a huge list, and after deep nesting, are kept', () => {
  const rows = `[${'{"a":[]},'.repeat(1_000_000)}0]`;
  const deep = `${'["]",'.repeat(100_000)}0${']'.repeat(100_000)}`;
  const kept = trimmed(`{"calls":[{"rows":${rows},"id":1},{"deep":${deep},"id":2}],"session":"s"}`).text();
  expect(kept.length).toBeLessThan(1_000_000);
  expect(JSON.parse(kept)).toMatchObject({ calls: [{ id: 1 }, { id: 2 }], session: 's' });
});

test('a huge result that is still arriving is closed where it broke off, and a small one is not', () => {
  const start = '{"session":"s","calls":[{"output":"first';
  expect(JSON.parse(trimmed(start + 'x'.repeat(3e6)).text()).calls[0].output).toMatch(/^firstx/);
  expect(() => JSON.parse(trimmed(start).text())).toThrow();
});
