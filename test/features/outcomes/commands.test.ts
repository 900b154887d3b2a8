import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import type { ToolCall } from '../../../src/protocol/tool-call.ts';
import { CLI, sandbox, sharedSandbox } from '../../support/sandbox.ts';
import { logOf } from '../history/logs.ts';
import { edit, green, red } from '../history/sessions.ts';

const box = sharedSandbox({ models: false });
const usage = { modelId: 'big', tokensInput: 1000, tokensOutput: 200 };
const work = (id: string, userText: string, toolCalls: ToolCall[]) =>
  box.request('recordTurn', { ...box.session(id), userText, assistantText: 'Done.', toolCalls, usage });
const linesOf = (name: string, id: string) => logOf(box, name).filter(({ agentSessionId }) => agentSessionId === id);

test('with nothing recorded, reports are empty and say what to do, and an outcome is refused', async () => {
  expect((await box.json('insights')).byOutcome).toEqual({ success: 0, failure: 0, partial: 0 });
  expect(await box.json('workflows')).toEqual([]);
  expect((await box.cli(['cost'])).stdout).toContain('waymark import');
  expect(await box.cli(['outcome', 'success'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('No session'),
  });
  expect((await box.cli(['outcome', 'splendid'])).code).toBe(2);
});

test('the decision is logged at the first prompt; the tools and an inferred outcome follow at the end', async () => {
  await box.request('checkTurn', { ...box.session('first'), text: 'Add rounding to src/cart.ts' });
  expect(linesOf('decisions.jsonl', 'first')).toMatchObject([{ intent: 'implement', risk: 'low', tools: [] }]);
  await work('first', 'Add rounding to src/cart.ts', [edit('src/cart.ts'), green()]);
  await box.request('endSession', box.session('first'));
  await box.drain();
  expect(linesOf('decisions.jsonl', 'first')).toMatchObject([{ tools: [] }, { tools: ['Edit', 'Bash'] }]);
  expect(linesOf('outcomes.jsonl', 'first')).toMatchObject([{ result: 'success', inferred: true }]);
});

test("a person's word wins over the inference, the latest counts, and every line stays", async () => {
  await work('second', 'Fix the tax', [edit('src/tax.ts'), red()]);
  expect((await box.json('insights')).byOutcome).toEqual({ success: 1, failure: 1, partial: 0 });
  await box.json('outcome', 'failure', '--session', 'fir');
  await box.json('outcome', 'partial', '--session', 'first', '--failure-point', 'rounding');
  await work('first', 'And commit', [green()]);
  await box.stop();

  const insights = await box.json('insights');
  expect(insights).toMatchObject({ byOutcome: { success: 0, failure: 1, partial: 1 }, recorded: 1, inferred: 1 });
  expect(insights.rates.agent).toEqual([{ label: 'claude', count: 0, of: 1, tooFew: true }]);
  expect(insights.failurePoints).toContainEqual({ point: 'rounding', sessions: 1 });
  expect(linesOf('outcomes.jsonl', 'first').map(({ result }) => result)).toEqual(['success', 'failure', 'partial']);
  expect((await box.cli(['insights'])).stdout).toMatch(/claude +0 of 1 +too few/);
});

test('an unknown session is a failure, and an ambiguous one is wrong usage', async () => {
  await work('secondary', 'Explain the tax', []);
  expect(await box.cli(['insights', '--session', 'nope'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('nope'),
  });
  expect((await box.cli(['outcome', 'success', '--session', 'sec'])).code).toBe(2);
  expect((await box.json('insights', '--session', 'second')).chapters).toMatchObject([
    { request: 'Fix the tax', checksFailed: 1 },
  ]);
});

test('sessions are paged latest first, and cost adds them up', async () => {
  const page = await box.request('sessions', { directory: box.project, offset: 1, limit: 1 });
  expect(page).toMatchObject({ total: 3, sessions: [{ agentSessionId: 'first', turns: 2, tokens: { total: 2400 } }] });
  box.configure({ prices: { big: { input: 1000, output: 5000 } } });
  expect(await box.json('cost')).toMatchObject({ tokens: { total: 4800 }, dollars: 8, byModel: [{ modelId: 'big' }] });
  expect((await box.cli(['cost', '--session', 'first'])).stdout).toContain('$4.00');
});

test('an agent records the outcome through MCP, and a secret in it never reaches the disk', async () => {
  const secret = `ghp_${'a1B2'.repeat(9)}`;
  await work('third', 'Mend the login', [edit('src/login.ts')]);
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp'], env: box.env, cwd: box.project }),
  );
  onTestFinished(() => client.close());
  const analysis = { result: 'failure', rootCause: `The token ${secret} had expired`, relatedSymbols: ['logIn'] };
  await client.callTool({ name: 'record_outcome', arguments: analysis });
  expect(linesOf('outcomes.jsonl', 'third')).toMatchObject([
    {
      result: 'failure',
      inferred: false,
      relatedSymbols: ['logIn'],
      relatedFiles: ['src/login.ts'],
      phase: 'implementing',
    },
  ]);
  await box.drain();
  expect(box.filesHolding(secret)).toEqual([]);
});

test('escape sequences in stored text never reach the terminal', async () => {
  const hostile = '\x1b]0;owned\x07\x1b[2J';
  const session = box.session(`odd${hostile}`, `agent${hostile}`);
  const toolCalls = [{ ...edit(`a${hostile}.ts`), name: `Edit${hostile}` }, red()];
  await box.request('recordTurn', {
    ...session,
    userText: `Fix ${hostile}`,
    assistantText: 'No.',
    toolCalls,
    usage: { ...usage, modelId: hostile },
  });
  for (const args of [
    ['outcome', 'failure', '--feedback', hostile],
    ['sessions'],
    ['insights'],
    ['insights', '--session', 'odd'],
    ['cost'],
  ]) {
    expect(await box.cli(args)).toMatchObject({ code: 0, stdout: expect.not.stringContaining('\x1b') });
  }
});

test('a forgotten turn leaves no words in the logs or the reports, and the verdict on its session stays', async () => {
  await work('private', 'Rename the wombat ledger', [edit('src/wombat.ts'), red()]);
  await work('private', 'Tidy the imports', []);
  await box.json('outcome', 'partial', '--feedback', 'the wombat part went badly');
  const doomed = (await box.capsules()).find(({ userText }: { userText: string }) => userText.includes('wombat'));
  await box.request('forget', { directory: box.project, ids: [doomed.id] });

  const story = await box.json('insights', '--session', 'private');
  expect(story).toMatchObject({ request: 'Tidy the imports', outcome: { result: 'partial', inferred: false } });
  expect(JSON.stringify([story, await box.json('insights'), await box.json('cost')])).not.toContain('wombat');
  await box.drain();
  expect(box.filesHolding('wombat')).toEqual([]);

  await box.request('forget', { directory: box.project, agentSessionId: 'private' });
  expect([...linesOf('outcomes.jsonl', 'private'), ...linesOf('decisions.jsonl', 'private')]).toEqual([]);
});

test('closing pushback counts in imported history too', async () => {
  const imported = sandbox();
  const turn = (tsMs: number, userText: string) => ({
    ...imported.session('old'),
    type: 'turn' as const,
    tsMs,
    userText,
    assistantText: 'Done.',
  });
  await imported.request('importEvents', {
    events: [
      turn(1000, 'Centre the button'),
      turn(2000, "No, that's wrong. It still doesn't work and it is not what I asked for."),
    ],
  });
  await imported.drain();
  expect((await imported.json('insights')).failurePoints).toEqual([{ point: 'user pushed back', sessions: 1 }]);
});
