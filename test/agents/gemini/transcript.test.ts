import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventsIn, fileOf, folderOf, jsonl, only, PROJECT, rewoundIn, types } from '../transcripts/support.ts';

const header = { sessionId: 's', projectHash: createHash('sha256').update(PROJECT).digest('hex') };
const at = (second: number): object => ({ id: `m${second}`, timestamp: `2025-03-01T10:00:0${second}Z` });
const prompt = { ...at(1), type: 'user', content: [{ text: '<hook_context>Brief</hook_context>\n\nFix it' }] };
const reply = {
  ...at(2),
  type: 'gemini',
  content: 'Testing.',
  tokens: { input: 900, cached: 400, output: 9, thoughts: 3 },
};
const call = { id: 'a', name: 'run_shell_command', args: { command: 'npm test' } };
const result = [{ functionResponse: { response: { output: `Output: at ${PROJECT}/src/cart.ts:4\nExit Code: 1` } } }];
const ran = { ...reply, toolCalls: [{ ...call, status: 'success', result }] };
const final = { ...at(4), type: 'gemini', content: 'It fails.' };

test.each([
  ['a document', JSON.stringify({ ...header, messages: [prompt, ran, final] }, null, 2)],
  ['a document on one line', JSON.stringify({ ...header, messages: [prompt, ran, final] })],
  [
    'lines that repeat a message as it changes',
    jsonl([
      header,
      prompt,
      reply,
      { $set: { lastUpdated: 'now' } },
      { ...reply, toolCalls: [{ ...call, status: 'scheduled' }] },
      ran,
      ran,
      { ...at(3), type: 'user', content: result },
      final,
    ]),
  ],
])('a session is read from %s, and its project found by its hash', async (_, content) => {
  const events = await eventsIn(fileOf(content));
  expect(types(events)).toBe('prompt request tool stop turn');
  expect(only('tool', events)[0]?.call).toMatchObject({ command: 'npm test', exitCode: 1 });
  expect(events.at(-1)).toMatchObject({
    directory: PROJECT,
    userText: 'Fix it',
    assistantText: 'Testing.\n\nIt fails.',
    usage: { tokensInput: 500, tokensCacheRead: 400, tokensOutput: 9, tokensReasoning: 3 },
  });
});

test('the project is taken from the marker file beside the chats', async () => {
  const folder = folderOf({ '.project_root': '/srv/app\n', 'chats/session.jsonl': jsonl([header, prompt]) });
  expect((await eventsIn(join(folder, 'chats')))[0]?.directory).toBe('/srv/app');
});

test("a moved project is found from an edit's result", async () => {
  const edit = { name: 'replace', args: { file_path: 'src/a.ts' }, resultDisplay: { filePath: '/srv/moved/src/a.ts' } };
  const events = await eventsIn(fileOf(jsonl([header, prompt, { ...reply, toolCalls: [edit] }])));
  expect(events[0]?.directory).toBe('/srv/moved');
});

test('a rewind undoes the message that it names and all after it', async () => {
  const asks = (second: number, content: string): object => ({ ...at(second), type: 'user', content });
  const rows = [header, prompt, final, asks(5, 'Use Redis'), asks(6, 'Go on'), { $rewindTo: 'm5' }, asks(7, 'Use SQS')];
  expect(rewoundIn(await eventsIn(fileOf(jsonl(rows))))).toEqual(['Use Redis', 'Go on']);
});
