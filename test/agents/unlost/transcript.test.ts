import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { session, user } from '../claude/entries.ts';
import { eventsIn, folderOf, jsonl, only, START_MS } from '../transcripts/support.ts';

const capsule = { intent: 'Pick a cache', decision: 'Use Redis', rationale: 'It is deployed', symbols: ['cache.ts'] };
const record = {
  ts_ms: START_MS,
  agent_session_id: null,
  capsule,
  usage: { tokens: { input: 7, cache: { read: 3 } } },
};

afterEach(() => vi.unstubAllEnvs());

test('a capsule becomes a turn in the project that the settings of unlost name', async () => {
  const folder = folderOf({
    'unlost/config.json': JSON.stringify({ workspaces: { wks_1: { root: '/srv/app' } } }),
    'wks_1/capsules.jsonl': jsonl([record, { ts_ms: START_MS, capsule: { intent: null, decision: 'Tag v2' } }]),
  });
  vi.stubEnv('XDG_CONFIG_HOME', folder);
  expect(only('turn', await eventsIn(join(folder, 'wks_1')))).toMatchObject([
    {
      directory: '/srv/app',
      tsMs: START_MS,
      userText: 'Pick a cache',
      assistantText: 'Decision: Use Redis\n\nRationale: It is deployed\n\nSymbols: `cache.ts`',
      usage: { tokensInput: 7, tokensCacheRead: 3 },
    },
    { userText: 'Tag v2' },
  ]);
});

test('a capsule is passed over when its turn was just read from the transcript', async () => {
  const folder = folderOf({
    'claude/main.jsonl': session([user('Pick a cache')]),
    'unlost/capsules.jsonl': jsonl([{ ...record, source_pointer: 'claude+jsonl:///old/main.jsonl#turn=entry-0' }]),
  });
  vi.stubEnv('XDG_CONFIG_HOME', folder);
  expect(only('turn', await eventsIn(folder)).map((turn) => turn.agentKind)).toEqual(['claude']);
});

test('a capsule with no pointer is passed over when the transcript of its session covers its time', async () => {
  const of = (ts_ms: number) => ({ ...record, agent_session_id: 'main', ts_ms });
  const folder = folderOf({
    'claude/main.jsonl': session([user('Pick a cache')]),
    'unlost/capsules.jsonl': jsonl([of(START_MS - 60_000), of(START_MS + 60_000)]),
  });
  vi.stubEnv('XDG_CONFIG_HOME', folder);
  expect(only('turn', await eventsIn(folder))).toMatchObject([{ agentKind: 'claude' }, { tsMs: START_MS - 60_000 }]);
});
