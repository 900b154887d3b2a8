import { UsageError, UserError } from '../../base/errors.ts';
import type { CapsuleView } from '../../protocol/capsule.ts';
import type { dataMethods, WorkspaceInfo } from '../../protocol/core.ts';
import type { Handlers } from '../../protocol/method.ts';
import type { Workspace } from '../../store/workspace.ts';
import type { Workspaces } from '../../store/workspaces.ts';
import { bookOf } from '../facts/book.ts';
import { sourcesOfFact } from '../facts/telling.ts';
import { capsuleOfFact } from '../search/deciding.ts';
import { capsulesOf, inSession, isOwnTurn, oldestFirst } from './entries.ts';

export interface Found {
  workspace: Workspace;
  id: string;
}

/** Shorter than this, a slip of the finger would match a capsule too easily. */
const MIN_PREFIX = 4;
/** A plan is mostly corrected at once. */
const TURNS_AFTER = 3;

/** The capsule whose id is or starts with `prefix`, in each workspace that holds it. */
export function findCapsule(workspaces: Workspace[], prefix: string): Found[] {
  const found = workspaces.flatMap((workspace) => {
    const { entries } = workspace.capsules;
    if (entries.has(prefix)) return [{ workspace, id: prefix }];
    const ids = prefix.length < MIN_PREFIX ? [] : [...entries.keys()].filter((id) => id.startsWith(prefix));
    return ids.map((id) => ({ workspace, id }));
  });
  if (new Set(found.map(({ id }) => id)).size > 1) {
    throw new UsageError(`id: ${found.length} capsules start with ${prefix}. Give more of the id.`);
  }
  return found;
}

function view({ workspace, id }: Found): CapsuleView[] {
  const capsule = workspace.capsules.get(id);
  return capsule ? [workspace.view(capsule)] : [];
}

function turnsAfter({ capsules }: Workspace, turn: CapsuleView): CapsuleView['following'] {
  const later = [...capsules.entries.values()].filter(
    (entry) => isOwnTurn(entry) && inSession(entry, turn) && entry.tsMs > turn.tsMs,
  );
  const next = capsulesOf(capsules, later.sort(oldestFirst).slice(0, TURNS_AFTER));
  return next.length > 0 ? next.map(({ id, tsMs, intent, decision }) => ({ id, tsMs, intent, decision })) : undefined;
}

/** A fact's id opens the capsule in which its words were said, or else the fact itself. */
function factsAsCapsules(workspaces: Workspace[], prefix: string): CapsuleView[] {
  return (prefix.length < MIN_PREFIX ? [] : workspaces).flatMap((workspace) =>
    bookOf(workspace)
      .facts.filter(({ fact }) => fact.id.startsWith(prefix))
      .map((known) =>
        workspace.view(workspace.capsules.get(sourcesOfFact(known).capsuleIds[0] ?? '') ?? capsuleOfFact(known.fact)),
      ),
  );
}

export function describeWorkspace({ id, name, root, capsules }: Workspace): WorkspaceInfo {
  const entries = [...capsules.entries.values()];
  const decisions = entries.filter(({ decidedBy, supersededBy }) => decidedBy && !supersededBy).length;
  const lastTsMs = entries.reduce((last, { tsMs }) => Math.max(last, tsMs), 0) || null;
  return { id, name, root, capsules: entries.length, decisions, lastTsMs };
}

/** The methods that read stored data as it is. */
export function dataHandlers(workspaces: Workspaces): Handlers<typeof dataMethods> {
  return {
    async workspaces(scope) {
      const chosen = await workspaces.select({ all: scope.directory === undefined, ...scope });
      return chosen.map(describeWorkspace).sort((a, b) => (b.lastTsMs ?? 0) - (a.lastTsMs ?? 0));
    },
    show({ id }) {
      const [found] = findCapsule(workspaces.all(), id);
      const [capsule] = found ? view(found) : factsAsCapsules(workspaces.all(), id);
      if (!capsule) throw new UserError(`There is no capsule ${id}. \`waymark list\` shows the latest.`);
      return found && capsule.source === 'turn'
        ? { ...capsule, following: turnsAfter(found.workspace, capsule) }
        : capsule;
    },
    async export({ offset, limit, ...scope }) {
      const rows = (await workspaces.select(scope)).flatMap((workspace) =>
        [...workspace.capsules.entries.values()].map(({ id, tsMs }) => ({ workspace, id, tsMs })),
      );
      return rows
        .sort((a, b) => a.tsMs - b.tsMs)
        .slice(offset, offset + limit)
        .flatMap(view);
    },
  };
}
