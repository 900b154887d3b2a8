import { copyFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import sqlite from 'node-sqlite3-wasm';
import { expect, test } from 'vitest';
import { opencodeEvents } from '../../../src/agents/opencode/transcript.ts';
import { eventsIn, fileOf, folderOf, only, PROJECT, rewoundIn, START_MS, types } from '../transcripts/support.ts';

interface Message {
  info: { id: string; time: { created: number } };
  parts: object[];
}

const session = { id: 'ses_main', directory: PROJECT, time: { created: START_MS } };
const message = (n: number, role: string, parts: object[], more: object = {}): Message => ({
  info: { id: `msg_${n}`, time: { created: START_MS + n }, ...{ role, ...more } },
  parts,
});
const text = (words: string, more: object = {}): object => ({ type: 'text', text: words, ...more });
const tokens = { input: 100, output: 10, cache: { read: 50 } };
const state = {
  status: 'completed',
  input: { command: 'make' },
  output: 'no\n\n[waymark] Again.',
  metadata: { exit: 2 },
};
const messages = [
  message(1, 'user', [text('Fix it'), text('A brief', { synthetic: true })]),
  message(
    2,
    'assistant',
    [
      { type: 'tool', tool: 'bash', callID: 'a', state },
      { type: 'patch', files: ['gen.ts'] },
    ],
    { tokens },
  ),
  message(3, 'user', [{ type: 'compaction' }]),
  message(4, 'assistant', [text('Summary so far')], { summary: true }),
  message(5, 'assistant', [text('Fixed.'), { type: 'step-finish', tokens }], { tokens, cost: 0.5 }),
];
const expected = opencodeEvents(session, messages);

test("the SDK's messages give a turn without synthetic text, summaries or notes", () => {
  expect(types(expected)).toBe('prompt request tool session-start request stop turn');
  expect(only('tool', expected)[0]?.call).toMatchObject({ command: 'make', output: 'no', exitCode: 2 });
  expect(expected.at(-1)).toMatchObject({
    turnKey: 'msg_1',
    userText: 'Fix it',
    assistantText: 'Fixed.',
    touchedPaths: ['gen.ts'],
    usage: { tokensInput: 200, tokensCacheRead: 100, cost: 0.5 },
  });
});

test('a child session is a sub-agent of its parent', () => {
  const events = opencodeEvents({ ...session, id: 'ses_child', parentID: 'ses_main' }, messages);
  expect(types(events)).toBe('request tool request');
  expect(events[0]).toMatchObject({ agentSessionId: 'ses_main', agentId: 'ses_child' });
});

test('an export gives the same events, and its fork adds only what is new', async () => {
  const copies = messages.map(({ info, parts }) => ({ info: { ...info, id: `${info.id}_copy` }, parts }));
  const fork = { ...session, id: 'ses_fork', time: { created: START_MS + 50 } };
  const events = await eventsIn(
    folderOf({
      'a.json': JSON.stringify({ info: session, messages }, null, 2),
      'b.json': JSON.stringify({ info: fork, messages: [...copies, message(60, 'user', [text('Go on')])] }),
    }),
  );
  expect(events.slice(0, -2)).toEqual(expected);
  expect(events.at(-1)).toMatchObject({ agentSessionId: 'ses_fork', userText: 'Go on' });
});

test('the storage tree gives the same events', async () => {
  const files = messages.flatMap(({ info, parts }) => [
    [`storage/message/ses_main/${info.id}.json`, JSON.stringify(info)],
    ...parts.map((part, n) => [`storage/part/${info.id}/prt_${n}.json`, JSON.stringify(part)]),
  ]);
  const folder = folderOf({
    'storage/session/shop/ses_main.json': JSON.stringify(session),
    ...Object.fromEntries(files),
  });
  expect(await eventsIn(folder)).toEqual(expected);
});

test('a database in use gives the same events from its write-ahead log, and is left as it was', async () => {
  const [live, folder] = [join(folderOf({}), 'opencode.db'), folderOf({})];
  const database = new sqlite.Database(live);
  database.exec(`PRAGMA locking_mode = exclusive; PRAGMA journal_mode = wal;
    CREATE TABLE session (id, parent_id, directory, time_created);
    CREATE TABLE message (id, session_id, time_created, data);
    CREATE TABLE part (id, message_id, data)`);
  database.run('INSERT INTO session VALUES (?, NULL, ?, ?)', [session.id, PROJECT, START_MS]);
  for (const { info, parts } of messages) {
    database.run('INSERT INTO message VALUES (?, ?, ?, ?)', [
      info.id,
      session.id,
      info.time.created,
      JSON.stringify(info),
    ]);
    for (const [n, part] of parts.entries())
      database.run('INSERT INTO part VALUES (?, ?, ?)', [n, info.id, JSON.stringify(part)]);
  }
  for (const suffix of ['', '-wal']) copyFileSync(live + suffix, join(folder, `opencode.db${suffix}`));
  database.close();
  expect(await eventsIn(folder)).toEqual(expected);
  expect(readdirSync(folder)).toEqual(['opencode.db', 'opencode.db-wal']);
});

test("another program's database is refused by name", async () => {
  const path = fileOf('', 'other.db');
  const database = new sqlite.Database(path);
  database.exec('CREATE TABLE orders (id)');
  database.close();
  await expect(eventsIn(path)).rejects.toThrow(/other\.db.*lacks OpenCode's tables/);
});

test('what the user has undone is rewound', () => {
  const undone = { ...session, revert: { messageID: 'msg_6' } };
  expect(rewoundIn(opencodeEvents(undone, [...messages, message(6, 'user', [text('Use Redis')])]))).toEqual([
    'Use Redis',
  ]);
});

const at = (n: number) => ({ id: `msg_${n}`, time: { created: START_MS + n } });
const running = { status: 'completed', input: { command: 'make' }, metadata: { status: 'running', shellID: 'sh_1' } };
const flat = [
  { ...at(1), type: 'user', text: 'Fix it' },
  { ...at(2), type: 'synthetic', text: '[waymark] A brief' },
  { ...at(3), type: 'assistant', content: [{ type: 'tool', id: 'a', name: 'shell', state: running }], tokens },
  {
    ...at(4),
    type: 'synthetic',
    text: '<shell id="sh_1" state="completed" command="make">\nno\n\nExited with code 2\n</shell>',
    metadata: { source: 'shell', shellID: 'sh_1', exit: 2 },
  },
  { ...at(5), type: 'compaction', status: 'completed', summary: 'So far' },
  { ...at(6), type: 'assistant', content: [text('Fixed.')], snapshot: { files: ['gen.ts'] } },
  { ...at(7), type: 'idle' },
];

test("version 2's messages give the turn, a background command's end and a summary", () => {
  expect(opencodeEvents(session, flat)).toMatchObject([
    { type: 'prompt', text: 'Fix it' },
    { type: 'request', usage: { tokensInput: 100 } },
    { call: { command: 'make', unfinished: true } },
    { call: { id: 'a:end', command: 'make', output: 'no', exitCode: 2 } },
    { reason: 'compact', summary: 'So far' },
    { type: 'stop' },
    { userText: 'Fix it', assistantText: 'Fixed.', touchedPaths: ['gen.ts'] },
  ]);
});

test('in a database of both versions, each session is read once, from the one that went on with it', async () => {
  const path = fileOf('', 'opencode.db');
  const database = new sqlite.Database(path);
  database.exec(`CREATE TABLE session (id, directory, time_created); CREATE TABLE session_v2 (id, directory, time_created);
    CREATE TABLE message (id, session_id, time_created, data); CREATE TABLE part (id, message_id, data);
    CREATE TABLE session_message (id, session_id, type, seq, time_created, data)`);
  const put = (table: string, ...values: (string | number)[]) =>
    database.run(`INSERT INTO ${table} VALUES (${values.map(() => '?')})`, values);
  const held = { old: [[1], []], upgraded: [[2], [2, 3]], resumedInOld: [[4, 5], [4]], new: [[], [6]] };
  for (const [id, [first = [], second = []]] of Object.entries(held)) {
    if (first[0]) put('session', id, PROJECT, first[0]);
    if (second[0]) put('session_v2', id, PROJECT, second[0]);
    for (const n of first) {
      put('message', `msg_${n}`, id, n, JSON.stringify({ ...at(n), role: 'user' }));
      put('part', n, `msg_${n}`, JSON.stringify(text(`${id} ${n}`)));
    }
    for (const n of second)
      put('session_message', `msg_${n}`, id, 'user', n, n, JSON.stringify({ ...at(n), text: `${id} ${n}` }));
  }
  database.close();
  expect(
    only('turn', await eventsIn(path))
      .map(({ userText }) => userText)
      .join(),
  ).toBe('old 1,upgraded 2,upgraded 3,resumedInOld 4,resumedInOld 5,new 6');
});
