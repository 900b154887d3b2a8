import { UserError } from '../../../base/errors.ts';
import { isExcluded } from '../../../base/paths.ts';
import { readHistory } from '../../../memory/sources/git-history.ts';
import { findDocuments, ingestDocuments } from '../../../memory/sources/ingest.ts';
import { noteCapsule } from '../../../memory/sources/note.ts';
import { nothingIngested, storeChanged } from '../../../memory/sources/store.ts';
import type { memoryMethods } from '../../../protocol/memory.ts';
import type { Handlers } from '../../../protocol/method.ts';
import { readHead } from '../../../store/checkout.ts';
import { type Place, requireFolder } from '../../../store/workspaces.ts';
import type { Services } from '../../feature.ts';

/** Years of most projects, and a few minutes of work for the encoder. */
const MOST_COMMITS = 5000;

/** The methods that add to memory from outside a session. */
export function sourceHandlers({
  workspaces,
  settings,
}: Services): Pick<Handlers<typeof memoryMethods>, 'note' | 'ingest'> {
  function placeOf(directory: string): Promise<Place> {
    requireFolder(directory);
    if (isExcluded(directory, settings().exclude)) {
      throw new UserError(`Nothing is recorded in ${directory}: the \`exclude\` setting covers it.`);
    }
    return workspaces.open(directory);
  }

  return {
    async note({ directory, text, agentKind }) {
      const { workspace, root } = await placeOf(directory);
      const capsule = noteCapsule(text, Date.now(), { agentKind, ...readHead(root) });
      workspace.capsules.put(capsule);
      return workspace.view(capsule);
    },

    async ingest({ directory, paths, git }, cancelled) {
      const files = await findDocuments(paths);
      const place = await placeOf(directory);
      const counts = nothingIngested();
      const excluded = files.filter((file) => isExcluded(file, settings().exclude));
      counts.skipped.push(...excluded.map((path) => ({ path, reason: 'the `exclude` setting covers it' })));
      await ingestDocuments(
        place,
        files.filter((file) => !excluded.includes(file)),
        counts,
        cancelled,
      );
      const history = git ? await readHistory(place.root, MOST_COMMITS) : [];
      if (history) await storeChanged(place.workspace.capsules, history, counts);
      else counts.skipped.push({ path: place.root, reason: 'git shows no commits there' });
      return counts;
    },
  };
}
