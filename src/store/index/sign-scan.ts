/** A vector's signs, one bit for each dimension, fill this many 32-bit words. */
export const signWords = (dimensions: number): number => Math.ceil(dimensions / 32);

export function writeSigns(vector: Float32Array, target: Int32Array, start: number): void {
  for (let index = 0; index < vector.length; index++) {
    if ((vector[index] as number) > 0) (target[start + (index >> 5)] as number) |= 1 << (index & 31);
  }
}

/** Makes a unit vector's components integers, with room to spare when they are summed. */
const PRECISION = 4096;

/** For each byte of signs and each value it can have, the sum of the query's components under the bits that are set. */
function byteScores(query: Float32Array): Int16Array {
  const scores = new Int16Array(signWords(query.length) * 4 * 256);
  for (let dimension = 0; dimension < query.length; dimension++) {
    const component = Math.round((query[dimension] as number) * PRECISION);
    const start = (dimension >> 3) << 8;
    const bit = 1 << (dimension & 7);
    for (let lower = 0; lower < bit; lower++)
      scores[start + bit + lower] = (scores[start + lower] as number) + component;
  }
  return scores;
}

/**
 * The rows whose signs agree best with the query, of `rows` that lie `stride` words apart and end with their signs.
 * The query keeps its precision, which ranks far better than a Hamming distance and costs no more.
 */
export function scanSigns(
  query: Float32Array,
  words: Int32Array,
  stride: number,
  rows: number,
  limit: number,
): number[] {
  const scores = byteScores(query);
  const width = signWords(query.length);
  let best: { row: number; score: number }[] = [];
  let floor = -(2 ** 30);
  const cut = (): typeof best => best.sort((a, b) => b.score - a.score).slice(0, limit);

  // Newest first, so that of equal rows the recent ones are kept.
  for (let row = rows - 1; row >= 0; row--) {
    const end = (row + 1) * stride;
    let score = 0;
    for (let at = end - width, table = 0; at < end; at++, table += 1024) {
      const word = words[at] as number;
      score +=
        (scores[table | (word & 255)] as number) +
        (scores[table | 256 | ((word >>> 8) & 255)] as number) +
        (scores[table | 512 | ((word >>> 16) & 255)] as number) +
        (scores[table | 768 | (word >>> 24)] as number);
    }
    if (score > floor && best.push({ row, score }) === 2 * limit) {
      best = cut();
      floor = best.at(-1)?.score ?? floor;
    }
  }
  return cut().map(({ row }) => row);
}
