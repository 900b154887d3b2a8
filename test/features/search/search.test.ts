import { rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import type { Params } from '../../../src/protocol/methods.ts';
import { startLlmServer } from '../../support/llm-server.ts';
import { type Sandbox, sandbox, sharedSandbox } from '../../support/sandbox.ts';

const MARCH = Date.UTC(2026, 2, 9, 12);
const DAY = 86_400_000;
const PADDING = 'The linter was run over the folder and reported nothing of note in any file.\n\n'.repeat(30);

const TURNS = {
  login: ['Nobody can sign in', 'The cause was that `setSessionCookie` ran after the redirect.', 'src/auth/login.ts'],
  cache: ['Speed up the price list', 'Prices are now kept in Redis for five minutes.', 'src/prices.ts'],
  chinese: ['请修复缓存问题', '已经修复,使用Redis客户端重连。', 'src/zh.ts'],
  long: ['Tidy the repository', `${PADDING}The pelican banner was 9f3c2ab41d07e655.\n\n${PADDING}`, 'src/banner.ts'],
};

async function fill(box: Sandbox) {
  for (const [index, [turnKey, [userText = '', assistantText = '', path = '']]] of Object.entries(TURNS).entries()) {
    const sourceTsMs = MARCH + index * DAY;
    utimesSync(box.write(path, 'export {};\n'), sourceTsMs / 1000, sourceTsMs / 1000);
    const session = box.session(turnKey, turnKey === 'cache' ? 'copilot' : 'claude');
    const turn = { turnKey, userText, assistantText, touchedPaths: [path], sourcePointer: `log#turn=${turnKey}` };
    await box.request('recordTurn', { ...session, ...turn, sourceTsMs });
  }
  await box.drain();
}

const query = (box: Sandbox, text: string, params: Partial<Params<'query'>> = {}) =>
  box.request('query', { directory: box.project, text, source: 'turn', ...params });
const keys = (capsules: { turnKey?: string }[]) => capsules.map(({ turnKey }) => turnKey);

describe('with no model', () => {
  const box = sharedSandbox({ models: false });
  beforeAll(() => fill(box));
  const list = async (...args: string[]) => keys(await box.json('list', '--source', 'turn', ...args));

  it.each([
    ['cookie', 'login'],
    ['set_session_cookie', 'login'],
    ['缓存', 'chinese'],
    ['Redis客户端', 'chinese'],
    ['9f3c2ab', 'long'],
    ['"pelican"', 'long'],
    ['2026-03-10', 'cache'],
  ])('finds %s by keyword', async (text, key) => {
    expect((await query(box, text))[0]?.turnKey).toBe(key);
  });

  it('takes any text as text, in the query and in filters', async () => {
    const odd = ['', ' ', '"', "x' OR '1'='1", '\\', '*', '((', '\0', '\ud800', 'zq '.repeat(200_000)];
    for (const text of odd) expect(await query(box, text)).toEqual([]);
    for (const text of fc.sample(fc.string({ unit: 'binary' }), { seed: 2026, numRuns: 30 })) {
      expect(await query(box, text)).toBeInstanceOf(Array);
    }
    expect(await query(box, 'cookie', { agentKind: "x' OR '1'='1" })).toEqual([]);
    expect(await query(box, 'cookie', { symbol: "' OR ''='" })).toEqual([]);
  });

  it('shows why a result matched, and where it came from', async () => {
    const { stdout } = await box.cli(['query', 'pelican', 'zeppelin', '--source', 'turn']);
    expect(stdout).toMatch(/Matched +pelican\n/);
    expect(stdout).toContain('The pelican banner');
    expect(stdout).toContain('log#turn=long');
  });

  it('lists newest first, in pages and through filters', async () => {
    expect(await list('--limit', '100000')).toEqual(['long', 'chinese', 'cache', 'login']);
    expect(await list('--limit', '2', '--offset', '1')).toEqual(['chinese', 'cache']);
    expect(await list('--agent', 'copilot')).toEqual(['cache']);
    expect(await list('--session', 'login')).toEqual(['login']);
    expect(await list('--since', '2026-03-10', '--until', '2026-03-11')).toEqual(['chinese', 'cache']);
    expect(await list('--failure-mode', 'retry_spiral')).toEqual([]);
    expect(await list('--symbol', 'setSessionCookie')).toEqual(['login']);
    for (const file of ['login.ts', './src/auth/', join(box.project, 'src/auth/login.ts')]) {
      expect(await list('--file', file)).toEqual(['login']);
    }
    expect(await list('--file', 'gin.ts')).toEqual([]);
    expect(keys(await query(box, 'redis', { symbol: 'prices.ts' }))).toEqual(['cache']);
  });

  it.each([
    ['--since', '2026-02-31'],
    ['--emotion', 'grumpy'],
    ['--limit', '0'],
  ])('refuses %s %s as wrong usage', async (...args) => {
    expect((await box.cli(['list', ...args])).code).toBe(2);
  });

  it('keeps to one workspace unless asked for all, and needs to be told which', async () => {
    const directory = box.repository('other');
    expect(await query(box, 'cookie', { directory })).toEqual([]);
    expect(keys(await query(box, 'cookie', { directory, all: true }))).toEqual(['login']);
    await expect(box.request('query', { text: 'cookie' })).rejects.toThrow(/directory/);
  });

  it('says which files of a hit have changed or gone since', async () => {
    expect((await query(box, 'price list'))[0]?.changedPaths).toEqual([]);
    box.write('src/prices.ts', 'export const changed = true;\n');
    expect((await box.cli(['query', 'price list'])).stdout).toContain('since then: src/prices.ts');
    rmSync(join(box.project, 'src/zh.ts'));
    expect((await query(box, '缓存'))[0]?.changedPaths).toEqual(['src/zh.ts']);
  });

  it('gives the same results after reindex', async () => {
    const ids = async () => (await query(box, 'redis cookie')).map(({ id }) => id);
    const before = await ids();
    expect(await box.json('reindex')).toMatchObject({ workspaces: 1 });
    expect(await ids()).toEqual(before);
    expect(before).toHaveLength(3);
  });

  it('answers with citations once an LLM is configured, and drops one that was invented', async () => {
    const args = ['query', 'what broke the cookie', '--source', 'turn', '--answer'];
    expect(await box.cli(args)).toMatchObject({ code: 1, stderr: expect.stringContaining('needs an LLM') });
    const server = await startLlmServer([{ answer: { answer: 'It was set late [1], see argv[2] [7].' } }]);
    onTestFinished(() => server.close());
    box.configure({ llm: server.settings });
    const { answer, citations } = await box.json(...args);
    expect(answer).toBe('It was set late [1], see argv[2].');
    expect(keys(citations)).toEqual(['login']);
    expect(server.calls[0]?.body).toContain('after the redirect');
  });
});

describe('with the models', () => {
  const box = sharedSandbox();
  beforeAll(() => fill(box));

  it('finds a turn by other words, also straight after a restart', async () => {
    await box.stop();
    const [hit] = await query(box, 'authentication is broken');
    expect(hit).toMatchObject({ turnKey: 'login', match: { words: [], similarity: expect.any(Number) } });
  });

  it.each(['xqzzy plorgh wibblefrax', 'asdfghjkl', 'recipe for banana bread'])('finds nothing for %j', async (text) => {
    expect(await query(box, text)).toEqual([]);
  });

  it('reranks unless told not to', async () => {
    await expect.poll(async () => (await query(box, 'redis'))[0]?.match.relevance, { timeout: 120_000 }).toBeDefined();
    expect((await query(box, 'redis', { rerank: false }))[0]?.match.relevance).toBeUndefined();
  });

  it('serves the later of two decisions first, and shows the earlier as replaced', async () => {
    const decide = (turnKey: string, userText: string, sourceTsMs: number) =>
      box.request('recordTurn', { ...box.session(turnKey), turnKey, userText, assistantText: 'Done.', sourceTsMs });
    await decide('old', "Let's use RabbitMQ for the job queue, because it retries failed jobs.", MARCH);
    await decide('new', "Let's use Kafka instead of RabbitMQ for the job queue.", MARCH + DAY);
    await box.drain();
    const [first, second] = await query(box, 'retries failed jobs');
    expect(first).toMatchObject({ turnKey: 'new' });
    expect(second).toMatchObject({ turnKey: 'old', replacedBy: { id: first?.id } });
  });
});

it('adds vectors and emotions to what was stored without a model, once there is one', async () => {
  const box = sandbox({ settings: { models: { encoder: '/no/such/folder' } } });
  await fill(box);
  expect(await query(box, 'authentication is broken')).toEqual([]);
  box.configure({});
  await box.drain();
  const [hit] = await query(box, 'authentication is broken', { rerank: false });
  expect(hit?.turnKey).toBe('login');
  const felt = await box.request('list', { directory: box.project, emotion: hit?.userEmotion?.label ?? 'joy' });
  expect(keys(felt)).toContain('login');
});
