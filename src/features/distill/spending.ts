import { sumBy, uniq } from 'es-toolkit';
import { day } from '../../base/amounts.ts';
import type { Llm } from '../../inference/types.ts';
import type { SessionRef } from '../../protocol/journal.ts';
import { sessionId } from '../../store/journal.ts';
import type { Workspace } from '../../store/workspace.ts';
import { readsIn, receiptsLog } from '../facts/distilled-log.ts';
import type { Selection } from '../history/selection.ts';
import type { OwnSpending } from './api.ts';

/** `sessions` are those that `selection` found. */
export function ownSpending(
  llm: Llm,
  sessions: (SessionRef & { workspace: Workspace })[],
  selection: Selection,
): OwnSpending | undefined {
  const { sinceTsMs = 0, agentKind, agentSessionId } = selection;
  const days = llm.history().filter((one) => one.day >= day(sinceTsMs));
  if (days.length === 0 && !llm.configured) return undefined;
  const ids = new Set(sessions.map(sessionId));
  const receipts = uniq(sessions.map(({ workspace }) => workspace))
    .flatMap((workspace) => receiptsLog.of(workspace).all())
    // A consolidation is of a whole workspace.
    .filter(({ tsMs, read }) => tsMs >= sinceTsMs && (read ? ids.has(sessionId(read)) : !agentKind && !agentSessionId));
  const reads = readsIn(receipts);
  const { tokens: tokensToday, dailyTokens } = llm.spending();
  return {
    calls: sumBy(days, ({ calls }) => calls),
    tokens: sumBy(days, ({ tokens }) => tokens),
    tokensToday,
    dailyTokens,
    distilling: {
      sessions: uniq(reads.map(sessionId)).length,
      tokens: sumBy(receipts, ({ tokens }) => tokens),
      sessionTokens: sumBy(reads, ({ tokens }) => tokens),
    },
  };
}
