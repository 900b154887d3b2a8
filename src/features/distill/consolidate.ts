import { compact, sumBy, takeRightWhile, uniq, uniqBy, zip } from 'es-toolkit';
import { hash } from '../../base/hash.ts';
import type { Distilled, Receipt } from '../facts/distilled-log.ts';
import { wordingOf } from './check.ts';
import { type Held, idsOf, lastSaidMs, relatedTo, type Shown } from './held.ts';
import { MOST_GENERAL, type Tidying } from './prompt.ts';

/** Changes between two consolidations: about a dozen sessions' worth, which makes it a tenth of the cost. */
export const CONSOLIDATE_EVERY = 40;
/** About 150 facts, or 11,000 tokens with their reasons. */
const ROOM = 27_000;
const MOST = { sources: 6, paths: 6, tasks: 5 };

type Worded = Held & { distilled: Distilled };

/** How many changes were made to the facts since they were last consolidated, or that was tried. */
export function changesSinceConsolidation(receipts: Receipt[]): number {
  return sumBy(
    takeRightWhile(receipts, ({ read }) => read !== undefined),
    ({ kept }) => kept,
  );
}

/** The facts to consolidate: the latest and the general ones, and as many of those nearest to them as fit. */
export function toConsolidate(all: Held[], records: Distilled[]): Shown {
  const latest = new Set(records.slice(-CONSOLIDATE_EVERY));
  const own = all.filter(
    ({ fact, distilled }) => fact.status === 'confirmed' || (fact.status === 'standing' && distilled),
  );
  const wanted = own.filter(({ distilled }) => distilled && (latest.has(distilled) || distilled.isGeneral));
  return relatedTo(wanted.map(({ fact }) => [fact.text, ...fact.paths].join(' ')).join('\n'), own, ROOM);
}

function merger(group: Worded[], wording: Pick<Distilled, 'text' | 'reason'>): Distilled {
  const records = group.map(({ distilled }) => distilled);
  const latest = records.at(-1) as Distilled;
  const sources = uniqBy(
    group.flatMap(({ fact }) => fact.sources),
    ({ quote }) => quote,
  );
  return {
    ...latest,
    ...wording,
    id: hash('merged', ...records.map(({ id }) => id)),
    tsMs: Math.max(...group.map(({ fact }) => lastSaidMs(fact))),
    action: 'merge',
    targetIds: group.map(({ fact }) => fact.id),
    kind: records.some(({ kind }) => kind === 'rule') ? 'rule' : latest.kind,
    paths: uniq(records.flatMap(({ paths }) => paths)).slice(0, MOST.paths),
    tasks: uniq(compact(zip(...records.map(({ tasks }) => tasks)).flat())).slice(0, MOST.tasks),
    sources: sources.sort((one, other) => one.tsMs - other.tsMs).slice(-MOST.sources),
    drawsOn: uniq(group.flatMap(idsOf)),
  };
}

function ending(old: Worded, by: Held): Distilled {
  return {
    ...old.distilled,
    id: hash('outdated', old.distilled.id, by.fact.id),
    tsMs: lastSaidMs(by.fact),
    action: 'retract',
    targetIds: [old.fact.id],
    tasks: [],
    isGeneral: false,
    sources: by.fact.sources.slice(-1),
    drawsOn: uniq([old, by].flatMap(idsOf)),
  };
}

/** Only the user's later word ends a rule, and only a later fact ends another. */
function mayOutdate({ fact: by }: Held, { fact: old }: Held): boolean {
  const isUsers = by.status === 'confirmed' || by.sources.some((source) => source.by === 'user');
  return lastSaidMs(by) > lastSaidMs(old) && (old.kind !== 'rule' || isUsers);
}

/** The records that carry out what the model may do of a consolidation, and how many of its changes it may not. */
export function consolidated(
  { duplicates, outdated, general }: Tidying,
  shown: Shown,
): { records: Distilled[]; dropped: number } {
  // Each fact takes part in one change at most.
  const open = new Map(
    [...shown].filter(
      (entry): entry is [string, Worded] => entry[1].fact.status === 'standing' && !!entry[1].distilled,
    ),
  );
  const chosen = new Set(general.filter((id) => shown.has(id)).slice(0, MOST_GENERAL));
  const isGeneral = (id: string): boolean =>
    chosen.size > 0 ? chosen.has(id) : shown.get(id)?.distilled?.isGeneral === true;
  const changes: Distilled[] = [];
  for (const { id, by } of outdated) {
    const [old, later] = [open.get(id), shown.get(by)];
    if (!old || !later || !mayOutdate(later, old)) continue;
    open.delete(id);
    changes.push(ending(old, later));
  }
  for (const { ids, ...given } of duplicates) {
    const group = [...open].filter(([id]) => ids.includes(id)).map(([, held]) => held);
    const wording = wordingOf(given);
    if (!wording || group.length < 2 || group.length < uniq(ids).length) continue;
    for (const id of ids) open.delete(id);
    changes.push({ ...merger(group, wording), isGeneral: ids.some(isGeneral) });
  }
  const revised = [...open].flatMap(([id, { distilled }]) =>
    distilled.isGeneral === isGeneral(id) ? [] : { ...distilled, isGeneral: isGeneral(id) },
  );
  return { records: [...changes, ...revised], dropped: duplicates.length + outdated.length - changes.length };
}
