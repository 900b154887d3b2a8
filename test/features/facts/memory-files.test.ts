import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { ToolCall } from '../../../src/protocol/tool-call.ts';
import { sharedSandbox } from '../../support/sandbox.ts';
import { edit } from '../guard/play.ts';

const box = sharedSandbox();
const NOTES = '/home/someone/.claude/projects/-shop/memory/MEMORY.md';
const LOCK = 'Never run the migrations while the worker is up: it holds a lock on `orders`, and they hang forever.';
const ZONES = 'Always store timestamps in UTC, because the billing job silently skips rows with an offset.';

const write = (path: string, newText: string): ToolCall => ({ name: 'Write', path, newText });

function project(name: string) {
  const directory = box.repository(name);
  let turns = 0;
  return {
    directory,
    async turn(...calls: ToolCall[]) {
      const session = { ...box.session(`${name} ${turns++}`), directory };
      for (const call of calls) await box.request('recordTool', { ...session, call });
      await box.request('recordTurn', { ...session, userText: 'Note it', assistantText: 'Noted.' });
      await box.drain();
    },
    facts: async () => (await box.request('facts', { directory })).map(({ text }) => text).sort(),
    brief: async () => (await box.cli(['brief'], { cwd: directory })).stdout,
  };
}

test.each([
  ['an edit', edit(NOTES, `- ${LOCK}\n`, '')],
  ['a rewrite', write(NOTES, `- ${ZONES}\n`)],
])('a memory that %s takes out is no fact, in the same turn or a later one', async (name, revision) => {
  const first = write(NOTES, `- ${ZONES}\n- ${LOCK}\n`);
  const [later, same] = [project(`${name} later`), project(`${name} at once`)];
  await later.turn(first);
  expect(await later.facts()).toEqual([ZONES, LOCK]);
  await later.turn(revision);
  await same.turn(first, revision);
  expect([await later.facts(), await same.facts()]).toEqual([[ZONES], [ZONES]]);
});

test('a line that has left its instruction file is not current', async () => {
  const { directory, turn, facts } = project('instructions');
  const path = join(directory, 'CLAUDE.md');
  box.write(path, `\ufeff- ${ZONES}\r\n- ${LOCK}\r\n`);
  await turn(write(path, `- ${ZONES}\n- ${LOCK}\n`));
  expect(await facts()).toEqual([ZONES, LOCK]);
  box.write(path, `- ${ZONES}\n- ${LOCK.replace('orders', 'invoices')}\n`);
  expect(await facts()).toEqual([ZONES]);
});

test("a folder's instructions name their folder, and stay out of the brief", async () => {
  const { directory, turn, facts, brief } = project('nested');
  await turn(write(join(directory, 'billing/AGENTS.md'), ZONES), write(NOTES, LOCK));
  expect(await facts()).toEqual([`In billing/ — ${ZONES}`, LOCK]);
  expect(await brief()).toContain('migrations');
  expect(await brief()).not.toContain('UTC');
});

test('a memory on one matter is told with its reason, and a bullet with its heading', async () => {
  const { turn, facts } = project('parts');
  const point = 'Never squash the commits of a release branch.';
  const why = 'Why: the changelog tool reads each of them.';
  const file = `---\ndescription: Keep release commits apart\n---\n\n${point}\n\n${why}\n`;
  await turn(write(NOTES.replace('MEMORY', 'feedback_releases'), file), write(NOTES, `## Staging\n- ${LOCK}\n`));
  expect(await facts()).toEqual(expect.arrayContaining([`${point} ${why}`, `Staging — ${LOCK}`]));
});

test('a line in Chinese is current while its instruction file holds it', async () => {
  const { directory, turn, facts } = project('chinese');
  const [path, line] = [join(directory, 'CLAUDE.md'), '金額一律用整數的分來儲存，不要用浮點數，因為對帳時會出現誤差。'];
  box.write(path, `- ${ZONES}\n- ${line}\n`);
  await turn(write(path, `- ${line}\n`));
  expect(await facts()).toEqual([line]);
  box.write(path, `- ${ZONES}\n`);
  expect(await facts()).toEqual([]);
});
