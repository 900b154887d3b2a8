import type { Features } from './features.ts';

/** `width` is the vector's, and 0 for a head that reads features alone. */
export interface Shape {
  buckets: number;
  width: number;
  hidden: number;
  outputs: number;
}

export const LAYERS = ['features', 'input', 'inputBias', 'hidden', 'outputBias'] as const;
export type Layer = (typeof LAYERS)[number];
/** Each layer is a matrix stored by rows, with one row for each of its inputs. */
export type Weights = Record<Layer, Float32Array>;

export interface Input {
  /** Pairs of a feature's bucket and its strength. */
  features: [bucket: number, strength: number][];
  /** Absent when the encoder is not the one the head was trained on. */
  vector?: Float32Array;
}

export function layerSizes({ buckets, width, hidden, outputs }: Shape): Record<Layer, number> {
  return {
    features: buckets * outputs,
    input: width * hidden,
    inputBias: hidden,
    hidden: hidden * outputs,
    outputBias: outputs,
  };
}

/** FNV-1a. Features are hashed, so a head holds none of the words it was trained on. */
function bucketOf(name: string, buckets: number): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 0x01000193);
  return (hash >>> 8) % buckets;
}

export function inputOf(shape: Shape, features: Features, vector?: Float32Array): Input {
  return { features: [...features].map(([name, strength]) => [bucketOf(name, shape.buckets), strength]), vector };
}

/** Adds a multiple of one row of the matrix to `sum`. */
function addRow(sum: Float32Array, matrix: Float32Array, row: number, factor: number): void {
  if (factor === 0) return;
  const start = row * sum.length;
  for (let i = 0; i < sum.length; i++) sum[i] = (sum[i] as number) + factor * (matrix[start + i] as number);
}

/** `addRow` for every row. Taking them four at a time, as every layer's size allows, halves the heads' cost. */
function addProduct(sum: Float32Array, matrix: Float32Array, values: Float32Array): void {
  const width = sum.length;
  for (let row = 0; row < values.length; row += 4) {
    const [a = 0, b = 0, c = 0, d = 0] = [values[row], values[row + 1], values[row + 2], values[row + 3]];
    for (let i = 0, at = row * width; i < width; i++, at++) {
      const first = Math.fround((sum[i] as number) + a * (matrix[at] as number));
      const second = Math.fround(first + b * (matrix[at + width] as number));
      const third = Math.fround(second + c * (matrix[at + 2 * width] as number));
      sum[i] = third + d * (matrix[at + 3 * width] as number);
    }
  }
}

/** The vector's one hidden layer. */
export function hiddenOf(weights: Weights, { vector }: Input): Float32Array {
  const sum = weights.inputBias.slice();
  if (vector) addProduct(sum, weights.input, vector);
  return sum.map((value) => Math.max(0, value));
}

/** Each output's probability: a linear layer over the features and the hidden layer. */
export function predict(weights: Weights, input: Input, hidden = hiddenOf(weights, input)): Float32Array {
  const logits = weights.outputBias.slice();
  addProduct(logits, weights.hidden, hidden);
  for (const [bucket, strength] of input.features) addRow(logits, weights.features, bucket, strength);
  return logits.map((logit) => 1 / (1 + Math.exp(-logit)));
}
