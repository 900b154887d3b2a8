import { expect, test } from 'vitest';
import type { AgentEvent } from '../../../src/protocol/events.ts';
import { eventsIn, fileOf, jsonl, only, PROJECT, stamped, types } from '../transcripts/support.ts';

const entry = (type: string, data: object, more: object = {}): object => ({ type, data, ...more });
const start = entry('session.start', {
  sessionId: 's',
  selectedModel: 'gpt',
  context: { cwd: PROJECT, branch: 'trunk' },
});
const read = (entries: object[]): Promise<AgentEvent[]> => eventsIn(fileOf(jsonl(stamped([start, ...entries], 'id'))));

test('a turn has its calls, and usage without cache reads or reasoning counted twice', async () => {
  const usage = { model: 'gpt', inputTokens: 1200, cacheReadTokens: 200, outputTokens: 50, reasoningTokens: 20 };
  const call = { toolCallId: 'a', arguments: { command: 'npm test' } };
  const events = await read([
    entry('user.message', { content: 'Fix it', transformedContent: '<current_datetime>now</current_datetime> Fix it' }),
    entry('session.usage_record', { usage }),
    entry('assistant.message', { content: '', outputTokens: 50, toolRequests: [{ ...call, name: 'bash' }] }),
    entry('tool.execution_start', { ...call, toolName: 'bash' }),
    entry('tool.execution_complete', {
      toolCallId: 'a',
      result: { content: 'no\n<shellId: 0 completed with exit code 3>' },
    }),
    entry('assistant.message', { content: 'It fails.' }),
    entry('session.shutdown', { modelMetrics: { gpt: { usage } } }),
  ]);
  expect(types(events)).toBe('prompt request tool stop turn');
  expect(only('tool', events)[0]?.call).toMatchObject({ command: 'npm test', output: 'no', exitCode: 3 });
  expect(events.at(-1)).toMatchObject({
    directory: PROJECT,
    branch: 'trunk',
    turnKey: 'entry-1',
    usage: { tokensInput: 1000, tokensCacheRead: 200, tokensOutput: 30, tokensReasoning: 20 },
  });
});

test("an older client's running totals add up once, however often it shuts down", async () => {
  const shutdown = (inputTokens: number, outputTokens: number): object =>
    entry('session.shutdown', { modelMetrics: { gpt: { usage: { inputTokens, outputTokens } } } });
  const exchange = [
    entry('user.message', { content: 'Hi' }),
    entry('assistant.message', { content: 'Hi', outputTokens: 5 }),
  ];
  const events = await read([...exchange, shutdown(100, 5), ...exchange, shutdown(250, 10)]);
  expect(only('turn', events).map(({ usage }) => [usage?.tokensInput, usage?.tokensOutput])).toEqual([
    [100, 5],
    [150, 5],
  ]);
});

test("stop feedback, the client's own messages and a sub-agent's prompt open no turn", async () => {
  const events = await read([
    entry('user.message', { content: 'Fix it' }),
    entry('hook.end', { hookType: 'agentStop', output: { decision: 'block', reason: 'Run the linter' } }),
    entry('user.message', { content: 'Run the linter', delivery: 'queued' }),
    entry('user.message', { content: 'Tools changed', source: 'system' }),
    entry('user.message', { content: 'Search the docs' }, { agentId: 'scout' }),
    entry('tool.execution_start', { toolCallId: 'a', toolName: 'grep', arguments: {} }, { agentId: 'scout' }),
    entry('tool.execution_complete', { toolCallId: 'a', success: true }, { agentId: 'scout' }),
    entry('assistant.message', { content: 'Nothing there.' }, { agentId: 'scout' }),
    entry('session.compaction_complete', { success: true }),
  ]);
  expect(types(events)).toBe('prompt tool session-start turn');
  expect(only('tool', events)[0]?.agentId).toBe('scout');
  expect(only('turn', events)[0]?.assistantText).toBe('');
});
