import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test } from 'vitest';
import { parseExclude } from '../../src/session/gate/limits.ts';
import { sharedSandbox } from '../support/sandbox.ts';

const box = sharedSandbox({ models: false });

afterEach(async () => {
  box.configure({});
  await box.request('resume', { all: true });
});

/** A Claude Code session, which writes its transcript and runs its hooks. */
function claude(cwd: string) {
  const id = randomUUID();
  const file = box.write(join(box.root, `${id}.jsonl`), '');
  const session = {
    cwd,
    file,
    row(type: string, content: unknown, more = {}) {
      const entry = { type, uuid: randomUUID(), sessionId: id, cwd: session.cwd, timestamp: new Date().toISOString() };
      appendFileSync(file, `${JSON.stringify({ ...entry, message: { role: type, content }, ...more })}\n`);
    },
    async hook(event: string, details: object) {
      const payload = { session_id: id, cwd: session.cwd, transcript_path: file, ...details };
      return (await box.request('hook', { id: randomUUID(), agent: 'claude', event, tsMs: Date.now(), payload }))
        .replies;
    },
    async prompt(prompt: string) {
      const promptId = randomUUID();
      session.row('user', prompt, { promptId });
      await session.hook('UserPromptSubmit', { prompt, prompt_id: promptId });
    },
    async call(name: string, input: object) {
      const callId = randomUUID();
      session.row('assistant', [{ type: 'tool_use', id: callId, name, input }]);
      session.row('user', [{ type: 'tool_result', tool_use_id: callId, content: 'ok' }]);
      const call = { tool_name: name, tool_use_id: callId, tool_input: input, tool_response: 'ok' };
      await session.hook('PostToolBatch', { tool_calls: [call] });
    },
    say: (text: string) => session.row('assistant', [{ type: 'text', text }]),
    async stop(reply: string) {
      session.say(reply);
      await session.hook('Stop', { last_assistant_message: reply });
    },
    async turn(prompt: string, reply = 'Done.') {
      await session.prompt(prompt);
      await session.stop(reply);
    },
  };
  return session;
}

/** Those of the words that are anywhere in the data home. */
async function stored(...words: string[]) {
  await box.drain();
  return words.filter((word) => box.filesHolding(word).length > 0);
}

describe('exclude', () => {
  test('covers a worktree, also once it is removed and its transcript is filed elsewhere', async () => {
    const project = box.repository('client');
    const worktree = join(box.root, 'client-fix');
    box.git(['worktree', 'add', '-q', worktree], project);
    box.configure({ exclude: [project] });
    const session = claude(worktree);
    await session.turn('Plan the WALRUS merger');
    box.git(['worktree', 'remove', worktree], project);
    await box.stop();
    expect(await box.json('import', session.file, '--workspace', box.project)).toMatchObject({ turns: 0 });
    expect(await stored('WALRUS')).toEqual([]);
  });

  test('covers calls that reach in from another folder, and work done there in the middle of a session', async () => {
    const secret = box.repository('top secret');
    box.configure({ exclude: [secret] });
    const session = claude(box.project);
    await session.prompt('Tidy the HERON module');
    await session.call('Write', { file_path: join(secret, 'new/a.ts'), content: 'OTTER' });
    await session.call('Bash', { command: 'cat "../top secret/BADGER.txt"' });
    await session.call('Bash', { command: 'cd .. && cd "top secret" && echo LYNX' });
    await session.call('Bash', { command: 'cat src/PUFFIN.ts' });
    await session.call('Bash', { command: 'echo LYNX', workdir: secret });
    session.cwd = secret;
    session.say('The plan here is MARTEN.');
    await session.call('Bash', { command: 'echo STOAT' });
    session.cwd = box.project;
    await session.stop('Tidied the EGRET part.');
    await box.json('import', session.file);
    const kept = ['HERON', 'PUFFIN', 'EGRET'];
    expect(await stored(...kept, 'OTTER', 'BADGER', 'LYNX', 'MARTEN', 'STOAT')).toEqual(kept);
  });

  test.each(['{"exclude": "/a"}', '{"exclude": ["/a", "b"]}', '{"exclude": ["/a"', '{"excludes": ["/a"]}', '[]'])(
    'cannot be read from %s',
    (text) => expect(() => parseExclude(text)).toThrow(),
  );

  test('stops all recording while it cannot be read, and says so', async () => {
    box.configure({ exclude: ['clients'] });
    const session = claude(box.project);
    await session.turn('Feed the IBEX');
    expect(await stored('IBEX')).toEqual([]);
    expect((await box.request('status', {})).problems).toContainEqual(expect.stringContaining('Nothing is recorded'));
    box.configure({});
    expect(await box.json('import', session.file)).toMatchObject({ turns: 1 });
  });
});

describe('a pause', () => {
  test('keeps its time out of one workspace for good, and changes no other turn', async () => {
    const directory = box.repository('shop');
    const [session, other] = [claude(directory), claude(box.project)];
    await session.turn('Before', 'First reply.');
    await box.request('pause', { directory });
    await session.turn('Count the GECKO');
    await other.turn('Count the TAPIR');
    await session.prompt('Count the SKINK');
    await expect(box.request('note', { directory, text: 'GECKO' })).rejects.toThrow('paused');
    expect((await box.cli([], { cwd: directory })).stdout).toContain(`paused in ${directory}`);
    expect(await box.request('resume', { directory })).toEqual({ closed: null, pauses: [] });
    await session.stop('There is one SKINK.');
    await session.turn('After', 'Last reply.');
    await box.stop();
    await box.json('import', session.file);
    await box.json('import', session.file, '--workspace', box.project);
    expect(await stored('GECKO', 'SKINK', 'TAPIR')).toEqual(['TAPIR']);
    const turns = (await box.request('export', { directory })).filter(({ source }) => source === 'turn');
    expect(turns.map(({ assistantText }) => assistantText)).toEqual(['First reply.', 'Last reply.']);
  });

  test('within a turn keeps out what the agent said and did meanwhile', async () => {
    const session = claude(box.project);
    await session.prompt('Find the KOALA');
    await box.request('pause', { all: true });
    session.say('It is with the DINGO.');
    await session.call('Bash', { command: 'echo WOMBAT' });
    expect(await box.request('resume', { directory: box.project })).toMatchObject({ closed: 'paused' });
    await box.request('resume', { all: true });
    await session.stop('Found it.');
    await box.json('import', session.file);
    expect(await stored('KOALA', 'DINGO', 'WOMBAT')).toEqual(['KOALA']);
  });

  test('silences notes, in a new clone too', async () => {
    const directory = box.repository('library');
    await box.request('addRule', { directory, text: 'Never commit to master' });
    await box.request('pause', { directory });
    box.git(['clone', '-q', directory, `${directory}-2`]);
    for (const folder of [directory, `${directory}-2`])
      expect(await claude(folder).hook('SessionStart', {})).toEqual([]);
    await box.request('resume', { directory });
    expect(await claude(directory).hook('SessionStart', {})).toHaveLength(1);
  });
});

test('a turn keeps every file that it touched, however many, but for the excluded ones', async () => {
  const directory = box.repository('codemod');
  box.configure({ exclude: [join(directory, 'vault')] });
  const files = (folder: string) => Array.from({ length: 300 }, (_, n) => `${folder}/file${n}.ts`);
  await box.request('recordTurn', {
    ...box.session('codemod'),
    directory,
    userText: 'Rename the logger',
    assistantText: 'Renamed it.',
    toolCalls: [{ name: 'edit', paths: files('lib') }],
    touchedPaths: [...files('src'), 'vault/takeover.ts'],
  });
  await box.drain();
  const turn = (await box.request('export', { directory })).find(({ source }) => source === 'turn');
  expect(turn?.touchedPaths).toEqual([...files('lib'), ...files('src')]);
  expect(box.filesHolding('takeover')).toEqual([]);
});
