import { turnCapsuleId } from '../../protocol/capsule.ts';
import type { SessionRef } from '../../protocol/journal.ts';
import type { Services } from '../../session/feature.ts';
import { notesLog } from '../../store/notes-log.ts';
import type { Workspace } from '../../store/workspace.ts';
import { groupBy } from '../history/tally.ts';
import { pastFixes } from './fix-memory.ts';
import { fixesLog } from './fixes-log.ts';
import { subjectOf } from './keys.ts';
import { projectFiles } from './project-files.ts';
import type { PastFix, PastWork } from './scene.ts';
import type { GuardParts } from './session-guard.ts';

/** The turns during which errors were worked on. An error may have many fixes, so the capsules are scanned once for all. */
function capsulesDuring(workspace: Workspace, fixes: PastFix[]): string[] {
  if (fixes.length === 0) return [];
  const sessions = new Set<string | undefined>(fixes.map(({ agentSessionId }) => agentSessionId));
  const ofSessions = [...workspace.capsules.entries.values()]
    .filter(({ agentSessionId }) => sessions.has(agentSessionId))
    .sort((a, b) => a.tsMs - b.tsMs);
  const bySession = groupBy(ofSessions, ({ agentSessionId }) => agentSessionId);
  return fixes.flatMap((fix) => {
    const turns = bySession.get(fix.agentSessionId)?.filter(({ tsMs }) => tsMs <= fix.tsMs) ?? [];
    const first = turns.findLastIndex(({ tsMs }) => tsMs <= fix.sinceTsMs);
    return turns.slice(Math.max(first, 0)).map(({ id }) => id);
  });
}

/** Each is read from disk while a prompt waits. */
export const PAST_TURNS = 30;

function workBetween({ capsules }: Workspace, ref: SessionRef, fromTsMs: number, toTsMs: number): PastWork[] {
  return [...capsules.entries.values()]
    .filter(({ source, foreign, tsMs }) => source === 'turn' && !foreign && tsMs >= fromTsMs && tsMs <= toTsMs)
    .filter((entry) => entry.agentSessionId !== ref.agentSessionId || entry.agentKind !== ref.agentKind)
    .sort((a, b) => a.tsMs - b.tsMs)
    .slice(-PAST_TURNS)
    .flatMap(({ id }) => capsules.get(id) ?? [])
    .map(({ id, touchedPaths, assistantText }) => ({ capsuleId: id, files: touchedPaths, reply: assistantText }));
}

/** Connects a session's guard to its workspace and the user's settings. */
export function guardParts(
  { settings, workspaces, gate, models }: Services,
  workspace: Workspace,
  ref: SessionRef,
): GuardParts {
  const sources = (): Workspace[] =>
    settings().search.allWorkspaces
      ? workspaces.all().filter((other) => other === workspace || !gate.isClosed(other))
      : [workspace];
  const notes = notesLog.of(workspace);
  const isQuieted = (subject: string): boolean =>
    notes.all().some(({ thumbsDown, keys }) => thumbsDown && keys.some((key) => subjectOf(key) === subject));
  return {
    ref,
    notes,
    models,
    fixes: fixesLog.of(workspace),
    preferences() {
      const { enabled, off } = settings().notes;
      return enabled ? { off, isQuieted } : undefined;
    },
    surroundings: (root, tsMs) => ({
      files: projectFiles(root),
      pastFixes: (signature) =>
        sources()
          .flatMap((source) => {
            const project = source === workspace ? undefined : source.name;
            return pastFixes(fixesLog.of(source).withKey(signature), signature, ref, tsMs).map((fix) => ({
              ...fix,
              project,
            }));
          })
          // The last fix is the one told, and this project's own is worth more than another's.
          .sort((a, b) => Number(!a.project) - Number(!b.project)),
      workSince: (fromTsMs) => workBetween(workspace, ref, fromTsMs, tsMs),
      capsulesOfFixes: (fixes) =>
        sources().flatMap((source) => {
          const own = fixes.filter(({ id }) => fixesLog.of(source).get(id));
          return capsulesDuring(source, own);
        }),
      capsuleOfTurn: (turnKey) => turnCapsuleId(ref, turnKey),
    }),
  };
}
