import { expect, test } from 'vitest';
import { plain } from '../../../../src/features/capsules/extract/sentences.ts';
import { rulesIn, saidIn } from '../../../../src/features/facts/rules/pick-up.ts';
import { code } from '../../../../src/features/guard/phrases.ts';
import { quote } from '../../../../src/text/note-text.ts';
import { turnAt } from '../turn-at.ts';

test.each([
  '1024**2',
  '2**10 + 3**4',
  '***1234',
  '****1234****',
  '**kwargs and *args',
  '**/*.ts and src/**',
  '*test*',
  '0 */5 * * *',
  '`**bold**`',
  '__init__',
  'handlers[name](event.id)',
  '"two  spaces"',
  '"a string of six whole words"',
  '“curly” and "straight"',
  '</div>',
  'List<User>',
  '<user>@host',
  '<api_key>',
  'the ✅ mark',
  'O’Brien™',
])('%s keeps its characters in a capsule, a rule and a note', (value) => {
  const { intent, decision } = turnAt(1, `Set the label to ${value} please`, `I set the label to ${value} there.`);
  const [rule = ''] = rulesIn(saidIn(`Always use ${value} as the label`));
  for (const text of [intent, decision, rule]) expect(quote(text, 200)).toContain(value);
});

test('emphasis goes, and what it holds stays', () => {
  expect(plain('✅ **Set `a**b` to 2**8**, *not* [this](src/a.ts)')).toBe('Set `a**b` to 2**8, not this');
});

test('a name at the start of a field keeps its case', () => {
  expect(turnAt(1, 'npm hangs on install').intent).toBe('npm hangs on install');
});

test('a frame is one that its text cannot close', () => {
  expect(code('echo `date`')).toBe('`` echo `date` ``');
  expect(quote('" ” » ⟧', 50)).toBe('"" " ” » ⟧ ""');
});

test.each(['*', '**a ', '"', " 'a", '“', '[a](', 'a said ', 'a:\n', '\n', '<a>\n'])(
  'a long run of %j is read',
  (unit) => {
    const text = unit.repeat(50_000);
    expect(turnAt(1, text, text).decidedBy).toBeUndefined();
  },
);
