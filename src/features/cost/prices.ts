import { createRequire } from 'node:module';
import type * as Table from '@pydantic/genai-prices';
import { LRUCache } from 'lru-cache';
import type { Settings } from '../../protocol/settings.ts';

export type Prices = Settings['prices'];
type Price = Prices[string];

/** A year of days for a dozen models. */
const listed = new LRUCache<string, { price?: Price }>({ max: 5000 });

/** The longest name that starts the model's id, so that one price covers a model's dated releases. */
export function ownPrice(modelId: string, prices: Prices): Price | undefined {
  const matches = Object.entries(prices).filter(([name]) => modelId.startsWith(name));
  return matches.sort(([a], [b]) => b.length - a.length)[0]?.[1];
}

function lookUp(modelId: string, day: string): Price | undefined {
  // The table is half a megabyte, so it is loaded by the first report and not by the daemon's start.
  const { calcPrice }: typeof Table = createRequire(import.meta.url)('@pydantic/genai-prices');
  const rates = calcPrice({}, modelId.slice(modelId.lastIndexOf('/') + 1), { timestamp: new Date(day) })?.model_price;
  // Usage is summed by day, which hides the long requests that some models charge more for.
  const [input, output, cacheRead, cacheWrite] = ['input', 'output', 'cache_read', 'cache_write'].map((kind) => {
    const rate = rates?.[`${kind}_mtok`];
    return typeof rate === 'object' ? rate.base : rate;
  });
  return input === undefined || output === undefined ? undefined : { input, output, cacheRead, cacheWrite };
}

/** What the model's maker asked on that day, from a table that is installed with Waymark and never fetched. */
export function listPrice(modelId: string, day: string): Price | undefined {
  const known = listed.get(`${day} ${modelId}`) ?? { price: lookUp(modelId, day) };
  listed.set(`${day} ${modelId}`, known);
  return known.price;
}
