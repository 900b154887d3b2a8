import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claudeCommand, journal, PATIENT } from '../support/hooks.ts';
import { running } from '../support/processes.ts';
import { EVENTUALLY, sandbox } from '../support/sandbox.ts';
import { scratchFolder } from '../support/scratch.ts';

// What any client might do to the daemon, played by a script. test/clients has the real ones.
const say = (result: unknown, is_error = false): string =>
  `console.log(${JSON.stringify(JSON.stringify({ type: 'result', is_error, result, usage: { output_tokens: 7 } }))});`;
const ANSWER = say('Here it is: {"answer":"By pelican [1]"}');
const HANG = `const child = require('child_process').spawn(process.execPath, ['-e', 'setTimeout(() => {}, 6e5)']);
process.on('SIGTERM', () => {});
fs.writeFileSync(__dirname + '/pids', JSON.stringify([process.pid, child.pid]));`;

async function setUp(body: string | undefined, llm: object = {}, settings: object = {}) {
  const bin = scratchFolder();
  symlinkSync(execFileSync('which', ['git'], { encoding: 'utf8' }).trim(), join(bin, 'git'));
  const play = (next: string): void => {
    const log = `fs.appendFileSync(__dirname + '/calls', process.argv.join(' ') + '\\n');`;
    writeFileSync(join(bin, 'claude'), `#!${process.execPath}\nconst fs = require('fs');\n${log}\n${next}\n`);
    chmodSync(join(bin, 'claude'), 0o755);
  };
  if (body) play(body);
  const box = sandbox({
    models: false,
    settings: { ...settings, llm: { provider: 'agent', agent: 'claude', ...llm } },
  });
  // The daemon starts from this command, with nothing else on its PATH.
  box.env.PATH = bin;
  await box.json('note', 'Invoices go through the pelican queue');
  const read = (name: string): string => (existsSync(join(bin, name)) ? readFileSync(join(bin, name), 'utf8') : '');
  return {
    box,
    play,
    ask: () => box.cli(['query', 'pelican', '--answer']),
    calls: () => read('calls').split('\n').filter(Boolean),
    pids: (): number[] => JSON.parse(read('pids') || '[]'),
    problems: async (): Promise<string> => (await box.json('daemon', 'status')).problems.join(' '),
  };
}

test('a client that hangs is ended at the deadline, with all that it started', async () => {
  const { ask, pids } = await setUp(HANG, { timeoutSeconds: 8 });
  expect((await ask()).stderr).toContain('no answer in 8 s');
  expect(pids()).toHaveLength(2);
  await expect.poll(() => running(pids()), EVENTUALLY).toEqual([]);
});

test('a client does not outlive a killed daemon, and the next daemon removes its files', async () => {
  const { box, ask, pids, play } = await setUp(HANG);
  const asked = ask();
  await expect.poll(pids, EVENTUALLY).toHaveLength(2);
  play(ANSWER);
  await box.kill();
  await asked;
  await expect.poll(() => running(pids()), EVENTUALLY).toEqual([]);
  expect((await ask()).stdout).toContain('By pelican');
  expect(readdirSync(join(box.home.root, 'llm-calls'))).toEqual([]);
});

test("a plan without the small model gets the client's own, and llm.model is never replaced", async () => {
  const refuse = `if (/--model/.test(process.argv)) ${say('That model is not available', true)} else ${ANSWER}`;
  const [free, chosen] = [await setUp(refuse), await setUp(refuse, { model: 'opus' })];
  expect((await free.ask()).stdout).toContain('By pelican');
  expect(free.calls()).toEqual([expect.stringContaining('--model=haiku'), expect.not.stringContaining('--model')]);
  expect((await chosen.ask()).stderr).toContain('That model is not available');
  expect(chosen.calls()).toEqual([expect.stringContaining('--model=opus')]);
});

test('an answer of another form is charged and refused, whatever it speaks of, and the budget holds', async () => {
  const { ask, calls, problems } = await setUp(say('429: rate limit, please log in'), { dailyTokens: 7 });
  expect((await ask()).stderr).toContain('did not have the form');
  expect((await ask()).stderr).toContain('budget of 7 tokens');
  expect(calls()).toHaveLength(1);
  expect(await problems()).not.toContain('LLM');
});

test.each([
  [{}, "claude is not on the daemon's PATH"],
  [{ agent: undefined }, 'llm.agent names no client'],
])('a missing client is a problem in the status (%o)', async (llm, problem) => {
  const { ask, problems } = await setUp(undefined, llm);
  expect((await ask()).code).toBe(1);
  expect(await problems()).toContain(problem);
});

test('turns that meet a signed-out client are kept, and sent once it can be used', async () => {
  const signedOut = say('Not logged in · Please run /login', true);
  const { box, play, calls, problems } = await setUp(signedOut, {}, { extraction: { mode: 'full' } });
  const record = async (userText: string): Promise<void> => {
    await box.request('recordTurn', { ...box.session('a'), userText, assistantText: 'Done.' });
    await box.drain();
  };
  await record('Add a footer');
  await record('Add a header');
  expect([calls().length, await problems()]).toEqual([1, expect.stringContaining('claude is signed out')]);

  play(ANSWER);
  box.configure({ extraction: { mode: 'full' }, llm: { provider: 'agent', agent: 'claude', model: 'sonnet' } });
  await record('Add a sidebar');
  expect([calls().length, await problems()]).toEqual([4, expect.not.stringContaining('signed out')]);
});

test("a client that fires Waymark's hooks all the same causes no further work", async () => {
  const { box, play, calls } = await setUp(ANSWER, {}, { distill: { enabled: true, quietMinutes: 0.001 } });
  await box.json('install', 'claude', '--no-models');
  const userText = 'From now on always use pnpm in this repository.';
  const payload = { session_id: 'inner', cwd: box.project, hook_event_name: 'UserPromptSubmit', prompt: userText };
  const command = claudeCommand(box.env.HOME ?? '', 'UserPromptSubmit');
  const fire = `require('child_process').execSync(${JSON.stringify(command)}, {
    input: ${JSON.stringify(JSON.stringify(payload))}, env: { ...process.env, ...${JSON.stringify(PATIENT)} } });`;
  play(fire + say('{"facts":[]}'));
  await box.request('recordTurn', { ...box.session('a'), userText, assistantText: 'Noted.' });
  await expect.poll(async () => (await box.json('cost')).own.distilling.sessions, EVENTUALLY).toBe(1);
  await box.drain();
  const prompts = () => journal(box).filter(({ type }) => type === 'prompt').length;
  const before = prompts();
  expect([calls().length, (await box.json('sessions', '--all')).total]).toEqual([1, 1]);

  // Outside such a call the same hook does record.
  execFileSync(process.execPath, ['-e', fire], { env: box.env });
  await box.drain();
  expect(prompts()).toBe(before + 1);
});
