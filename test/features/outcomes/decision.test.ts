import { expect, test } from 'vitest';
import { readDecision } from '../../../src/features/outcomes/decision.ts';

test.each([
  ['Add a retry to the uploader', 'implement'],
  ['Could you please rename Cart to Basket?', 'modify'],
  ['Why is the build so slow?', 'investigate'],
  ['The login page is broken', 'investigate'],
  ['How do I add a route?', 'question'],
  ['Explain the cache\n```\ndelete everything\n```', 'question'],
])('%j is a request to %s', (text, intent) => {
  expect(readDecision(text, 0).intent).toBe(intent);
});

test('risk rises with each reason, and a question carries none', () => {
  expect(readDecision('Rename `total` in src/cart.ts', 0)).toMatchObject({ risk: 'low', riskReasons: [] });
  expect(readDecision('Drop the `users` table in the production database', 0)).toMatchObject({
    risk: 'high',
    riskReasons: ['deletes or overwrites', 'reaches production', 'changes stored data'],
  });
  expect(readDecision('How does the production database get deleted?', 0).risk).toBe('low');
});

test('a terse request is told from one that names its place and its result', () => {
  expect(readDecision('fix the bug', 0).unsaid).toEqual([
    'where in the code',
    'how to tell that it is done',
    'the error, or how to reproduce it',
  ]);
  expect(readDecision('Change src/cart.ts so that totals are rounded', 0).unsaid).toEqual([]);
});
