import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ownWords } from '../../src/text/own-words.ts';

const PASTES = {
  'a fenced block': '```ts\nconst hate = "this stupid thing";\n\nthrow hate;\n```',
  'a fence inside a longer fence': '````md\n```\nI hate this\n```\n````',
  'a Node stack trace':
    'TypeError: cart.total is not a function\n    at sum (/app/cart.js:4:9)\n    at /app/main.js:1:2',
  'a Python traceback':
    'Traceback (most recent call last):\n  File "app.py", line 3, in <module>\n    load()\nKeyError: \'terrible\'',
  'a Go test failure': '--- FAIL: TestSum (0.00s)\n    sum_test.go:12: this is wrong, wanted 3\nFAIL',
  'compiler errors': "src/a.ts(3,7): error TS2322: Type 'x' is wrong.\nmain.c:4:2: error: bad operand",
  'a log with prose in it':
    '2026-03-01 10:00:01 INFO started\nSomething went horribly wrong\n2026-03-01 10:00:02 ERROR giving up',
  'a coloured log': '\u001b[31mFAIL\u001b[0m cart.test.ts\n\u001b[31m✕\u001b[0m never works',
  'a shell session': '$ npm test\nthe suite is broken again\nnpm ERR! code 1',
  'a diff': 'diff --git a/a b/a\nindex 1..2\n--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@\n-never do this\n+always do this\n same',
  'a quotation': '> This is awful.\n> Never use tabs.',
  'unfenced code': 'function sum(cart) {\n  return cart.total;\n}',
  JSON: '{\n  "message": "you broke it",\n  "code": 7\n}',
};

describe('ownWords', () => {
  test.each(Object.entries(PASTES))('leaves out %s and keeps the words around it', (_, paste) => {
    const message = `Have a look.\n\n${paste}\n\nIt started on Monday.`;
    expect(ownWords(message)).toBe('Have a look.\n\nIt started on Monday.');
    expect(ownWords(`\ufeff${message.replaceAll('\n', '\r\n')}`)).toBe(ownWords(message));
    expect(ownWords(paste)).toBe('');
  });

  test.each([
    'We use `pnpm` here, never `npm install`.',
    'Rename the "Save draft" button (see src/form.tsx:12).',
    'Error handling is missing in parse(), add it',
    'import the CSV first; then let users export it',
    'Do these:\n- drop the cache\n    - and its tests\n1. then commit',
    'Use `git commit -m "fix: one two three four five"` for it',
    '[Image #1] the button is still hidden',
    'WHY IS IT STILL FAILING',
    '请不要使用 npm，我们用 pnpm。',
    '+1, go ahead',
  ])('keeps %j whole', (text) => {
    expect(ownWords(text)).toBe(text);
  });

  test.each([
    ['now I get TypeError: this is hopeless', 'now I get'],
    ['Sam wrote "this is the worst code I have seen" in the review', 'Sam wrote "…" in the review'],
    ['The bot says:\nThis code is terrible.\n\nIs it right?', 'The bot says:\n\nIs it right?'],
    ['run this ```\nrm -r build\n``` and tell me', 'run this\n\nand tell me'],
    ['see below\n```\nan unclosed fence', 'see below'],
    ['FAIL a.test.ts\nwhy did we break this too?\nFAIL b.test.ts', 'why did we break this too?'],
  ])('reads %j as %j', (text, own) => {
    expect(ownWords(text)).toBe(own);
  });

  test.each(['a', ' ', '`', '"', '“', '[', '(', 'a.', '\n', 'a\n', '```a', 'at a ', 'the error '])(
    'gets through a megabyte of %j',
    (unit) => {
      const text = `${unit.repeat(2 ** 20 / unit.length)}x`;
      expect(ownWords(text).length).toBeLessThanOrEqual(text.length);
    },
  );

  test('never lets a fenced block through, whatever it holds', () => {
    const code = fc.array(fc.string().filter((line) => !line.includes('```')));
    const property = fc.property(code, (lines) => ownWords(`Look\n\`\`\`\n${lines.join('\n')}\n\`\`\``) === 'Look');
    fc.assert(property, { seed: 1 });
  });
});
