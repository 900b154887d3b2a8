import { hash } from '../../base/hash.ts';
import { rulesOf } from '../../memory/rules/rulebook.ts';
import type { Capsule } from '../../protocol/capsule.ts';
import type { JournalEvent, SessionRef } from '../../protocol/journal.ts';
import type { ForgottenSpan } from '../../store/forgotten.ts';
import type { Workspace } from '../../store/workspace.ts';
import { idsOf } from '../sessions/ledger.ts';
import { textsOf } from './echoes.ts';
import { eventsOfTurn } from './turn-events.ts';

export interface Target {
  /** Whole ids. One that the workspace does not hold is still refused from now on. */
  ids?: string[];
  ruleIds?: string[];
  agentSessionId?: string;
  everything?: boolean;
}

/** All that is needed to erase, or to erase again after a crash. */
export interface Plan {
  ids: string[];
  ruleIds?: string[];
  capsules: Capsule[];
  spans: ForgottenSpan[];
  /** The words whose echoes in notes are to go too. */
  texts: string[];
  everything?: boolean;
}

/** Bounds the memory taken by a very large erasure; beyond it, notes are still found by the ids that they cite. */
const MAX_TEXT_CHARS = 8 << 20;

function spanOf({ agentKind, agentSessionId }: SessionRef, events: JournalEvent[], turnKey?: string): ForgottenSpan {
  const times = events.map(({ tsMs }) => tsMs).sort((a, b) => a - b);
  const last = times.at(-1) ?? 0;
  const range = turnKey
    ? { fromTsMs: times[0] ?? 0, toTsMs: last }
    : { fromTsMs: 0, toTsMs: Math.max(last, Date.now()) };
  const eventIds = turnKey ? events.flatMap(idsOf) : [];
  return { id: hash(agentKind, agentSessionId, turnKey), agentKind, agentSessionId, turnKey, ...range, eventIds };
}

export function planFor(workspace: Workspace, target: Target): Plan {
  const { capsules: log, journal } = workspace;
  const { ruleIds = [], agentSessionId, everything } = target;
  const isWanted = (of: Partial<SessionRef>): boolean =>
    everything === true || (agentSessionId !== undefined && of.agentSessionId === agentSessionId);
  const ids = [...new Set([...(target.ids ?? []), ...[...log.entries.values()].filter(isWanted).map(({ id }) => id)])];
  const plan: Plan = {
    ids,
    ruleIds,
    capsules: ids.flatMap((id) => log.get(id) ?? []),
    spans: [],
    texts: [],
    everything,
  };

  let room = MAX_TEXT_CHARS;
  const remember = (texts: string[]): void => {
    for (const text of texts) {
      room -= text.length;
      if (room > 0) plan.texts.push(text);
    }
  };
  const addSpan = (session: SessionRef, events: JournalEvent[], turnKey?: string): void => {
    plan.spans.push(spanOf(session, events, turnKey));
    remember(events.flatMap(textsOf));
  };

  remember(ruleIds.flatMap((id) => rulesOf(workspace).get(id)?.text ?? []));
  for (const capsule of plan.capsules) {
    const { agentKind, agentSessionId: sessionId, turnKey, intent, decision, rationale } = capsule;
    remember([intent, decision, rationale]);
    if (!agentKind || !sessionId || !turnKey || isWanted(capsule)) continue;
    const session = { agentKind, agentSessionId: sessionId };
    addSpan(session, eventsOfTurn([...journal.read(session)], turnKey), turnKey);
  }
  for (const session of journal.sessions().filter(isWanted)) addSpan(session, [...journal.read(session)]);
  return plan;
}
