/** A vector's signs, one bit for each dimension, fill this many 32-bit words. */
export const signWords = (dimensions: number): number => Math.ceil(dimensions / 32);

export function writeSigns(vector: Float32Array, target: Int32Array, start: number): void {
  for (let index = 0; index < vector.length; index++) {
    if ((vector[index] as number) > 0) (target[start + (index >> 5)] as number) |= 1 << (index & 31);
  }
}

/** Makes a unit vector's components integers, with room to spare when they are summed. */
const PRECISION = 4096;
/** Totals lose this many bits, which keeps them within the range for vectors of up to 4,096 dimensions. */
const COARSENESS = 7;
const TOTAL_RANGE = (64 * PRECISION) >> COARSENESS;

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
  const totals = new Int16Array(rows);
  for (let row = 0; row < rows; row++) {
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
    totals[row] = score >> COARSENESS;
  }
  return highest(totals, limit);
}

/** The places of the highest totals, best first and of equal ones the last. Counting them is quicker than sorting. */
function highest(totals: Int16Array, limit: number): number[] {
  const counts = new Int32Array(2 * TOTAL_RANGE);
  for (let at = 0; at < totals.length; at++) (counts[(totals[at] as number) + TOTAL_RANGE] as number)++;
  // Each count becomes the rank of the first place with that total.
  for (let total = counts.length - 1, rank = 0; total >= 0; total--) {
    const count = counts[total] as number;
    counts[total] = rank;
    rank += count;
  }
  const places = new Array<number>(Math.min(limit, totals.length));
  for (let at = totals.length - 1; at >= 0; at--) {
    const rank = (counts[(totals[at] as number) + TOTAL_RANGE] as number)++;
    if (rank < limit) places[rank] = at;
  }
  return places;
}
