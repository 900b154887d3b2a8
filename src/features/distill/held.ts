import { countBy, sumBy } from 'es-toolkit';
import { day, oneLine } from '../../base/text.ts';
import type { Workspace } from '../../store/workspace.ts';
import { redact } from '../../text/redact.ts';
import { termsOf } from '../../text/terms.ts';
import type { Fact } from '../facts/api.ts';
import { bookOf, isSettled, type Known } from '../facts/book.ts';
import { tagged, untagged } from './digest.ts';

/** A fact in memory, with the record that worded it if the LLM did. */
export type Held = Pick<Known, 'fact' | 'distilled' | 'stored'>;

/** By the short ids that the model sees. */
export type Shown = Map<string, Held>;

/** What every session needs comes up again in any words and any language, so it is shown more readily. */
const GENERAL_BONUS = 0.3;

export const lastSaidMs = ({ sources, tsMs }: Fact): number => Math.max(tsMs, ...sources.map((source) => source.tsMs));

/** The user's own facts that stand or that they withdrew. A teammate's are neither sent nor changed. */
export function heldIn(workspace: Workspace): Held[] {
  return bookOf(workspace).facts.filter(
    ({ fact, stored }) => !fact.origin && (isSettled(fact) || (stored && fact.retiredBecause === 'retracted')),
  );
}

/** The ids that `forget` may reach a fact by. */
export function idsOf({ fact }: Held): string[] {
  return [fact.id, ...fact.sources.map(({ capsuleId }) => capsuleId)].filter((id) => id !== undefined);
}

/** As many facts as fit in `room` characters, oldest first: those whose rarer words and paths are most in `text`. */
export function relatedTo(text: string, all: Held[], room: number): Shown {
  const known = termsOf(text);
  const terms = all.map(({ fact }) => [...termsOf([fact.text, ...fact.paths].join(' '))]);
  const counts = new Map(Object.entries(countBy(terms.flat(), (term) => ` ${term}`)));
  const rarity = (term: string): number => Math.log(1 + all.length / (counts.get(` ${term}`) ?? 1));
  const ranked = all.map((held, at) => {
    const own = terms[at] ?? [];
    const share = sumBy(own, (term) => (known.has(term) ? rarity(term) : 0)) / (sumBy(own, rarity) || 1);
    return { held, rank: share + (held.distilled?.isGeneral || held.fact.kind === 'rule' ? GENERAL_BONUS : 0) };
  });
  let left = room;
  const chosen = ranked
    .sort((one, other) => other.rank - one.rank)
    .map(({ held }) => held)
    .filter(({ fact }) => {
      left -= fact.text.length;
      return left >= 0;
    })
    .sort((one, other) => lastSaidMs(one.fact) - lastSaidMs(other.fact));
  return new Map(chosen.map((held, at) => [`f${at + 1}`, held]));
}

/** `inFull` adds what a consolidation needs. */
export function listed(shown: Shown, inFull = false): string {
  const lines = [...shown].map(([id, { fact, distilled }]) => {
    const marks = [
      fact.kind,
      day(lastSaidMs(fact)),
      fact.status === 'confirmed' && 'confirmed',
      fact.status === 'retired' && 'withdrawn',
      inFull && distilled?.isGeneral && 'general',
    ];
    const words = inFull && fact.reason ? `${fact.text} Why: ${fact.reason}` : fact.text;
    return `${id} (${marks.filter(Boolean).join(', ')}) ${untagged(redact(oneLine(words)))}\n`;
  });
  return tagged('held', `\n${lines.join('')}`);
}
