import { UserError } from '../../base/errors.ts';
import type { Handlers } from '../../protocol/method.ts';
import type { Closure } from '../../protocol/pause.ts';
import type { Services } from '../../session/feature.ts';
import { readHead } from '../../store/checkout.ts';
import { type Place, requireFolder } from '../../store/workspaces.ts';
import type { capsuleMethods } from './api.ts';
import { readHistory } from './sources/git-history.ts';
import { findDocuments, ingestDocuments } from './sources/ingest.ts';
import { noteCapsule } from './sources/note.ts';
import { nothingIngested, storeChanged } from './sources/store.ts';

/** Years of most projects, and a few minutes of work for the encoder. */
const MOST_COMMITS = 5000;

const REASONS: Record<Closure, string> = {
  excluded: 'the `exclude` setting covers it',
  paused: 'it is paused until `waymark resume`',
  unreadable: 'what is excluded or paused cannot be read, and `waymark doctor` says why',
};

/** The methods that add to memory from outside a session. */
export function sourceHandlers({
  workspaces,
  gate,
}: Services): Pick<Handlers<typeof capsuleMethods>, 'note' | 'ingest'> {
  async function placeOf(directory: string): Promise<Place> {
    requireFolder(directory);
    const closure = gate.closure(directory);
    const place = closure ? undefined : await workspaces.open(directory);
    if (place && !gate.isPaused(place.workspace)) return place;
    throw new UserError(`Nothing is recorded in ${directory}: ${REASONS[closure ?? 'paused']}.`);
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
      const open = files.filter((path) => {
        const closure = gate.closure(path);
        if (closure) counts.skipped.push({ path, reason: REASONS[closure] });
        return !closure;
      });
      await ingestDocuments(place, open, counts, cancelled);
      const history = git ? await readHistory(place.root, MOST_COMMITS) : [];
      if (history) await storeChanged(place.workspace.capsules, history, counts);
      else counts.skipped.push({ path: place.root, reason: 'git shows no commits there' });
      return counts;
    },
  };
}
