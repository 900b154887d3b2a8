import type { Capsule } from '../../protocol/capsule.ts';
import type { CapsuleLog } from '../../store/capsule-log.ts';
import { sharedCount, termsOf } from '../../text/terms.ts';
import { capsulesOf, newestEntries } from '../capsules/entries.ts';
import type { Hit } from '../search/api.ts';

/** With this cosine a passage is about the topic even in other words; unrelated ones stay under 0.35. */
const CLOSE_MEANING = 0.45;
/** No matter is decided anew more often than this. */
const LONGEST_CHAIN = 50;

/** A search always has a best hit; a trace takes only those that are about its topic. */
export function isOnTopic(hit: Hit, topic: string): boolean {
  const terms = termsOf(topic);
  const found = sharedCount(terms, termsOf(hit.match.words.join(' ')));
  return (
    found * 2 > terms.size ||
    (terms.size === 0 && hit.match.words.length > 0) ||
    (hit.match.similarity ?? 0) >= CLOSE_MEANING
  );
}

export function isLink({ source, decision }: Capsule): boolean {
  return source !== 'checkpoint' && decision !== '';
}

/** The decisions that replaced these, or that they replaced, whatever words those use. */
export function restOfChains(log: CapsuleLog, capsules: Capsule[]): Capsule[] {
  const replaced = newestEntries(log, log.entries.size, ({ supersededBy }) => supersededBy !== undefined);
  const given = new Set(capsules.map(({ id }) => id));
  const chain = new Set(given);
  for (let step = 0, size = 0; step < LONGEST_CHAIN && size < chain.size; step++) {
    size = chain.size;
    for (const { id, supersededBy = id } of replaced) {
      if (chain.has(id) || chain.has(supersededBy)) chain.add(id).add(supersededBy);
    }
  }
  return capsulesOf(
    log,
    [...chain].filter((id) => !given.has(id)).map((id) => ({ id })),
  );
}
