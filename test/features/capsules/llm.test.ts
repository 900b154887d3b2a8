import { expect, onTestFinished, test } from 'vitest';
import type { CapsuleView } from '../../../src/protocol/capsule.ts';
import { type LlmReply, startLlmServer } from '../../support/llm-server.ts';
import { sandbox } from '../../support/sandbox.ts';

const answer = {
  category: 'decision',
  intent: 'Pick a store',
  decision: 'SQLite holds the orders',
  decidedBy: 'agent',
  rationale: 'No server to run',
  rejected: ['Postgres'],
  nextSteps: [],
  symbols: ['OrderStore'],
  questions: ['Where are orders kept?', 'Why is there no database server?'],
  failureMode: 'none',
};

async function withLlm(mode: string | undefined, script: LlmReply[], llm = {}, models = false) {
  const server = await startLlmServer(script);
  onTestFinished(() => server.close());
  const box = sandbox({ models, settings: { extraction: { mode }, llm: { ...server.settings, ...llm } } });
  const record = (userText: string, more = {}) =>
    box.request('recordTurn', { ...box.session('a'), userText, assistantText: 'Changed `saveOrder`.', ...more });
  return { box, calls: server.calls, record };
}

test('by default a configured LLM is never called', async () => {
  const { box, calls, record } = await withLlm(undefined, [{ answer }]);
  await record('Rework a.ts, b.ts, c.ts and d.ts');
  await box.request('endSession', box.session('a'));
  expect([await box.capsules(), calls]).toMatchObject([[{ extractionMode: 'none' }], []]);
});

test('full mode rewords a turn from redacted text, indexes its questions, and pays once for one text', async () => {
  const { box, calls, record } = await withLlm('full', [{ answer }]);
  const prompt = 'Connect to postgres://app:hunter2secret@db/app';
  await record(prompt, { turnKey: 'k' });
  await box.drain();
  await box.stop();
  await record(prompt, { turnKey: 'k', sourcePointer: 'transcript#1' });
  const { questions, decision } = answer;
  expect(await box.capsules()).toMatchObject([
    { extractionMode: 'full', decision, questions, sourcePointer: 'transcript#1' },
  ]);
  expect((await box.capsules())[0].symbols).toEqual(expect.arrayContaining(['saveOrder', 'OrderStore']));
  expect(calls).toHaveLength(1);
  expect(calls[0]?.body).not.toContain('hunter2secret');
  expect(calls[0]?.body).toMatch(/required[^\]]*questions/);
  expect(await box.json('query', 'database server')).toHaveLength(1);
});

test('hybrid mode sends only pivotal turns', async () => {
  const { box, record } = await withLlm('hybrid', [{ answer }]);
  await record('Add a footer');
  await record('Rework a.ts, b.ts, c.ts and d.ts');
  await record('The export needs a header row and totals. '.repeat(30));
  const modes = (await box.capsules()).map(({ extractionMode }: CapsuleView) => extractionMode);
  expect(modes).toEqual(['none', 'hybrid', 'hybrid']);
});

test('hybrid mode sends a turn once the models find its user annoyed', async () => {
  const { box, record } = await withLlm('hybrid', [{ answer }], {}, true);
  await box.warm();
  await record('Add a footer');
  await record("No, that's wrong again. This is so annoying, I told you it's still broken!");
  expect((await box.capsules()).map(({ extractionMode }: CapsuleView) => extractionMode)).toEqual(['none', 'hybrid']);
});

test('after an answer in the wrong form the local capsule stands, marked, and is not sent again', async () => {
  const { box, calls, record } = await withLlm('full', [{ answer: { decision: 7 } }]);
  await record('Add a footer');
  await box.drain();
  await box.stop();
  expect(await box.capsules()).toMatchObject([
    { intent: 'Add a footer', extractionMode: 'none', extractionError: expect.any(String) },
  ]);
  expect(calls).toHaveLength(1);
});

test('calls stop at the daily budget, and the spending is shown', async () => {
  const { box, calls, record } = await withLlm('full', [{ answer }], { dailyTokens: 200 });
  for (const part of ['footer', 'header', 'sidebar', 'menu']) await record(`Add a ${part}`);
  expect((await box.capsules()).at(-1).extractionError).toMatch(/budget/);
  expect(calls).toHaveLength(2);
  expect(await box.json('daemon', 'status')).toMatchObject({ llm: { calls: 2, tokens: 240 } });
});
