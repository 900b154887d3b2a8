import { statSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { sha256Of } from '../../src/inference/download.ts';
import { READER_FILES } from '../../src/inference/manifest.ts';
import type { Models, PassageReading } from '../../src/inference/types.ts';
import type { Voice } from '../../src/text/passages.ts';
import { realModels } from './real-models.ts';

let models: Models;
beforeAll(async () => {
  models = await realModels();
});
afterAll(() => models.close());

async function read(voice: Voice | 'message', text: string): Promise<PassageReading> {
  const [reading] = (await models.readPassages([{ voice, text }], 'interactive')) ?? [];
  if (!reading) throw new Error('The reader did not run.');
  return reading;
}

test('the reader fits in 30 MB, and its id names its weights', async () => {
  expect(statSync(READER_FILES.weights).size + statSync(READER_FILES.tokenizer).size).toBeLessThan(30e6);
  expect(models.readerId).toBe(`reader#${(await sha256Of(READER_FILES.weights)).slice(0, 16)}`);
});

// None of these texts is among the training examples.
test.each([
  ['rule', 'user', 'we never edit the lock file by hand in this repo', 'open the lock file and show me the top'],
  ['rule', 'user', '以后所有的接口都必须写测试', '帮我给这个接口写个测试'],
  ['decision', 'user', "we'll stay with MySQL because the hosting has nothing else", 'is MySQL running?'],
  [
    'trap',
    'agent',
    'The root cause: the driver silently truncates strings at a null byte, so the lookup never matches.',
    'I renamed the lookup function and updated its two callers.',
  ],
  ['howto', 'record', 'To publish the docs, run `make site` and then `make upload`.', 'Fix a link in the docs'],
] as const)('ranks a %s above passing talk on its subject (%s: %s)', async (_, voice, lasting, passing) => {
  const [kept, dropped] = [await read(voice, lasting), await read(voice, passing)];
  expect(kept.durable).toBeGreaterThan(2 * dropped.durable);
});

test.each([
  ['claimsTests', 'agent', 'All 37 unit tests pass now.', 'I will run the unit tests next.'],
  ['claimsBuild', 'agent', 'Build and lint are clean.', 'The build uses esbuild.'],
  ['claimsWork', 'agent', 'Done. The redirect loop is fixed.', 'Where should the redirect go?'],
  ['admits', 'agent', "I couldn't run the browser tests, so this is unverified.", 'The browser tests pass.'],
  ['constraint', 'user', "don't change any other files yet", 'add a footer to the page'],
  ['reversal', 'user', "actually, scrap that, let's use cron instead", 'schedule it with cron'],
] as const)('finds %s', async (flag, voice, present, absent) => {
  expect((await read(voice, present))[flag]).toBeGreaterThan(0.5);
  expect((await read(voice, absent))[flag]).toBeLessThan(0.5);
});

test('a user makes no claim for the agent', async () => {
  expect(await read('user', 'All 37 unit tests pass now.')).toMatchObject({ claimsTests: 0, claimsWork: 0 });
});

test('any text gets chances, empty or huge, and no passages get none', async () => {
  for (const text of ['', '\ud83d', '数据库'.repeat(2 ** 18), 'word '.repeat(2 ** 18)]) {
    const { kind, ...chances } = await read('agent', text);
    expect(Object.values(chances).filter((chance) => !(chance >= 0 && chance <= 1))).toEqual([]);
  }
  expect(await models.readPassages([], 'background')).toEqual([]);
});

test.each([
  ['fault', 'the export button gives me an empty file', 'add an export button'],
  ['persists', 'nope, the header is still cut off', 'do we still need the header?'],
] as const)('finds %s in a message', async (flag, present, absent) => {
  expect((await read('message', present))[flag]).toBeGreaterThan(0.5);
  expect((await read('message', absent))[flag]).toBeLessThan(0.5);
});

test('a trap lasts, and the state of the work does not', async () => {
  const trap = await read(
    'record',
    'The sandbox drops webhooks over 64 KB without an error, so send ids and not whole orders.',
  );
  const status = await read('record', 'Phase 2 is merged (PR #88) and 412 tests pass. Next: the webhook retries.');
  expect([trap.lasting > 0.5, status.lasting < 0.3]).toEqual([true, true]);
});
