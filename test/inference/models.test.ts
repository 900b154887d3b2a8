import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { Models } from '../../src/inference/types.ts';
import { realModels } from './real-models.ts';

let models: Models;
beforeAll(async () => {
  models = await realModels();
});
afterAll(() => models.close());

const embed = async (...texts: string[]): Promise<Float32Array[]> => (await models.embed(texts, 'interactive')) ?? [];
const dot = (a?: Float32Array, b?: Float32Array): number =>
  a?.reduce((sum, value, i) => sum + value * (b?.[i] ?? 0), 0) ?? Number.NaN;

describe('the encoder', () => {
  test('puts a paraphrase nearer than another subject', async () => {
    const [text, paraphrase, other] = await embed('Sign-in is slow', 'Logging in takes ages', 'Rename the CSV column');
    expect(dot(text, paraphrase)).toBeGreaterThan(dot(text, other) + 0.3);
  });

  test('gives a unit vector for any text, empty or huge', async () => {
    const vectors = await embed('', '\ud83d', '数据库'.repeat(2 ** 18), 'word '.repeat(2 ** 18));
    expect(vectors.map((vector) => dot(vector, vector).toFixed(4))).toEqual(Array(4).fill('1.0000'));
  });

  test('gives a text one vector, whether read, embedded alone or embedded in bulk', async () => {
    const text = 'Keep sessions in Redis';
    const [alone] = await embed(text);
    const others = Array.from({ length: 40 }, (_, i) => `passage ${'long '.repeat(i)}`);
    expect((await models.embed([...others, text], 'background'))?.at(-1)).toEqual(alone);
    expect((await models.read(text, 'interactive'))?.vector).toEqual(alone);
  });
});

test('the cross-encoder scores the passage that answers highest', async () => {
  const passages = ['The cat sleeps. '.repeat(5000), 'We use pnpm as our package manager.', ''];
  const scores = (await models.rerank('Which package manager do we use?', passages)) ?? [];
  expect(scores.indexOf(Math.max(...scores))).toBe(1);
});

describe('reading a message', () => {
  const ANGRY_LOG = 'ERROR this is STILL broken, ugh, what a stupid failure\n    at run (/app/main.js:3:9)';

  test.each([
    ['neutral', 'Add a created_at column to the orders table'],
    ['neutral', 'The upload endpoint returns 500 for files over 2 GB. Can you find out why?'],
    ['neutral', `Please have a look at this.\n\n${ANGRY_LOG}`],
    ['frustration', 'Ugh, that is the fourth try and the import STILL crashes'],
    ['anger', 'what the fuck, you wiped my branch'],
    ['joy', 'Wonderful, thank you so much!'],
    ['confused', "I'm confused, I don't understand what this flag means"],
    ['doubt', "I'm worried about this, are you sure it is safe to run?"],
  ])('finds %s in %j', async (label, text) => {
    const emotion = (await models.read(text, 'interactive'))?.emotion;
    expect(emotion?.label).toBe(label);
    expect(Math.sign(emotion?.valence ?? Number.NaN)).toBe({ neutral: 0, joy: 1 }[label] ?? -1);
  });

  test.each([
    "I don't see the export button",
    'No, I meant the invoice page',
    'the checkout test still fails',
    'That didn’t work, the header is still missing',
    'you forgot the migration',
  ])('takes %j as pushback', async (text) => {
    expect(await models.read(text, 'interactive')).toMatchObject({ pushback: true });
  });

  test.each([
    'Hello!',
    '',
    ANGRY_LOG,
    'Show an error when the upload fails',
    'Do we still need the polyfill?',
    "No, that's fine, commit it",
  ])('does not take %j as pushback', async (text) => {
    expect(await models.read(text, 'interactive')).toMatchObject({ pushback: false });
  });
});
