import { symlinkSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findHistory, findTranscripts } from '../../../src/agents/transcripts/find.ts';
import { LineCutter } from '../../../src/agents/transcripts/lines.ts';
import { ImportState } from '../../../src/agents/transcripts/reading.ts';
import { says, session, user } from '../claude/entries.ts';
import { eventsIn, fileOf, folderOf, jsonl, only } from './support.ts';

const clean = session([user('Füge 日本語 hinzu'), says('m1', 'Done.')]);

test('a byte-order mark, CRLF, blank lines and a missing last newline change nothing', async () => {
  const path = fileOf(clean);
  const expected = await eventsIn(path);
  writeFileSync(path, `\uFEFF${clean.trim().replaceAll('\n', '\r\n\r\n')}`);
  expect(await eventsIn(path)).toEqual(expected);
});

test('torn, oversized and unknown entries are counted, and cost nothing else', async () => {
  const reading = new ImportState();
  const odd = `{"type":"use\n42\n{"type":"novelty"}\n"${'x'.repeat(33 * 2 ** 20)}"\n`;
  const events = await eventsIn(fileOf(`${clean.replace('\n', `\n${odd}`)}{"type":"assi`), reading);
  expect(only('turn', events)).toMatchObject([{ assistantText: 'Done.' }]);
  expect(reading.passedOver).toEqual({ tornLines: 2, unknownEntries: 2, oversizedLines: 1 });
});

test.each([
  ['', 'empty'],
  ['# Notes\n', 'not a transcript'],
  ['{\n  "name": "shop"\n}\n', 'not a transcript'],
  ['{\n  "sessionId": "s", "projectHash"', 'not valid JSON'],
  [Buffer.from(clean, 'utf16le'), 'not UTF-8'],
])('a file that is no transcript is refused by name, with the reason (%#)', async (content, reason) => {
  await expect(eventsIn(fileOf(content, 'odd.txt'))).rejects.toThrow(`odd.txt: ${reason}`);
});

test('lines come out the same wherever the bytes are cut', () => {
  const lines = fc.array(fc.string({ unit: 'grapheme' }).filter((line) => !/[\n\uFEFF]/.test(line)));
  const property = fc.property(lines, fc.integer({ min: 1, max: 9 }), (expected, size) => {
    const bytes = Buffer.from(expected.map((line) => `${line}\n`).join(''));
    const cutter = new LineCutter();
    const starts = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) => n * size);
    expect(starts.flatMap((start) => [...cutter.cut(bytes.subarray(start, start + size))])).toEqual(expected);
  });
  fc.assert(property, { seed: 1 });
});

const NAMES = `type message content id uuid timestamp cwd sessionId name input usage data payload role text call_id output
  tool_use_id toolCallId toolCalls status args result info parts state time tokens messages capsule intent ts_ms path`;
const WORDS = `user assistant gemini tool_use tool_result Bash Edit apply_patch user.message assistant.message message text
  tool.execution_start tool.execution_complete session.shutdown event_msg response_item user_message function_call tool
  function_call_output token_count success REDACTED 2025-03-01 -1 \0`;
const { entry: oddEntry } = fc.letrec((tie) => ({
  entry: fc.dictionary(fc.constantFrom(...NAMES.split(/\s+/)), tie('value'), { minKeys: 5, maxKeys: 12 }),
  value: fc.oneof(
    { maxDepth: 2 },
    { weight: 6, arbitrary: fc.constantFrom(...WORDS.split(/\s+/)) },
    { weight: 2, arbitrary: fc.jsonValue({ maxDepth: 1 }) },
    { weight: 2, arbitrary: tie('entry') },
    { weight: 1, arbitrary: fc.array(tie('entry'), { maxLength: 2 }) },
  ),
}));

test.each([
  ['claude', { type: 'user', sessionId: 's', message: { content: 'Hi' } }],
  ['copilot', { type: 'user.message', data: { content: 'Hi' } }],
  ['codex', { type: 'event_msg', payload: { type: 'user_message', message: 'Hi' } }],
  ['gemini', { sessionId: 's', projectHash: '', messages: [{ type: 'user', content: 'Hi' }] }],
  ['opencode', { info: { id: 's' }, messages: [{ info: { role: 'user' }, parts: [{ type: 'text', text: 'Hi' }] }] }],
  ['unlost', { ts_ms: 1, capsule: { intent: 'Hi' } }],
])('odd entries in a file of %s give only valid events, and lose no turn', async (agentKind, first) => {
  const path = fileOf('');
  const property = fc.asyncProperty(fc.array(oddEntry, { minLength: 10, maxLength: 20 }), async (entries) => {
    writeFileSync(path, jsonl([first, ...entries]));
    expect((await eventsIn(path))[0]).toMatchObject({ agentKind, type: 'prompt', text: 'Hi' });
  });
  await fc.assert(property, { seed: 2, numRuns: 15 });
});

test('a walk takes sessions before sub-agents, and passes over other files and folder links', () => {
  const folder = folderOf({ 'agent-1.jsonl': '', 'main.jsonl': '', 'notes.md': '', 'node_modules/a.json': '' });
  symlinkSync(folder, join(folder, 'loop'));
  const found = findTranscripts([folder, join(folder, 'main.jsonl')]);
  expect(found.map(({ path }) => relative(folder, path))).toEqual(['main.jsonl', 'agent-1.jsonl']);
});

test("each agent's history is found in the home folder, or where its variable points", () => {
  const usual = [
    '.claude/projects',
    '.copilot/session-state/s/events.jsonl',
    '.local/share/opencode/opencode.db',
    '.codex/sessions',
    '.gemini/tmp/shop/chats',
    '.local/share/unlost/workspaces/w/capsules.jsonl',
  ];
  const home = folderOf(Object.fromEntries(usual.map((path) => [path, ''])));
  const expected = usual.map((path) => join(home, path));
  expect(findHistory({ HOME: home })).toEqual(expected);
  const moved = {
    CLAUDE_CONFIG_DIR: join(home, '.claude'),
    COPILOT_HOME: join(home, '.copilot'),
    CODEX_HOME: join(home, '.codex'),
    GEMINI_CLI_HOME: home,
    XDG_DATA_HOME: join(home, '.local/share'),
  };
  expect(findHistory({ HOME: folderOf({}), ...moved })).toEqual(expected);
});
