export interface Scored {
  chance: number;
  truth: boolean;
}

export interface Tally {
  hits: number;
  fired: number;
  positives: number;
}

export function tally(rows: Scored[], threshold: number): Tally {
  const fired = rows.filter(({ chance }) => chance >= threshold);
  const positives = (among: Scored[]): number => among.filter(({ truth }) => truth).length;
  return { hits: positives(fired), fired: fired.length, positives: positives(rows) };
}

export function f1({ hits, fired, positives }: Tally): number {
  return hits === 0 ? 0 : (2 * hits) / (fired + positives);
}

export const average = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

/** The threshold with the best F1, averaged with its neighbours': with few positives the very peak is noise. */
export function bestThreshold(rows: Scored[]): number {
  const candidates = Array.from({ length: 80 }, (_, index) => (index + 2) / 100);
  const scores = candidates.map((threshold) => f1(tally(rows, threshold)));
  const smoothed = scores.map((_, index) => average(scores.slice(Math.max(0, index - 5), index + 6)));
  return candidates[smoothed.indexOf(Math.max(...smoothed))] as number;
}
