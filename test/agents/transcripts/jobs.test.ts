import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claudeToolCall } from '../../../src/agents/claude/tools.ts';
import { copilotToolCall } from '../../../src/agents/copilot/tools.ts';
import { Jobs } from '../../../src/agents/transcripts/jobs.ts';
import { assistant, result, runs, session, user } from '../claude/entries.ts';
import { eventsIn, fileOf, folderOf, only } from './support.ts';

const callsIn = async (...entries: object[]): Promise<object[]> =>
  only('tool', await eventsIn(fileOf(session([user('Run the tests'), ...entries])))).map(({ call }) => call);
const uses = (id: string, name: string, input: object): object => assistant(id, { type: 'tool_use', id, name, input });
const started = [runs('m', 't1', 'npm test'), result('t1', 'Command running in background with ID: b7. Output is…')];
const notice = (file: string): object =>
  user(
    `<task-notification>\n<task-id>b7</task-id>\n<output-file>${file}</output-file>\n<summary>Background command "Tests" failed with exit code 1</summary>\n</task-notification>`,
  );

test("a background command's end has its command, exit code and saved output", async () => {
  const name = 'claude-501/shop/tasks/b7.output';
  expect(await callsIn(...started, notice(join(folderOf({ [name]: '1 failed\n' }), name)))).toMatchObject([
    { command: 'npm test', unfinished: true },
    { id: 't1:end', kind: 'shell', command: 'npm test', output: '1 failed', exitCode: 1 },
  ]);
});

test('an end that the agent asked for is not repeated by the notice', async () => {
  const asked = [
    uses('t2', 'TaskOutput', { task_id: 'b7' }),
    result('t2', '<exit_code>1</exit_code><output>\nbad\n</output>'),
  ];
  expect(await callsIn(...started, ...asked, notice('/gone'))).toMatchObject([
    { unfinished: true },
    { id: 't1:end', command: 'npm test', output: 'bad', exitCode: 1 },
  ]);
});

test('a run by name has the command of the first', async () => {
  const first = [runs('m', 't1', 'make'), result('t1', 'ok\n[rerun: b1]')];
  expect(
    await callsIn(...first, uses('t2', 'Bash', { rerun: 'b1' }), result('t2', 'Exit code 2\nno', true)),
  ).toMatchObject([
    { command: 'make', output: 'ok' },
    { id: 't2', command: 'make', exitCode: 2 },
  ]);
});

test("saved output is read from the end, and only from the client's own folder", () => {
  const results = 'projects/shop/s/tool-results';
  const folder = folderOf({ [`${results}/a.txt`]: `${'.'.repeat(900_000)}\n3 failed`, 'diary.txt': 'private' });
  symlinkSync(join(folder, 'diary.txt'), join(folder, results, 'link.txt'));
  const read = (name: string): ReturnType<typeof claudeToolCall> =>
    claudeToolCall({
      name: 'Bash',
      input: { command: 'make' },
      result: `<persisted-output>\nOutput too large. Full output saved to: ${join(folder, name)}\n\nPreview`,
    });
  expect(read(`${results}/a.txt`).output).toMatch(/^\.{1000,70000}\n3 failed$/);
  for (const name of ['diary.txt', `${results}/link.txt`, `${results}/gone.txt`])
    expect(read(name)).toMatchObject({ partial: true, output: expect.stringContaining('Preview') });
});

test("Copilot's slow command ends in a later read, with all that it printed", () => {
  const jobs = new Jobs();
  const call = (name: string, input: object, shown: string): unknown =>
    jobs.resolve(copilotToolCall({ name, input, result: shown }));
  const running = '<command with shellId: 4 is still running after 30 seconds. Use read_bash.>';
  expect(call('bash', { command: 'npm test' }, `one\n${running}`)).toMatchObject({ unfinished: true });
  expect(call('read_bash', { shellId: '4' }, `two\n${running}`)).toMatchObject({ kind: 'other' });
  expect(call('read_bash', { shellId: '4' }, 'three\n<shellId: 4 completed with exit code 1>')).toMatchObject({
    kind: 'shell',
    command: 'npm test',
    output: 'one\ntwo\nthree',
    exitCode: 1,
  });
});
