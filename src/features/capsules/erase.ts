import type { Erasure } from '../../session/feature.ts';
import type { CapsuleLog } from '../../store/capsule-log.ts';
import type { Workspace } from '../../store/workspace.ts';
import { checkpointId, updateCheckpoint } from './checkpoint.ts';
import { capsulesOf, inSession, isOwnTurn, oldestFirst } from './entries.ts';
import { extractLocally } from './extract/local.ts';
import type { Keeper } from './keeper.ts';

function turnsQuoting(log: CapsuleLog, commits: { id: string }[]): string[] {
  const subjects = new Set(capsulesOf(log, commits).map(({ decision }) => decision));
  const turns = subjects.size > 0 ? [...log.entries.values()].filter(isOwnTurn) : [];
  return turns.map(({ id }) => id).filter((id) => log.get(id)?.commits?.some(({ subject }) => subjects.has(subject)));
}

/** A forgotten turn's checkpoint, the next turn if that merely agreed to it, and the turns that name a forgotten commit. */
export function madeFrom(log: CapsuleLog, { capsules, spans }: Erasure): string[] {
  const doomed = new Set(capsules.map(({ id }) => id));
  const made = [...new Map(spans.map((span) => [checkpointId(span), span]))].flatMap(([checkpoint, session]) => {
    const turns = [...log.entries.values()].filter((entry) => isOwnTurn(entry) && inSession(entry, session));
    const answers = turns.sort(oldestFirst).filter(({ id }, at) => {
      const before = turns[at - 1]?.id ?? '';
      const turn = doomed.has(before) && !doomed.has(id) ? log.get(id) : undefined;
      return turn && extractLocally(turn, log.get(before)?.assistantText).intent !== extractLocally(turn).intent;
    });
    return [checkpoint, ...answers.map(({ id }) => id)];
  });
  const commits = capsules.filter(({ source }) => source === 'git');
  return [...made, ...turnsQuoting(log, commits)].filter((id) => log.entries.has(id) && !doomed.has(id));
}

/** Removes forgotten text from other capsules, and restores the choices that it had superseded. */
export async function eraseMemory({ capsules: log }: Workspace, keeper: Keeper, erasure: Erasure): Promise<void> {
  const revised = capsulesOf(log, erasure.revisedIds?.map((id) => ({ id })) ?? []);
  for (const turn of revised.filter(({ source }) => source === 'turn')) {
    const extractionError = turn.extractionMode === 'none' ? undefined : 'The turn that it answered was forgotten.';
    const answered = erasure.spans.some((span) => inSession(turn, span));
    // The commits that are left are found again in the background.
    log.put({ ...turn, ...(answered && { ...extractLocally(turn), extractionError }), commits: undefined });
  }
  await keeper.settle();
  for (const { source, agentKind = '', agentSessionId = '' } of revised)
    if (source === 'checkpoint') updateCheckpoint(log, { agentKind, agentSessionId });
  // Earlier revisions still hold the text.
  if (revised.length > 0) log.erase([]);
}
