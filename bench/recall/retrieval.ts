import { setTimeout as sleep } from 'node:timers/promises';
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

/** A query does not wait for the cross-encoder to be fetched, so the benchmark does. */
async function awaitReranker(client: Client, { text, scope }: Question): Promise<void> {
  for (;;) {
    const [first] = await client.request('query', { ...scope, text });
    if (first?.match.relevance !== undefined) return;
    if (!(await client.request('status', {})).download) throw new Error('The cross-encoder cannot be had.');
    await sleep(1000);
  }
}

/** Prints how often a gold item leads the results of `query`, and how often one is among the first five. */
export async function scoreQueries(
  client: Client,
  name: string,
  questions: Question[],
  itemOf: (hit: Hit) => string | undefined,
): Promise<void> {
  if (questions[0]) await awaitReranker(client, questions[0]);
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
