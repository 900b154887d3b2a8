import type { Workspace } from '../../store/workspace.ts';
import { bookOf, factAt, isSettled } from '../facts/book.ts';
import type { MemorySummary } from './api.ts';

/** As many as the overview has room for. */
const LATEST = 5;

export function summariseMemory(workspaces: Workspace[]): MemorySummary {
  const entries = workspaces.flatMap(({ capsules }) => [...capsules.entries.values()]);
  const facts = workspaces
    .flatMap((workspace) => bookOf(workspace).facts.map((known) => factAt(workspace, workspace.root, known)))
    .filter(isSettled)
    .sort((a, b) => b.tsMs - a.tsMs);
  return {
    capsules: entries.length,
    facts: facts.length,
    agents: [...new Set(entries.flatMap(({ agentKind }) => agentKind || []))].sort(),
    latest: facts.slice(0, LATEST).map(({ tsMs, text }) => ({ tsMs, text })),
  };
}
