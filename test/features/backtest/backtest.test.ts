import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { BacktestReport } from '../../../src/features/guard/api.ts';
import { says, user } from '../../agents/claude/entries.ts';
import { jsonl } from '../../agents/transcripts/support.ts';
import { sandbox } from '../../support/sandbox.ts';

const DECISION =
  "Let's retry a payment five times at most instead of ten, because the bank locks the account at the sixth.";
const QUESTION = 'Why do we retry a payment only five times?';

test('a session hears what was settled before its prompt, and nothing from later', async () => {
  const box = sandbox();
  const write = (sessionId: string, turns: [day: number, prompt: string][]) => {
    const entries = turns.flatMap(([day, prompt]) =>
      [user(prompt), says(`${sessionId}${day}`, 'Done.')].map((entry, at) => ({
        ...entry,
        sessionId,
        cwd: box.project,
        uuid: `${sessionId}-${day}-${at}`,
        timestamp: new Date(Date.UTC(2026, 2, day, 9, at)).toISOString(),
      })),
    );
    box.write(join(box.root, 'past', `${sessionId}.jsonl`), jsonl(entries));
  };
  // The session that decides began first, and decided only after the early one had asked.
  write('deciding', [
    [1, 'Fix the typo in the footer'],
    [3, DECISION],
  ]);
  write('early', [[2, QUESTION]]);
  write('late', [[4, QUESTION]]);
  const temporary = join(box.root, 'temporary');
  mkdirSync(temporary);

  const { stdout } = await box.cli(['backtest', join(box.root, 'past'), '--json'], { env: { TMPDIR: temporary } });
  const { sessions, notes }: BacktestReport = JSON.parse(stdout);
  expect(sessions).toBe(3);
  const told = notes.filter(({ note }) => note.includes('bank locks'));
  expect(new Set(told.map(({ agentSessionId }) => agentSessionId))).toEqual(new Set(['late']));
  expect(readdirSync(temporary)).toEqual([]);
});
