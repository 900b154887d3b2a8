import { expect, test } from 'vitest';
import { requestsIn } from '../../../src/features/cost/usage.ts';
import { eventsIn, folderOf, only, START_MS } from '../transcripts/support.ts';
import { assistant, says, session, user } from './entries.ts';

async function charges(entries: object[], others: Record<string, string> = {}) {
  const events = await eventsIn(folderOf({ 'main.jsonl': session([user('Add a cart'), ...entries]), ...others }));
  return requestsIn(only('request', events).map((event, seq) => ({ ...event, seq })));
}

test("an advisor's tokens count once, under its own model", async () => {
  const iterations = [
    { type: 'message', input_tokens: 7 },
    { type: 'advisor_message', model: 'claude-wise', input_tokens: 900, output_tokens: 80 },
  ];
  const entry = {
    type: 'assistant',
    message: { id: 'm', model: 'claude-test', usage: { input_tokens: 7, iterations } },
  };
  expect(await charges([entry, entry])).toMatchObject([
    { agentId: undefined, usage: { modelId: 'claude-test', tokensInput: 7 } },
    { agentId: 'advisor', usage: { modelId: 'claude-wise', tokensInput: 900, tokensOutput: 80 } },
  ]);
});

test("a sub-agent's tokens come from its progress entries, or from its own file where there is one", async () => {
  const progress = { type: 'progress', data: { type: 'agent_progress', agentId: 'a1', message: says('s', 'Hi') } };
  const file = { 'main/subagents/agent-a1.jsonl': session([assistant('s', {}, 99)], { isSidechain: true, uuid: 'x' }) };
  expect(await charges([progress])).toMatchObject([{ agentId: 'a1', usage: { tokensOutput: 10 } }]);
  expect(await charges([progress], file)).toMatchObject([{ agentId: 'a1', usage: { tokensOutput: 99 } }]);
});

test("the client's latest total is the cost of the requests that it covers, and of no later one", async () => {
  const total = (costUSD: number): object => ({
    type: 'cost-state',
    startTime: START_MS,
    modelUsage: { 'claude-test[1m]': { costUSD }, 'claude-titles': { costUSD: 0.25 } },
  });
  const found = await charges([says('a', 'One'), total(1), says('b', 'Two'), total(3), says('c', 'Three')]);
  expect(found.map(({ usage }) => usage.cost)).toEqual([1.5, 1.5, undefined, 0.25]);
});
