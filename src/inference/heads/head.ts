import { readFileSync } from 'node:fs';
import { readText } from '../../base/files.ts';
import { packagePath } from '../../base/package-path.ts';
import { LAYERS, type Layer, layerSizes, type Shape, type Weights } from './network.ts';

export type HeadName = 'emotion' | 'pushback';

/** `models/<name>.json`. Beside it, `<name>.bin` holds the layers in order, one signed byte a weight. */
export interface HeadFile {
  shape: Shape;
  /** What one step of each layer's bytes is worth. */
  scales: Record<Layer, number>;
  labels: string[];
  /** The probability from which each label applies. */
  thresholds: number[];
}

export interface Head extends Omit<HeadFile, 'scales'> {
  weights: Weights;
}

export function headPath(name: HeadName, extension: 'json' | 'bin'): string {
  return packagePath('models', `${name}.${extension}`);
}

export function loadHead(name: HeadName): Head {
  const { scales, ...head }: HeadFile = JSON.parse(readText(headPath(name, 'json')));
  const bytes = new Int8Array(readFileSync(headPath(name, 'bin')));
  const sizes = layerSizes(head.shape);
  let end = 0;
  const layers = LAYERS.map((layer) => {
    end += sizes[layer];
    const scale = scales[layer];
    return [layer, new Float32Array(bytes.subarray(end - sizes[layer], end)).map((step) => step * scale)];
  });
  return { ...head, weights: Object.fromEntries(layers) };
}
