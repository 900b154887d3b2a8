// Runs the shipped heads on developers' text that the emotion head never saw: npx tsx models/training/check.ts DATA
import { join } from 'node:path';
import { readText } from '../../src/base/files.ts';
import { Heads } from '../../src/inference/heads/heads.ts';
import { ownWords } from '../../src/text/own-words.ts';
import { dataFolder, scoredPrompts } from './data.ts';
import { cachedEncoder } from './vectors.ts';

/** Evenly spaced comments of each kind: enough to tell shares a few points apart. */
const SAMPLE = 150;
const INCIVILITY_ROW = /^\d+,\d+,\d+,([^,]*),("(?:[^"]|"")*"|.*)/gm;

const folder = dataFolder();
const embed = await cachedEncoder();
const heads = new Heads();
const timesMs: number[] = [];

async function report(name: string, texts: string[]): Promise<void> {
  const counts: Record<string, number> = {};
  for (const words of texts) {
    const vector = await embed(words);
    const start = performance.now();
    const { label } = heads.judge(words, vector).emotion;
    timesMs.push(performance.now() - start);
    counts[label] = (counts[label] ?? 0) + 1;
  }
  console.log(`${name} (${texts.length}):`, JSON.stringify(counts));
}

const prompts = scoredPrompts(folder);
for (const frustrated of [false, true]) {
  const texts = prompts.filter((prompt) => prompt.frustrated === frustrated).map(({ words }) => words);
  await report(frustrated ? 'frustrated prompts' : 'other prompts', texts);
}
console.log(`both heads: median ${timesMs.sort((a, b) => a - b)[timesMs.length >> 1]?.toFixed(2)} ms a prompt`);

const csv = readText(join(folder, 'emotion', 'github-incivility', 'annotated_comment_level.csv'));
const comments = [...csv.matchAll(INCIVILITY_ROW)].map(([, tone = '', body = '']) => ({ tone, body }));
for (const tone of ['None', 'Bitter frustration', 'Vulgarity']) {
  const ofTone = comments.filter((comment) => comment.tone === tone);
  const sample = ofTone.filter((_, index) => index % Math.ceil(ofTone.length / SAMPLE) === 0);
  const texts = sample.map(({ body }) => ownWords(body.replace(/^"|"$/g, '').replaceAll('""', '"')));
  await report(`issue comments marked ${tone}`, texts);
}
