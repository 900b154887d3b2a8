import { hash } from '../../base/hash.ts';
import { parseBody, type ValidRow } from './format.ts';
import { ruleSchema } from './records.ts';

/** What this member knows of one key. It holds no text. */
export interface Entry {
  /** The key. */
  id: string;
  /** A hash of the record in the store. Only a pull sets it, so a push counts once it has been read back. */
  print?: string;
  /** Present if the record was made here: its stamp when the store agreed with it, or `UNSETTLED`. */
  stamp?: string;
  /** Whether the store is yet to be told that it is forgotten, or has been. */
  forget?: 'owed' | 'told';
  /** For a rule, the turn in which it was said. */
  capsuleId?: string;
}

export const UNSETTLED = '';

export interface Ledger {
  get(key: string): Entry | undefined;
  all(): Entry[];
  put(...entries: Entry[]): void;
}

/** A ledger in memory, for a dry run to write on. */
export function draftLedger(entries: Entry[]): Ledger {
  const known = new Map(entries.map((entry) => [entry.id, entry]));
  return {
    get: (key) => known.get(key),
    all: () => [...known.values()],
    put(...revised) {
      for (const entry of revised) known.set(entry.id, entry);
    },
  };
}

/** The entry once a row has been read by the member `me`. */
export function afterRow(entry: Entry | undefined, { op, key, member, body }: ValidRow, me: string): Entry {
  if (op === 'forget') return { id: key, forget: entry?.forget === 'owed' && member !== me ? 'owed' : 'told' };
  if (entry?.forget) return entry;
  if (op === 'withdraw') return { id: key };
  const capsuleId = key.startsWith('rule:') ? ruleSchema.safeParse(parseBody(body)).data?.capsuleId : undefined;
  return { id: key, print: hash(body), stamp: entry?.stamp, capsuleId };
}

/** The entry for a table that is not the one it was made for: all that was sent has to be sent again. */
export function afresh({ id, stamp, forget }: Entry): Entry {
  return forget ? { id, forget: 'owed' } : { id, stamp: stamp === undefined ? undefined : UNSETTLED };
}
