// Trains and saves the emotion head, and scores it on GoEmotions: npx tsx models/training/emotion.ts DATA
import { join } from 'node:path';
import { featuresOf } from '../../src/inference/heads/features.ts';
import { loadHead } from '../../src/inference/heads/head.ts';
import { inputOf, predict, type Weights } from '../../src/inference/heads/network.ts';
import { dataFolder, extraPrompts, linesOf, type Message, writtenExamples } from './data.ts';
import { type Example, fit, type Recipe, saveHead } from './fit.ts';
import { average, bestThreshold, f1, type Scored, tally } from './scores.ts';
import { cachedEncoder, WIDTH } from './vectors.ts';

const RECIPE: Recipe = {
  shape: { buckets: 2 ** 15, width: WIDTH, hidden: 128, outputs: 28 },
  epochs: 6,
  batch: 256,
  rates: { features: 0.1, others: 0.01 },
  penalty: 0.1,
  // Leaving the vector out now and then teaches the head to work with another encoder too.
  dropout: { hidden: 0.3, vector: 0.15 },
};
/** The written examples are few beside 43,410 Reddit comments, and are all the head sees of an upset developer. */
const WRITTEN_WEIGHT = 4;

const folder = dataFolder();
const goEmotions = (name: string): string[] => linesOf(join(folder, 'emotion', 'goemotions', name));
const labels = goEmotions('emotions.txt');
const embed = await cachedEncoder();

async function exampleOf(text: string, targets: number[], weight = 1): Promise<Example> {
  return { input: inputOf(RECIPE.shape, featuresOf(text), await embed(text)), targets, weight };
}

async function comments(split: string): Promise<Example[]> {
  const examples: Example[] = [];
  for (const line of goEmotions(`${split}.tsv`)) {
    const [text = '', targets = ''] = line.split('\t');
    examples.push(await exampleOf(text, targets.split(',').map(Number)));
  }
  return examples;
}

async function messages(all: Message[], weight: number): Promise<Example[]> {
  const examples: Example[] = [];
  for (const { words, emotion } of all) {
    if (words && emotion) examples.push(await exampleOf(words, [labels.indexOf(emotion)], weight));
  }
  return examples;
}

function scoresByLabel(weights: Weights, examples: Example[]): Scored[][] {
  const rows = examples.map(({ input, targets }) => ({ chances: predict(weights, input), targets }));
  return labels.map((_, label) =>
    rows.map(({ chances, targets }) => ({ chance: chances[label] as number, truth: targets.includes(label) })),
  );
}

/** Scores the saved head, as the daemon loads it. */
function macroF1(examples: Example[]): string {
  const { weights, thresholds } = loadHead('emotion');
  const scores = scoresByLabel(weights, examples).map((rows, label) => f1(tally(rows, thresholds[label] as number)));
  return average(scores).toFixed(3);
}

const training = [
  ...(await comments('train')),
  ...(await messages(extraPrompts(folder), 1)),
  ...(await messages(writtenExamples(), WRITTEN_WEIGHT)),
];
const [dev, test] = [await comments('dev'), await comments('test')];
const weights = fit(training, RECIPE);
const thresholds = scoresByLabel(weights, dev).map(bestThreshold);
saveHead('emotion', { shape: RECIPE.shape, labels, thresholds, weights });

const wordsOnly = test.map(({ input, targets }) => ({ input: { features: input.features }, targets }));
console.log(`macro F1: dev ${macroF1(dev)}, test ${macroF1(test)}, test without the vector ${macroF1(wordsOnly)}`);
