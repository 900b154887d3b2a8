import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ImportState } from '../../../src/agents/transcripts/reading.ts';
import { eventsIn, fileOf, folderOf, jsonl, only, types } from '../transcripts/support.ts';

const row = (role: string, ...content: object[]): object => ({ role, message: { content } });
const text = (words: string): object => ({ type: 'text', text: words });
const uses = (name: string, input: object): object => ({ type: 'tool_use', name, input });
const asks = (words: string): object =>
  row(
    'user',
    text(`<timestamp>Monday, Mar 3, 2025, 5:00 PM (UTC+5:30)</timestamp>\n<user_query>\n${words}\n</user_query>`),
  );
const rows = [
  row('user', text('<mcp_server_catalog>\nNever mind these.\n</mcp_server_catalog>')),
  asks('Explain the </user_query> tag'),
  row('assistant', text('Looking.'), uses('StrReplace', { path: 'a.ts', old_string: 'x', new_string: 'y' })),
  row('assistant', uses('Shell', { command: 'npm test' })),
  row('assistant', text('It closes.\n\n[REDACTED]')),
  { type: 'turn_ended', status: 'success' },
];

test("a turn has the user's own words, the time of its prompt, and calls whose results stay unknown", async () => {
  const events = await eventsIn(fileOf(jsonl([...rows.slice(1), rows[0]]), 'c1.jsonl'));
  expect(types(events)).toBe('prompt tool tool stop turn');
  expect(only('tool', events).map(({ call }) => call)).toMatchObject([
    { kind: 'edit', path: 'a.ts', newText: 'y' },
    { kind: 'shell', command: 'npm test', unfinished: true },
  ]);
  expect(events.at(-1)).toMatchObject({
    agentKind: 'cursor',
    agentSessionId: 'c1',
    tsMs: Date.parse('2025-03-03T11:30:00Z'),
    userText: 'Explain the </user_query> tag',
    assistantText: 'Looking.\n\nIt closes.',
  });
});

test('a row without a time does not move the prompt after it', async () => {
  const [prompt] = only('prompt', await eventsIn(fileOf(jsonl(rows))));
  expect(prompt?.tsMs).toBe(Date.parse('2025-03-03T11:30:00Z'));
});

test("the project is found from its folder's dashed name, and a sub-agent makes no turn", async () => {
  const project = join(folderOf({}), 'my-shop', 'web.app');
  mkdirSync(project, { recursive: true });
  const folder = `${project.slice(1).replace(/[^a-z\d]+/gi, '-')}/agent-transcripts/c1`;
  const events = await eventsIn(
    folderOf({ [`${folder}/c1.jsonl`]: jsonl(rows), [`${folder}/subagents/s1.jsonl`]: jsonl(rows) }),
  );
  expect(only('turn', events)).toMatchObject([{ directory: project }]);
  expect(events.at(-1)).toMatchObject({ type: 'tool', directory: project, agentSessionId: 'c1', agentId: 's1' });
});

test('unknown rows are counted by their kind, if that is a plain name', async () => {
  const reading = new ImportState();
  await eventsIn(fileOf(jsonl([...rows, { type: 'banner' }, { type: 'banner' }, { type: 'my own words' }])), reading);
  expect(Object.fromEntries(reading.unknownKinds)).toEqual({ 'cursor: banner': 2, 'cursor: other': 1 });
});
