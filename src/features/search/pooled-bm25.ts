import type { Candidate } from './candidates.ts';

/** The usual constants, which are LanceDB's too. */
const K1 = 1.2;
const B = 0.75;

function occurrences(padded: string, term: string): number {
  let count = 0;
  for (let at = padded.indexOf(` ${term} `); at >= 0; at = padded.indexOf(` ${term} `, at + 1)) count++;
  return count;
}

/**
 * Scores keyword matches again, as one collection of `total` capsules, where LanceDB's scores do not compare: between
 * workspaces, as no word is rare in a small one, and in a young table, whose statistics miss most of its rows.
 */
export function poolBm25(candidates: Candidate[], terms: string[], total: number): void {
  const rows = candidates.flatMap((candidate) =>
    candidate.terms ? { candidate, padded: ` ${candidate.terms} ` } : [],
  );
  const meanLength = rows.reduce((sum, { padded }) => sum + padded.length, 0) / rows.length;
  for (const { candidate } of rows) candidate.bm25 = 0;
  for (const term of terms) {
    const matches = rows
      .map((row) => ({ ...row, count: occurrences(row.padded, term) }))
      .filter(({ count }) => count > 0);
    const idf = Math.log(1 + (total - matches.length + 0.5) / (matches.length + 0.5));
    for (const { candidate, padded, count } of matches) {
      candidate.bm25 += (idf * count * (K1 + 1)) / (count + K1 * (1 - B + (B * padded.length) / meanLength));
    }
  }
}
