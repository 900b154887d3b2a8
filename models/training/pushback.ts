// Scores the pushback head by cross-validation, then trains and saves it: npx tsx models/training/pushback.ts DATA
import { featuresOf } from '../../src/inference/heads/features.ts';
import { inputOf, predict, type Weights } from '../../src/inference/heads/network.ts';
import { dataFolder, extraPrompts, type Message, scoredPrompts, writtenExamples } from './data.ts';
import { type Example, fit, type Recipe, saveHead } from './fit.ts';
import { bestThreshold, f1, type Scored, tally } from './scores.ts';

/** Logistic regression on the features alone: the sentence vector tells the topic, and made the head no better. */
const RECIPE: Recipe = {
  shape: { buckets: 2 ** 17, width: 0, hidden: 0, outputs: 1 },
  epochs: 120,
  batch: Number.POSITIVE_INFINITY,
  rates: { features: 0.3, others: 0.3 },
  penalty: 0.1,
  dropout: { hidden: 0, vector: 0 },
};

interface Row extends Example {
  source: 'scored' | 'extra' | 'written';
  repository?: string;
}

function rowsOf(messages: (Message & { repository?: string })[], source: Row['source']): Row[] {
  return messages.flatMap(({ words, pushback, repository }) => {
    if (pushback === undefined) return [];
    const features = featuresOf(words);
    // Most written examples are pushback and few real prompts are. This feature takes up the difference.
    if (source === 'written') features.set('#written', 1);
    return { input: inputOf(RECIPE.shape, features), targets: pushback ? [0] : [], source, repository };
  });
}

const folder = dataFolder();
const rows = [
  ...rowsOf(scoredPrompts(folder), 'scored'),
  ...rowsOf(extraPrompts(folder), 'extra'),
  ...rowsOf(writtenExamples(), 'written'),
];
const repositories = [...new Set(rows.flatMap(({ repository }) => repository ?? []))];
const fitted = new Map<string, Weights>();

function fitWithout(heldOut: string[]): Weights {
  const key = heldOut.toSorted().join();
  const weights =
    fitted.get(key) ??
    fit(
      rows.filter(({ repository = '' }) => !heldOut.includes(repository)),
      RECIPE,
    );
  fitted.set(key, weights);
  return weights;
}

/** Scores a repository's prompts with a head that saw neither them nor the `unseen` repositories. */
function scoreHeldOut(repository: string, unseen: string[]): (Scored & Pick<Row, 'source'>)[] {
  const weights = fitWithout([repository, ...unseen]);
  return rows
    .filter((row) => row.repository === repository)
    .map(({ input, targets, source }) => ({
      chance: predict(weights, input)[0] as number,
      truth: targets.length > 0,
      source,
    }));
}

/** The threshold, chosen by cross-validation among the repositories that are left. */
function thresholdWithout(unseen: string[]): number {
  const others = repositories.filter((repository) => !unseen.includes(repository));
  return bestThreshold(others.flatMap((repository) => scoreHeldOut(repository, unseen)));
}

const verdicts = repositories.flatMap((repository) => {
  const threshold = thresholdWithout([repository]);
  return scoreHeldOut(repository, []).map((row) => ({ ...row, chance: Number(row.chance >= threshold) }));
});
for (const source of ['scored', 'extra']) {
  const counts = tally(
    verdicts.filter((row) => row.source === source),
    1,
  );
  console.log(`${source} prompts: F1 ${f1(counts).toFixed(3)}`, counts);
}

const thresholds = [thresholdWithout([])];
saveHead('pushback', { shape: RECIPE.shape, labels: ['pushback'], thresholds, weights: fitWithout([]) });
