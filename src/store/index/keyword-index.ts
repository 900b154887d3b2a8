import type { Table } from '@lancedb/lancedb';
import { day } from '../../base/text.ts';
import type { Capsule } from '../../protocol/capsule.ts';
import { IndexTable, stampsIn } from './index-table.ts';
import { loadLance } from './load-lance.ts';
import { searchableText } from './passages.ts';
import type { Scored, Stamp } from './stamp.ts';
import { termsOf } from './terms.ts';

export interface KeywordRow extends Stamp {
  terms: string[];
}

export interface KeywordOptions {
  /** Only rows that have every term. */
  all?: boolean;
  withTerms?: boolean;
}

export interface KeywordHit extends Scored {
  /** The row's terms, joined by spaces, if they were asked for. */
  terms?: string;
}

const MONTH = new Intl.DateTimeFormat('en-US', { month: 'long', year: 'numeric' });

/** A capsule is found by its text and by its date, as in "the outage in March" or 2026-03-09. */
export function keywordsOf(capsule: Capsule): string[] {
  return termsOf(`${searchableText(capsule)}\n${MONTH.format(capsule.tsMs)} ${day(capsule.tsMs).replaceAll('-', '')}`);
}

/** Adds the matching rows that the index lacks to its hits. With all the terms, one scores as the best of those. */
export function withUnindexed(
  hits: KeywordHit[],
  rows: KeywordRow[],
  terms: string[],
  { all }: KeywordOptions = {},
): KeywordHit[] {
  const found = rows.flatMap((row) => {
    const share = terms.filter((term) => row.terms.includes(term)).length / terms.length;
    return (all ? share === 1 : share > 0)
      ? { ...row, score: share * (hits[0]?.score ?? 1), terms: row.terms.join(' ') }
      : [];
  });
  return [...found, ...hits].sort((a, b) => b.score - a.score);
}

/** The terms are ready as they are, so LanceDB only splits them at spaces. */
async function indexTerms(table: Table): Promise<void> {
  const { Index } = await loadLance();
  const asTheyAre = { lowercase: false, stem: false, removeStopWords: false, asciiFolding: false, maxTokenLength: 256 };
  await table.createIndex('terms', { config: Index.fts({ baseTokenizer: 'whitespace', ...asTheyAre }) });
}

/** A row of terms for each capsule, under LanceDB's full-text index. */
export class KeywordIndex {
  readonly table: IndexTable;
  /** Raise the number when the terms of a text change. */
  readonly recipe = 'terms 1';

  constructor(folder: string) {
    this.table = new IndexTable(folder, 'keywords', indexTerms);
  }

  async *stamps(): AsyncGenerator<Stamp[]> {
    for await (const page of this.table.pages(['id', 'textHash'])) yield stampsIn(page);
  }

  add(rows: KeywordRow[]): Promise<void> {
    return this.table.append(this.recipe, {
      id: rows.map(({ id }) => id),
      textHash: rows.map(({ textHash }) => textHash),
      terms: rows.map(({ terms }) => terms.join(' ')),
    });
  }

  /** The rows with any of the terms, by BM25, best first. */
  async search(terms: string[], limit: number, { all, withTerms }: KeywordOptions = {}): Promise<KeywordHit[]> {
    const table = await this.table.open();
    if (!table || terms.length === 0) return [];
    const { MatchQuery, Operator } = await loadLance();
    const match = new MatchQuery(terms.join(' '), 'terms', { operator: all ? Operator.And : Operator.Or });
    const columns = ['id', 'textHash', '_score', ...(withTerms ? ['terms'] : [])];
    const rows = await table.query().fullTextSearch(match).select(columns).limit(limit).toArray();
    return rows.map(({ id, textHash, _score, terms }) => ({ id, textHash, score: _score, terms }));
  }
}
