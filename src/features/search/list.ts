import type { CapsuleView } from '../../protocol/capsule.ts';
import type { CapsuleEntry } from '../../store/capsule-log.ts';
import type { Workspace } from '../../store/workspace.ts';
import type { Listing } from './api.ts';
import { type Accepts, acceptor, passes } from './filters.ts';
import type { Indexer } from './indexer.ts';

/** A page of capsules, newest first. Only those on the page are read, unless a symbol is asked for. */
export async function listCapsules(indexers: Indexer[], listing: Listing): Promise<CapsuleView[]> {
  const rows: { entry: CapsuleEntry; workspace: Workspace; accepts: Accepts }[] = [];
  for (const indexer of indexers) {
    const { workspace } = indexer;
    const accepts = await acceptor(indexer, listing);
    for (const entry of workspace.capsules.entries.values()) {
      if (passes(entry, listing)) rows.push({ entry, workspace, accepts });
    }
  }
  // Sorted oldest first and then reversed, so that of two with one time the later arrival leads.
  rows.sort((a, b) => a.entry.tsMs - b.entry.tsMs).reverse();

  const page: CapsuleView[] = [];
  let skipped = 0;
  for (const { entry, workspace, accepts } of rows) {
    if (!accepts(entry) || skipped++ < listing.offset) continue;
    const capsule = workspace.capsules.get(entry.id);
    if (capsule && page.push(workspace.view(capsule)) === listing.limit) break;
  }
  return page;
}
