import { capsulesOf, inSession, isOwnTurn, newestEntries } from '../../../memory/entries.ts';
import { extractLocally } from '../../../memory/extract/local.ts';
import { checkpointId, updateCheckpoint } from '../../../memory/orient/checkpoint.ts';
import { rulesOf } from '../../../memory/rules/rulebook.ts';
import { REACH_MS } from '../../../memory/sources/grounding.ts';
import type { Capsule } from '../../../protocol/capsule.ts';
import type { CapsuleLog } from '../../../store/capsule-log.ts';
import type { Workspace } from '../../../store/workspace.ts';
import type { Erasure } from '../../feature.ts';
import type { Keeper } from './keeper.ts';

function eraseRules(workspace: Workspace, { capsules, spans, ruleIds, everything }: Erasure): void {
  const ids = new Set(capsules.map(({ id }) => id));
  rulesOf(workspace).erase(
    (rule) =>
      everything === true ||
      ruleIds?.includes(rule.id) ||
      ids.has(rule.capsuleId ?? '') ||
      spans.some((span) => inSession(rule, span) && rule.tsMs >= span.fromTsMs && rule.tsMs <= span.toTsMs),
  );
}

/** Turns lose the subjects of forgotten commits. */
function unground(log: CapsuleLog, commits: Capsule[]): void {
  const subjects = new Set(commits.map(({ decision }) => decision));
  const isNear = (tsMs: number): boolean => commits.some((commit) => Math.abs(commit.tsMs - tsMs) <= REACH_MS);
  const near = newestEntries(log, log.entries.size, (entry) => isOwnTurn(entry) && isNear(entry.tsMs));
  for (const { id } of near) {
    const turn = log.get(id);
    const kept = turn?.commits?.filter(({ subject }) => !subjects.has(subject));
    if (turn && kept && kept.length !== turn.commits?.length) log.put({ ...turn, commits: kept });
  }
}

function answers(turn: Capsule, earlier: Capsule): boolean {
  return extractLocally(turn, earlier.assistantText).intent !== extractLocally(turn).intent;
}

/** An LLM that reworded a bare "yes" was told what it agreed to. */
function unword(log: CapsuleLog, forgotten: Capsule, session: Capsule[]): void {
  const next = session.findLast(({ tsMs }) => tsMs >= forgotten.tsMs);
  if (!next || next.extractionMode === 'none' || !answers(next, forgotten)) return;
  log.put({ ...next, ...extractLocally(next), extractionError: 'The turn that it answered was forgotten.' });
}

/** Removes forgotten text from rules and from other capsules, and restores the choices that it had superseded. */
export async function eraseMemory(workspace: Workspace, keeper: Keeper, erasure: Erasure): Promise<void> {
  const log = workspace.capsules;
  const turns = erasure.capsules.filter(({ source }) => source === 'turn');
  eraseRules(workspace, erasure);
  await keeper.settle();
  const bytes = log.bytes;
  unground(
    log,
    erasure.capsules.filter(({ source }) => source === 'git'),
  );
  const sessions = new Map(
    erasure.spans.map(({ agentKind, agentSessionId }) => [
      checkpointId({ agentKind, agentSessionId }),
      { agentKind, agentSessionId },
    ]),
  );
  for (const [id, session] of sessions) {
    const left = capsulesOf(
      log,
      newestEntries(log, log.entries.size, (entry) => isOwnTurn(entry) && inSession(entry, session)),
    );
    for (const turn of turns) if (inSession(turn, session)) unword(log, turn, left);
    if (log.entries.has(id)) updateCheckpoint(log, session);
  }
  // Earlier revisions still hold the text, as may those of a checkpoint revised a moment ago.
  if (log.bytes > bytes || [...sessions.keys()].some((id) => log.entries.has(id))) log.erase([]);
}
