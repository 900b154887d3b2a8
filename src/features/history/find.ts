import { UsageError, UserError } from '../../base/errors.ts';
import { oneLine } from '../../base/text.ts';

/** Enough to see how a prefix must go on. */
const CANDIDATES_SHOWN = 5;
const ID_LIMIT = 80;

/** The item with an id, or the only one whose id starts so. Throws when several fit. */
export function findById<Item>(
  items: Item[],
  wanted: string,
  idOf: (item: Item) => string,
  describe: (item: Item) => string,
): Item | undefined {
  const exact = items.filter((item) => idOf(item) === wanted);
  const matches = exact.length > 0 ? exact : items.filter((item) => idOf(item).startsWith(wanted));
  if (matches.length <= 1) return matches[0];
  const shown = matches
    .slice(0, CANDIDATES_SHOWN)
    .map((item) => `${oneLine(idOf(item), ID_LIMIT)} (${describe(item)})`);
  throw new UsageError(
    `${oneLine(wanted, ID_LIMIT)} fits ${matches.length}, among them ${shown.join(', ')}. Be more exact.`,
  );
}

export function notFound(noun: string, wanted: string, listing: string): never {
  throw new UserError(`There is no ${noun} ${oneLine(wanted, ID_LIMIT)}. \`waymark ${listing}\` lists them.`);
}
