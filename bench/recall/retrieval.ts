import type { Client } from '../../src/client/client.ts';
import type { Hit } from '../../src/features/search/api.ts';
import type { Scope } from '../../src/protocol/method.ts';
import type { Params } from '../../src/protocol/methods.ts';

export interface Question {
  text: string;
  gold: string[];
  scope: Scope;
}

/** Enough turns to hold five different sessions. */
const LIMIT = 30;

const ROWS: Record<string, Partial<Params<'query'>>> = {
  'keyword only': { mode: 'keyword' },
  'vector only': { mode: 'vector' },
  hybrid: { rerank: false },
  'hybrid, reranked (default)': {},
};

export const percent = (count: number, of: number): string => ((100 * count) / of).toFixed(1);

/** Prints how often a gold item leads the results of `query`, and how often one is among the first five. */
export async function scoreQueries(
  client: Client,
  name: string,
  questions: Question[],
  itemOf: (hit: Hit) => string | undefined,
): Promise<void> {
  console.log(`\n${name}: ${questions.length} questions, top 1 / top 5`);
  for (const [row, params] of Object.entries(ROWS)) {
    const ranks: number[] = [];
    for (const { text, gold, scope } of questions) {
      const hits = await client.request('query', { ...scope, ...params, text, limit: LIMIT });
      ranks.push([...new Set(hits.map(itemOf))].findIndex((item) => gold.includes(item ?? '')));
    }
    const within = (top: number): string =>
      percent(ranks.filter((rank) => rank >= 0 && rank < top).length, ranks.length);
    console.log(`  ${row.padEnd(28)}${within(1)} / ${within(5)}`);
  }
}
