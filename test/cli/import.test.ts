import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Uploader } from '../../src/features/import/uploader.ts';
import type { Stored } from '../../src/protocol/core.ts';
import type { AgentEvent } from '../../src/protocol/events.ts';
import { result, runs, says, session, user } from '../agents/claude/entries.ts';
import { jsonl, START_MS } from '../agents/transcripts/support.ts';
import { EVENTUALLY, sandbox, sharedSandbox } from '../support/sandbox.ts';

const box = sharedSandbox({ models: false });
const work = [user('Pick a queue'), runs('m1', 'a', 'npm test'), result('a', 'ok'), says('m2', 'We will use SQS.')];
const capsulesOf = async (id: string) =>
  (await box.capsules()).filter((capsule: { agentSessionId: string }) => capsule.agentSessionId === id);

test('a session whose folder is gone is stored once, and what it gains later is added', async () => {
  const path = box.write('history/a.jsonl', `${session(work, { sessionId: 'gone' })}{"type":"us`);
  expect(await box.json('import', path)).toMatchObject({
    sessions: 1,
    turns: 1,
    toolCalls: 1,
    skipped: 1,
    tornLines: 1,
  });
  expect(await box.json('import', path)).toMatchObject({ sessions: 0, turns: 0, toolCalls: 0 });
  const later = user('Add retries', { uuid: 'later', timestamp: '2025-03-02T10:00:00Z' });
  appendFileSync(path, `\n${session([later], { sessionId: 'gone' })}`);
  expect(await box.json('import', path)).toMatchObject({ sessions: 0, turns: 1, toolCalls: 0 });
  expect(await capsulesOf('gone')).toMatchObject([
    { workspaceName: 'shop', userText: 'Pick a queue', sourcePointer: expect.stringMatching(/#turn=entry-0$/) },
    { userText: 'Add retries' },
  ]);
});

test('a fork imported after its original adds only its own turns, each time', async () => {
  const shared = [user('Pick a cache', { uuid: randomUUID() }), ...work.slice(1)];
  await box.json('import', box.write('original.jsonl', session(shared, { sessionId: 'original' })));
  const fork = box.write(
    'fork.jsonl',
    session([...shared, user('Try Redis', { uuid: randomUUID() })], { sessionId: 'fork' }),
  );
  expect(await box.json('import', fork)).toMatchObject({ turns: 1, toolCalls: 0 });
  expect(await box.json('import', fork)).toMatchObject({ turns: 0, toolCalls: 0 });
});

test("unlost's capsules keep their decision and rationale, and are found by their symbols", async () => {
  const capsule = {
    intent: 'Speed up checkout',
    decision: 'Cache prices in Redis',
    rationale: 'Postgres was saturated',
    symbols: ['priceCache'],
  };
  await box.json('import', box.write('capsules.jsonl', jsonl([{ ts_ms: START_MS, capsule }])));
  expect((await box.json('query', 'priceCache'))[0]).toMatchObject({
    agentKind: 'unlost',
    intent: expect.stringContaining(capsule.intent),
    decision: expect.stringContaining(capsule.decision),
    rationale: expect.stringContaining(capsule.rationale),
  });
});

test('an import ends with the decisions and errors that it found, and a query that works', async () => {
  const failing = 'Exit code 1\nTypeError: cart.total is not a function';
  const attempts = ['a', 'b'].flatMap((id) => [runs(`m${id}`, id, 'npm test'), result(id, failing, true)]);
  const entries = [
    user('Pick a queue for the monthly invoices'),
    ...attempts,
    says('m', 'I chose SQS instead of Kafka because it needs no servers.'),
  ];
  const { stdout } = await box.cli([
    'import',
    box.write('found.jsonl', session(entries, { sessionId: 'found', cwd: '/srv/billing' })),
  ]);
  expect(stdout).toMatch(/1 fact so far.*\n.*SQS/);
  expect(stdout).toMatch(/ 2 +TypeError: cart\.total is not a function/);
  const [, words = ''] = /Try: waymark query --all "(.+)"/.exec(stdout) ?? [];
  expect((await box.json('query', '--all', words))[0]).toMatchObject({ agentSessionId: 'found' });
});

test('--workspace files a session under the given project', async () => {
  await box.json('import', box.write('b.jsonl', session(work, { sessionId: 'moved' })), '--workspace', '.');
  expect(await capsulesOf('moved')).toMatchObject([{ workspaceName: 'project' }]);
});

test("with no path, the agents' own history is imported", async () => {
  box.write(join(box.root, 'user/.claude/projects/-shop/own.jsonl'), session(work, { sessionId: 'own' }));
  expect(await box.json('import')).toMatchObject({ sessions: 1, turns: 1, files: 1 });
});

test('a file that is no transcript is named, and fails the import only when it is alone', async () => {
  box.write('mixed/good.jsonl', session(work, { sessionId: 'mixed' }));
  const other = box.write('mixed/package.json', '{"name": "shop"}');
  const named = expect.stringContaining(`${other}: not a transcript`);
  expect(await box.cli(['import', 'mixed'])).toMatchObject({
    code: 0,
    stderr: named,
    stdout: expect.stringContaining('Stored 1 turn'),
  });
  expect(await box.cli(['import', other])).toMatchObject({ code: 1, stderr: named });
});

test('a missing path or workspace is refused by name', async () => {
  expect(await box.cli(['import', 'nowhere'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('nowhere does not exist'),
  });
  expect(await box.cli(['import', '.', '--workspace', 'nowhere'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('nowhere'),
  });
});

test('an import that was killed goes on to store every turn exactly once', async () => {
  const own = sandbox({ models: false });
  const turns = Array.from({ length: 60 }, (_, n) => [
    user(`Step ${n}`),
    runs(`m${n}`, `call-${n}`, 'cat log'),
    result(`call-${n}`, 'a line of the log\n'.repeat(2000)),
    says(`r${n}`, 'Done.'),
  ]);
  const path = own.write('long.jsonl', session(turns.flat()));
  const first = own.spawn(['import', path]);
  const exited = once(first, 'close');
  await expect.poll(() => own.filesHolding('Step 0').length, EVENTUALLY).toBeGreaterThan(0);
  first.kill('SIGKILL');
  await exited;
  await own.kill();
  await own.json('import', path);
  const prompts = (await own.capsules()).map((capsule: { userText: string }) => capsule.userText);
  expect(prompts).toEqual(turns.map((_, n) => `Step ${n}`));
});

test('only a few batches wait for a slow daemon, and its failure reaches the caller', async () => {
  const failures: ((error: Error) => void)[] = [];
  const uploader = new Uploader(() => new Promise<Stored>((_, reject) => failures.push(reject)));
  const event = { type: 'stop', assistantText: 'x'.repeat(200_000) } as AgentEvent;
  const adding = uploader.add(Array(50).fill(event));
  await new Promise(setImmediate);
  expect(failures).toHaveLength(3);
  for (const fail of failures) fail(new Error('The disk is full'));
  await expect(adding).rejects.toThrow('The disk is full');
});
