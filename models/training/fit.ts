import { writeFileSync } from 'node:fs';
import { type Head, type HeadFile, type HeadName, headPath } from '../../src/inference/heads/head.ts';
import {
  hiddenOf,
  type Input,
  LAYERS,
  type Layer,
  layerSizes,
  predict,
  type Shape,
  type Weights,
} from '../../src/inference/heads/network.ts';

export interface Example {
  input: Input;
  /** The outputs that should fire. */
  targets: number[];
  weight?: number;
}

export interface Recipe {
  shape: Shape;
  epochs: number;
  batch: number;
  /** Adam's step size at the start; it falls to zero in a straight line. */
  rates: { features: number; others: number };
  /** The L2 penalty on the feature weights, against the loss summed over all examples. */
  penalty: number;
  /** The share of hidden units, and of whole vectors, left out of each example. */
  dropout: { hidden: number; vector: number };
}

type LayerState = Record<'weights' | 'gradient' | 'mean' | 'square', Float32Array>;

const SEED = 1;

/** A linear congruential generator: training is repeatable. */
function randomSource(): () => number {
  let state = SEED;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

const byLayer = <Value>(make: (layer: Layer) => Value): Record<Layer, Value> =>
  Object.fromEntries(LAYERS.map((layer) => [layer, make(layer)])) as Record<Layer, Value>;

const zeros = (shape: Shape): Weights => byLayer((layer) => new Float32Array(layerSizes(shape)[layer]));

/** Adds a multiple of `values` to one row of the matrix. */
function addToRow(matrix: Float32Array, row: number, values: Float32Array, factor: number): void {
  if (factor === 0) return;
  const start = row * values.length;
  for (let i = 0; i < values.length; i++) {
    matrix[start + i] = (matrix[start + i] as number) + factor * (values[i] as number);
  }
}

/** Adds the gradient of one example's cross-entropy. */
function backpropagate(
  weights: Weights,
  gradient: Weights,
  example: Example,
  recipe: Recipe,
  random: () => number,
): void {
  const { dropout } = recipe;
  const input = random() < dropout.vector ? { features: example.input.features } : example.input;
  const kept = 1 / (1 - dropout.hidden);
  const hidden = hiddenOf(weights, input).map((value) => (random() < dropout.hidden ? 0 : value * kept));
  const errors = predict(weights, input, hidden).map(
    (chance, output) => (chance - Number(example.targets.includes(output))) * (example.weight ?? 1),
  );
  addToRow(gradient.outputBias, 0, errors, 1);
  for (const [bucket, strength] of input.features) addToRow(gradient.features, bucket, errors, strength);
  const hiddenErrors = hidden.map((value, unit) => {
    if (value === 0) return 0;
    addToRow(gradient.hidden, unit, errors, value);
    return (
      kept * errors.reduce((sum, error, i) => sum + error * (weights.hidden[unit * errors.length + i] as number), 0)
    );
  });
  addToRow(gradient.inputBias, 0, hiddenErrors, 1);
  input.vector?.forEach((value, row) => void addToRow(gradient.input, row, hiddenErrors, value));
}

/** Takes one step of Adam on a layer, and clears its gradient. */
function adamStep({ weights, gradient, mean, square }: LayerState, rate: number, penalty: number): void {
  for (let i = 0; i < weights.length; i++) {
    const slope = (gradient[i] as number) + penalty * (weights[i] as number);
    const m = 0.9 * (mean[i] as number) + 0.1 * slope;
    const s = 0.99 * (square[i] as number) + 0.01 * slope * slope;
    weights[i] = (weights[i] as number) - (rate * m) / (Math.sqrt(s) + 0.01);
    mean[i] = m;
    square[i] = s;
  }
  gradient.fill(0);
}

export function fit(examples: Example[], recipe: Recipe): Weights {
  const { shape, epochs, batch, rates } = recipe;
  const random = randomSource();
  const [weights, gradient, mean, square] = [zeros(shape), zeros(shape), zeros(shape), zeros(shape)];
  weights.input = weights.input.map(() => random() - 0.5);
  weights.hidden = weights.hidden.map(() => (random() - 0.5) / 5);
  // Every label is rare.
  weights.outputBias.fill(-3);
  for (let epoch = 0; epoch < epochs; epoch++) {
    const order = examples.map((example) => ({ example, key: random() })).sort((a, b) => a.key - b.key);
    for (let start = 0; start < order.length; start += batch) {
      const slice = order.slice(start, start + batch);
      for (const { example } of slice) backpropagate(weights, gradient, example, recipe, random);
      const remaining = 1 - (epoch + start / order.length) / epochs;
      for (const layer of LAYERS) {
        const state = { weights: weights[layer], gradient: gradient[layer], mean: mean[layer], square: square[layer] };
        if (layer !== 'features') adamStep(state, rates.others * remaining, 0);
        else adamStep(state, rates.features * remaining, (recipe.penalty * slice.length) / order.length);
      }
    }
  }
  return weights;
}

export function saveHead(name: HeadName, { weights, ...head }: Head): void {
  const scales = byLayer((layer) => weights[layer].reduce((most, value) => Math.max(most, Math.abs(value)), 0) / 127);
  const layers = LAYERS.map((layer) => Int8Array.from(weights[layer], (value) => Math.round(value / scales[layer])));
  writeFileSync(headPath(name, 'bin'), Buffer.concat(layers.map(({ buffer }) => Buffer.from(buffer))));
  writeFileSync(headPath(name, 'json'), `${JSON.stringify({ ...head, scales } satisfies HeadFile)}\n`);
}
