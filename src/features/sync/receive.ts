import { isDeepStrictEqual } from 'node:util';
import type { SyncReport } from './api.ts';
import { type Row, requireFormat, rowSchema, splitKey, type ValidRow } from './format.ts';
import { type Arrivals, arrivalsOf } from './inbox.ts';
import { afterRow, type Entry, type Ledger } from './ledger.ts';
import type { Memory } from './memory.ts';

export type Tally = Pick<SyncReport, 'pushed' | 'pulled' | 'removalsPushed' | 'removalsPulled' | 'rejected'>;

/** What a page of rows means for this member. */
export interface Reception {
  arrivals: Arrivals;
  /** The ledger's changed entries. */
  entries: Entry[];
  /** The capsules to erase. */
  forgotten: string[];
  /** Whether a forgotten record was put again, by a member that had not yet heard. */
  hasStragglers: boolean;
}

/** Works out a page's effect and adds it to `tally`. It changes nothing else. A row that is read twice has none. */
export function receive(rows: Row[], memory: Memory, ledger: Ledger, me: string, tally: Tally): Reception {
  const entries = new Map<string, Entry>();
  const winners = new Map<string, ValidRow>();
  const forgotten = new Set<string>();
  const { capsules } = memory.workspace;
  let hasStragglers = false;
  for (const unchecked of rows) {
    requireFormat(unchecked.format);
    if (unchecked.op === 'tidy') continue;
    const row = rowSchema.safeParse(unchecked).data;
    if (!row) {
      tally.rejected++;
      continue;
    }
    const entry = afterRow(entries.get(row.key) ?? ledger.get(row.key), row, me);
    const [, id] = splitKey(row.key);
    entries.set(row.key, entry);
    winners.set(row.key, row);
    if (row.op === 'forget' && !(row.member === me && capsules.forgotten.has(id))) forgotten.add(id);
    hasStragglers ||= row.op === 'put' && entry.forget !== undefined;
  }

  const isNews = ({ key }: ValidRow): boolean => {
    const { print, stamp, forget } = entries.get(key) as Entry;
    return !forget && stamp === undefined && print !== ledger.get(key)?.print;
  };
  const arrivals = arrivalsOf(memory, [...winners.values()].filter(isNews));
  const erased = [...forgotten].filter((id) => capsules.entries.has(id));
  tally.pulled += arrivals.capsules.length + arrivals.rules.length + arrivals.fixes.length;
  tally.removalsPulled += Object.values(arrivals.withdrawn).flat().length + erased.length;
  tally.rejected += arrivals.rejected;
  const changed = [...entries.values()].filter((entry) => !isDeepStrictEqual(entry, ledger.get(entry.id)));
  return { arrivals, entries: changed, forgotten: [...forgotten], hasStragglers };
}
