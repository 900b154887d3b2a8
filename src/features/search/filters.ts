import type { Capsule } from '../../protocol/capsule.ts';
import { namesSession } from '../../protocol/journal.ts';
import type { CapsuleEntry } from '../../store/capsule-log.ts';
import { partsOf } from '../../store/index/terms.ts';
import type { Filters } from './api.ts';
import type { Indexer } from './indexer.ts';

export type Accepts = (entry: CapsuleEntry) => boolean;

/** Every filter that an entry can answer, without its capsule being read. */
export function passes(entry: CapsuleEntry, filters: Filters): boolean {
  const {
    sinceMs = 0,
    untilMs = Number.POSITIVE_INFINITY,
    agentKind,
    agentSessionId,
    emotion,
    failureMode,
    source,
  } = filters;
  return (
    entry.tsMs >= sinceMs &&
    entry.tsMs <= untilMs &&
    (agentKind === undefined || entry.agentKind === agentKind) &&
    (agentSessionId === undefined || namesSession(agentSessionId, entry.agentSessionId)) &&
    (emotion === undefined || entry.emotion === emotion) &&
    (failureMode === undefined || entry.failureMode === failureMode) &&
    (source === undefined || entry.source === source)
  );
}

const segments = (name: string): string =>
  `/${name
    .toLowerCase()
    .replace(/^\.[\\/]|[\\/]$|\(\)$/g, '')
    .replaceAll('\\', '/')}/`;

/** Whole steps of a path or of a dotted name: `cart.ts`, `src` and `total` are in `src/cart.ts` and `cart.total`. */
export function namesSymbol({ symbols, touchedPaths }: Capsule, symbol: string): boolean {
  const wanted = segments(symbol);
  const member = `.${wanted.slice(1)}`;
  return [...symbols, ...touchedPaths].map(segments).some((name) => name.includes(wanted) || name.endsWith(member));
}

/** A workspace's test for the filters. With a symbol it may read the capsule, so ask it only of likely results. */
export async function acceptor(indexer: Indexer, filters: Filters): Promise<Accepts> {
  const { symbol } = filters;
  if (symbol === undefined) return (entry) => passes(entry, filters);
  const { capsules } = indexer.workspace;
  const rows = await indexer.findKeywords(partsOf(symbol), 2 * capsules.entries.size + 100, { all: true });
  const mentioning = new Set(rows.map(({ id }) => id));
  return (entry) => {
    const capsule = mentioning.has(entry.id) && passes(entry, filters) && capsules.get(entry.id);
    return capsule ? namesSymbol(capsule, symbol) : false;
  };
}
