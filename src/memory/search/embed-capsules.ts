import type { Models, Reading } from '../../inference/types.ts';
import type { Capsule } from '../../protocol/capsule.ts';
import type { CapsuleEntry, CapsuleLog } from '../../store/capsule-log.ts';
import { passagesOf } from '../../store/index/passages.ts';
import type { Embedded, VectorIndex } from '../../store/index/vector-index.ts';

interface Pass extends Embedded {
  prompt?: Reading;
  reply?: Reading;
}

/** A teammate's capsule is left as its author made it. */
export function lacksEmotion({ source, emotion, foreign }: CapsuleEntry): boolean {
  return source === 'turn' && emotion === undefined && !foreign;
}

/** One pass of the encoder for each passage gives the vectors and the emotions. Null if the encoder has gone. */
async function encode(models: Models, entry: CapsuleEntry, capsule: Capsule, whole: boolean): Promise<Pass | null> {
  const pass: Pass = { id: entry.id, textHash: entry.textHash, passages: [] };
  const passages = passagesOf(capsule).filter(({ role }) => whole || role);
  const encoded = await Promise.all(
    passages.map(async ({ text, role }) => {
      const reading = role && (await models.read(text, 'background'));
      if (role && reading) pass[role] = reading;
      const vector = role ? reading?.vector : (await models.embed([text], 'background'))?.[0];
      return vector ? [{ vector, length: text.length }] : [];
    }),
  );
  pass.passages = encoded.flat();
  return pass.passages.length === passages.length ? pass : null;
}

/** The revision that adds the emotions, unless the capsule has them or has changed meanwhile. */
function withEmotions(capsules: CapsuleLog, { id, textHash, prompt, reply }: Pass): Capsule[] {
  const capsule = capsules.entries.get(id)?.textHash === textHash ? capsules.get(id) : undefined;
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
  const passes = await Promise.all(
    entries.flatMap((entry) => {
      const capsule = capsules.get(entry.id);
      return capsule ? encode(models, entry, capsule, fresh(entry)) : [];
    }),
  );
  if (!passes.every((pass) => pass !== null) || index.recipe !== recipe) return false;
  const freshIds = new Set(entries.filter(fresh).map(({ id }) => id));
  const embedded = passes.filter(({ id }) => freshIds.has(id));
  capsules.put(...passes.flatMap((pass) => withEmotions(capsules, pass)));
  if (embedded.length > 0) await index.add(embedded);
  return true;
}
