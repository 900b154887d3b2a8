import { expect, test } from 'vitest';
import { day } from '../../../../src/base/text.ts';
import { documentCapsules } from '../../../../src/features/capsules/sources/document.ts';
import type { Capsule } from '../../../../src/protocol/capsule.ts';

const read = (text: string): Capsule[] => [...documentCapsules({ project: 'p', path: 'docs/a.md', text, tsMs: 5 })];

const RECORD = `---
tags: storage
---
# 7. Order storage

Date: 2025-03-04

## Status

Accepted

## Considered options

- Postgres
- DynamoDB: scales by itself

## Decision

We will use Postgres for orders because refunds
need transactions.

\`\`\`sh
# not a heading
\`\`\`
`;

test("a decision record's Decision section is a choice, with its reason, options and date", () => {
  const choice = read(RECORD).find(({ decidedBy }) => decidedBy);
  expect(choice).toMatchObject({
    intent: '7. Order storage › Decision',
    decision: 'We will use Postgres for orders.',
    rationale: 'refunds need transactions.',
    rejected: ['DynamoDB'],
    assistantText: expect.stringContaining('# not a heading'),
  });
  expect(day(choice?.tsMs ?? 0)).toBe('2025-03-04');
});

test.each(['Proposed', 'Superseded by 9'])('a record that is %j is no standing choice', (status) => {
  expect(read(RECORD.replace('Accepted', status)).filter(({ decidedBy }) => decidedBy)).toEqual([]);
});

test("a record's date and status are no capsules of their own", () => {
  expect(read(RECORD).map(({ intent }) => intent.split(' › ')[1])).toEqual(['Considered options', 'Decision']);
});

test('line ends and trailing spaces change nothing', () => {
  expect(read(RECORD.replaceAll('\n', ' \r\n'))).toEqual(read(RECORD));
});

test('a changelog gives one capsule a release, on its date', () => {
  const log =
    '# Changelog\n\n## [1.1.0] - 2025-02-01\n### Added\n- CSV export\n### Fixed\n- Rounding\n\n## 1.0.0\n- Start';
  const [latest, first, ...rest] = read(log);
  expect(latest).toMatchObject({ category: 'release', decision: 'CSV export; Rounding' });
  expect([day(latest?.tsMs ?? 0), first?.tsMs, rest]).toEqual(['2025-02-01', 5, []]);
});

test('underlined and repeated headings each get a capsule', () => {
  const capsules = read('Intro text\n\nUsage\n-----\nOne\n\n## Usage\nTwo');
  expect(capsules.map(({ intent, decision }) => [intent, decision])).toEqual([
    ['docs/a.md', 'Intro text'],
    ['Usage', 'One'],
    ['Usage', 'Two'],
  ]);
  expect(new Set(capsules.map(({ id }) => id)).size).toBe(3);
});

test('a long section loses no line', () => {
  const lines = Array.from({ length: 900 }, (_, at) => `Line ${at} of the guide.`);
  const parts = read(`# Guide\n${lines.join('\n')}`).map(({ assistantText }) => assistantText);
  expect(parts.length).toBeGreaterThan(1);
  expect(parts.join('\n').split('\n')).toEqual(lines);
});

test('a no-break space after the # still makes a heading', () => {
  expect(read('#\u00a0Storage\n\nOrders live in Postgres.')).toMatchObject([{ intent: 'Storage' }]);
});
