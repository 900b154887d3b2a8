import { inSlices } from '../../base/pace.ts';
import type { Models, Reading } from '../../inference/types.ts';
import type { Capsule } from '../../protocol/capsule.ts';
import type { CapsuleEntry, CapsuleLog } from '../../store/capsule-log.ts';
import { type Passage, passagesOf } from '../../store/index/passages.ts';
import type { Embedded } from '../../store/index/sketches.ts';
import { capsuleAt } from '../../store/index/stamp.ts';
import type { VectorIndex } from '../../store/index/vector-index.ts';

interface Pass extends Embedded {
  prompt?: Reading;
  reply?: Reading;
}

/** A teammate's capsule is left as its author made it. */
export function lacksEmotion({ source, emotion, foreign }: CapsuleEntry): boolean {
  return source === 'turn' && emotion === undefined && !foreign;
}

/** One pass of the encoder for each passage gives the vectors and the emotions. Null if the encoder has gone. */
async function encode(models: Models, { id, textHash }: CapsuleEntry, passages: Passage[]): Promise<Pass | null> {
  const pass: Pass = { id, textHash, passages: [] };
  for (const { text, role } of passages) {
    const reading = role && (await models.read(text, 'last'));
    const vector = role ? reading?.vector : (await models.embed([text], 'last'))?.[0];
    if (!vector) return null;
    if (role && reading) pass[role] = reading;
    pass.passages.push({ vector, length: text.length });
  }
  return pass;
}

/** The revision that adds the emotions, unless the capsule has them or has changed meanwhile. */
function withEmotions(capsules: CapsuleLog, { prompt, reply, ...stamp }: Pass): Capsule[] {
  const capsule = capsuleAt(capsules, stamp);
  if (!capsule || !prompt || capsule.origin) return [];
  const { userEmotion = prompt.emotion, pushback = prompt.pushback, assistantEmotion = reply?.emotion } = capsule;
  if (userEmotion === capsule.userEmotion && assistantEmotion === capsule.assistantEmotion) return [];
  return [{ ...capsule, userEmotion, pushback, assistantEmotion }];
}

/** Gives the `fresh` entries their vectors, and all of them their emotions. False if the encoder has gone. */
export async function embedCapsules(
  { models, capsules, index }: { models: Models; capsules: CapsuleLog; index: VectorIndex },
  entries: CapsuleEntry[],
  fresh: (entry: CapsuleEntry) => boolean,
): Promise<boolean> {
  const { recipe } = index;
  // All at once, so that no encoder waits for the daemon between two passes.
  const encoding = await inSlices(entries, (entry) => {
    const capsule = capsuleAt(capsules, entry);
    const passages = capsule && passagesOf(capsule).filter(({ role }) => role || fresh(entry));
    return passages ? [encode(models, entry, passages)] : [];
  });
  const passes = (await Promise.all(encoding)).filter((pass) => pass !== null);
  if (passes.length < encoding.length || index.recipe !== recipe) return false;
  const freshIds = new Set(entries.filter(fresh).map(({ id }) => id));
  const embedded = passes.filter(({ id }) => freshIds.has(id));
  capsules.put(...passes.flatMap((pass) => withEmotions(capsules, pass)));
  if (embedded.length > 0) await index.add(embedded);
  return true;
}
