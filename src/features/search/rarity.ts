import type { Capsule } from '../../protocol/capsule.ts';
import type { CapsuleLog } from '../../store/capsule-log.ts';
import { searchableText } from '../../store/index/passages.ts';
import { termsOf } from '../../store/index/terms.ts';
import { inSlices } from './slices.ts';

/** From 0 for a term that every capsule has, to 1 for one that none has. */
export type Rarity = (term: string) => number;

/** Enough to tell a project's everyday words from its specific ones, and read in under 100 ms. */
const SAMPLE = 200;
/** The sample is taken again when this share of it is new. */
const REFRESH_SHARE = 0.2;
/** Imagined capsules that have none of the terms. Without them, each word of a tiny memory would look common. */
const PRIOR_CAPSULES = 10;

/** Inverse document frequency, scaled so that it means the same in a memory of any size. */
export async function rarityAmong(capsules: Iterable<Capsule>): Promise<Rarity> {
  const counts = new Map<string, number>();
  const counted = await inSlices(capsules, (capsule) => {
    for (const term of new Set(termsOf(searchableText(capsule)))) counts.set(term, (counts.get(term) ?? 0) + 1);
    return [capsule.id];
  });
  const total = counted.length + PRIOR_CAPSULES + 1;
  return (term) => Math.log(total / ((counts.get(term) ?? 0) + 1)) / Math.log(total);
}

/** The rarity of terms among a workspace's latest capsules, which the prompt path can have without LanceDB. */
export class RaritySample {
  private sample: { size: number; rarity: Promise<Rarity> } | undefined;

  constructor(private readonly capsules: CapsuleLog) {}

  /** Only the first call waits for a sample. Later ones are served by the last while the next is taken. */
  get(): Promise<Rarity> {
    const { size } = this.capsules.entries;
    const last = this.sample;
    if (last && Math.abs(size - last.size) <= Math.min(last.size, SAMPLE) * REFRESH_SHARE) return last.rarity;
    const next = rarityAmong(this.latest());
    this.sample = { size, rarity: last?.rarity ?? next };
    next.then(
      () => (this.sample = { size, rarity: next }),
      () => (this.sample = undefined),
    );
    return this.sample.rarity;
  }

  private *latest(): Generator<Capsule> {
    for (const id of [...this.capsules.entries.keys()].slice(-SAMPLE)) {
      const capsule = this.capsules.get(id);
      if (capsule) yield capsule;
    }
  }
}
