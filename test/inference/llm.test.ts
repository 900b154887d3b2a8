import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { UserError } from '../../src/base/errors.ts';
import { createLlm, type LlmOptions } from '../../src/inference/llm/llm.ts';
import type { Llm } from '../../src/inference/types.ts';
import { type Settings, settingsSchema } from '../../src/protocol/settings.ts';
import { type LlmServer, startLlmServer } from '../support/llm-server.ts';
import { scratchFolder } from '../support/scratch.ts';
import { startProxy } from './proxy.ts';
import { setVariable, skipTime } from './surroundings.ts';

const KEY = 'key-for-the-scripted-server';
const request = { instructions: 'Name the decision.', prompt: 'Use pnpm.', schema: z.object({ decision: z.string() }) };
const answer = { decision: 'pnpm' };

async function setUp(
  script: Parameters<typeof startLlmServer>[0],
  overrides: Partial<Settings['llm']> = {},
): Promise<{ llm: Llm; server: LlmServer; options: LlmOptions }> {
  const server = await startLlmServer(script);
  onTestFinished(() => server.close());
  setVariable('SCRIPTED_KEY', KEY);
  const settings = settingsSchema.parse({ llm: { ...server.settings, apiKeyEnv: 'SCRIPTED_KEY', ...overrides } });
  const options = { settings: () => settings, ledgerPath: join(scratchFolder(), 'llm.json') };
  return { llm: createLlm(options), server, options };
}

describe.each([
  { provider: 'anthropic', path: '/v1/messages', headers: { 'x-api-key': KEY } },
  { provider: 'openai-compatible', path: '/v1/chat/completions', headers: { authorization: `Bearer ${KEY}` } },
] as const)('an $provider endpoint', ({ provider, path, headers }) => {
  test('gets the key and the schema, and its tokens are counted', async () => {
    const { llm, server } = await setUp([{ answer }], { provider });
    expect(await llm.ask(request)).toEqual(answer);
    expect(server.calls).toMatchObject([{ path, headers, body: expect.stringContaining('"required":["decision"]') }]);
    expect(llm.spending()).toEqual({ calls: 1, tokens: 120, dailyTokens: 200_000 });
  });

  test('is charged for an answer of the wrong form, which is refused', async () => {
    const { llm } = await setUp([{ answer: { decision: 7 } }], { provider });
    await expect(llm.ask(request)).rejects.toThrow('did not have the form');
    expect(llm.spending()).toMatchObject({ calls: 1, tokens: 120 });
  });

  test('gets more room, once, for an answer that was cut short', async () => {
    const cut = { answer: '{"decis', cutShort: true };
    const { llm, server } = await setUp([cut, { answer }, cut], { provider });
    expect(await llm.ask(request)).toEqual(answer);
    await expect(llm.ask(request)).rejects.toThrow('cut short');
    expect(server.calls.map(({ body }) => JSON.parse(body).max_tokens)).toEqual([2048, 8192, 2048, 8192]);
    expect(llm.spending().tokens).toBe(480);
  });

  test('is reached through the proxy, unless it is on this machine', async () => {
    const local = await setUp([{ answer }], { provider });
    const remote = await setUp([], { provider, baseUrl: 'http://llm.invalid/v1' });
    const tunnels = await startProxy(local.server.url);
    expect([await local.llm.ask(request), [...tunnels]]).toEqual([answer, []]);
    expect([await remote.llm.ask(request), tunnels]).toEqual([answer, ['llm.invalid:80']]);
  });

  test('is not retried after rejecting the key, and the message leaves the key out', async () => {
    const { llm } = await setUp([{ status: 401, message: `bad key ${KEY}` }], { provider });
    await expect(llm.ask(request)).rejects.toEqual(new UserError('The LLM failed: HTTP 401, bad key [key].'));
    expect(llm.spending()).toMatchObject({ calls: 1, tokens: 0 });
  });
});

test.each([
  [{ provider: undefined }, 'Set llm.provider'],
  [{ baseUrl: undefined }, 'Set llm.baseUrl'],
  [{ apiKeyEnv: 'UNSET_VARIABLE' }, 'llm.apiKeyEnv is not set'],
  [{ dailyTokens: 0 }, 'budget of 0 tokens'],
])('with %o nothing is sent', async (overrides, message) => {
  const { llm, server } = await setUp([{ answer }], overrides);
  await expect(llm.ask(request)).rejects.toThrow(message);
  expect(server.calls).toEqual([]);
});

test('a local server needs no key, and may fence its JSON', async () => {
  const fenced = `\`\`\`json\n${JSON.stringify(answer)}\n\`\`\``;
  const { llm, server } = await setUp([{ answer: fenced }], { apiKeyEnv: undefined });
  expect(await llm.ask(request)).toEqual(answer);
  expect(server.calls[0]?.headers).not.toHaveProperty('authorization');
});

test('a model is told not to think, and any thinking before its answer is passed over', async () => {
  const { llm, server } = await setUp([
    { answer: `<think>Is it {"decision": "npm"}?</think>\n${JSON.stringify(answer)}` },
  ]);
  expect(await llm.ask(request)).toEqual(answer);
  expect(JSON.parse(server.calls[0]?.body ?? '')).toMatchObject({ reasoning_effort: 'none' });
});

test('parameters that an endpoint refuses are sent its way from then on', async () => {
  const { llm, server } = await setUp(({ body }) => {
    if (body.includes('"max_tokens"')) return { status: 400, message: "Use 'max_completion_tokens' instead." };
    return body.includes('reasoning_effort')
      ? { status: 400, message: "'reasoning_effort' cannot be 'none'" }
      : { answer };
  });
  expect(await Promise.all([llm.ask(request), llm.ask(request)])).toEqual([answer, answer]);
  const before = server.calls.length;
  await llm.ask(request);
  expect(server.calls.slice(before).map(({ body }) => JSON.parse(body))).toMatchObject([
    { max_completion_tokens: 2048 },
  ]);
});

test('an endpoint that refuses every wording is not asked for ever', async () => {
  const { llm, server } = await setUp([{ status: 400, message: 'max_completion_tokens, reasoning_effort' }]);
  await expect(llm.ask(request)).rejects.toThrow('HTTP 400');
  expect(server.calls).toHaveLength(3);
});

test('a busy endpoint is tried again, no sooner than it asks', async () => {
  const { llm, server } = await setUp([{ status: 429, headers: { 'retry-after': '1' } }, { answer }]);
  expect(await llm.ask(request)).toEqual(answer);
  const [first = 0, second = 0] = server.calls.map(({ tsMs }) => tsMs);
  expect(second - first).toBeGreaterThanOrEqual(1000);
});

test('a failing endpoint gets three tries', async () => {
  const { llm, server } = await setUp([{ status: 503 }]);
  await expect(llm.ask(request)).rejects.toThrow('HTTP 503');
  expect(server.calls).toHaveLength(3);
});

test.each([() => '3600', () => new Date(Date.now() + 3_600_000).toUTCString()])(
  'a long Retry-After holds back every request until it has passed (%#)',
  async (header) => {
    const { llm, server } = await setUp([{ status: 429, headers: { 'retry-after': header() } }, { answer }]);
    await expect(llm.ask(request)).rejects.toThrow('not called for another');
    await expect(llm.ask(request)).rejects.toThrow('HTTP 429');
    expect(server.calls).toHaveLength(1);
    skipTime(3_601_000);
    expect(await llm.ask(request)).toEqual(answer);
  },
);

test('an endpoint that keeps refusing is left alone', async () => {
  const { llm, server } = await setUp([{ status: 400 }]);
  for (let i = 0; i < 6; i++) await expect(llm.ask(request)).rejects.toThrow('HTTP 400');
  expect(server.calls).toHaveLength(3);
});

test('a silent endpoint times out, and the prompt is charged in case it was read', async () => {
  const { llm } = await setUp(['hang'], { timeoutSeconds: 0.2 });
  await expect(llm.ask(request)).rejects.toThrow('no answer in 0.2 s');
  expect(llm.spending().tokens).toBeGreaterThan(0);
});

test('a call can be cancelled', async () => {
  const { llm, server } = await setUp(['hang']);
  const controller = new AbortController();
  const asked = llm.ask({ ...request, signal: controller.signal });
  await vi.waitUntil(() => server.calls.length > 0, 60_000);
  controller.abort();
  await expect(asked).rejects.toThrow('cancelled');
});

test('the budget stops calls, survives a restart and renews the next day', async () => {
  const { llm, server, options } = await setUp([{ answer }], { dailyTokens: 200 });
  await llm.ask(request);
  await llm.ask(request);
  const restarted = createLlm(options);
  await expect(restarted.ask(request)).rejects.toThrow('budget of 200 tokens is spent');
  expect(server.calls).toHaveLength(2);
  skipTime(26 * 3_600_000);
  await restarted.ask(request);
  expect(restarted.spending()).toMatchObject({ calls: 1, tokens: 120 });
});

test('calls made at once cannot slip past the budget together', async () => {
  const { llm, server } = await setUp([{ answer }], { dailyTokens: 5 });
  await Promise.allSettled([llm.ask(request), llm.ask(request), llm.ask(request)]);
  expect(server.calls).toHaveLength(1);
});

test('a damaged ledger is started afresh', async () => {
  const { options } = await setUp([{ answer }]);
  writeFileSync(options.ledgerPath, '{"day":');
  expect(await createLlm(options).ask(request)).toEqual(answer);
});
