import { setImmediate as nextTick } from 'node:timers/promises';
import { hash } from '../../base/hash.ts';
import { turnCapsuleId } from '../../protocol/capsule.ts';
import type { JournalEvent, SessionRef } from '../../protocol/journal.ts';
import type { Erasure, Feature } from '../../session/feature.ts';
import { idsOf } from '../../session/ledger.ts';
import { type ForgottenSpan, promptPrint } from '../../store/forgotten.ts';
import { sessionId } from '../../store/journal.ts';
import type { Workspace } from '../../store/workspace.ts';
import { Quotations } from './quotations.ts';
import { type Derived, signalsId, Tracer } from './tracer.ts';
import { eventsByTurn } from './turn-events.ts';

export interface Target {
  /** Whole ids of capsules. One that the workspace does not hold is still refused from now on. */
  ids?: string[];
  ruleIds?: string[];
  /** Records that are already gone or changed, and that no note may go on quoting. */
  unquotableIds?: string[];
  sessions?: SessionRef[];
  everything?: boolean;
}

/** All that is needed to erase, or to erase again after a crash. It holds no text. */
export interface Plan extends Erasure {
  ids: string[];
  ruleIds?: string[];
  spans: ForgottenSpan[];
  /** The records and notes that were found to quote it, by workspace. */
  derivedIds?: Record<string, string[]>;
  /** The journals that hold such notes, by `sessionId`. */
  quoting?: string[];
}

function spanOf({ agentKind, agentSessionId }: SessionRef, events: JournalEvent[], turnKey?: string): ForgottenSpan {
  const times = events.map(({ tsMs }) => tsMs).sort((a, b) => a - b);
  const last = times.at(-1) ?? 0;
  const range = turnKey
    ? { fromTsMs: times[0] ?? 0, toTsMs: last }
    : { fromTsMs: 0, toTsMs: Math.max(last, Date.now()) };
  const eventIds = turnKey ? events.flatMap(idsOf) : [];
  const prompts = events.flatMap((event) =>
    event.type === 'prompt' ? { print: promptPrint(event.text), tsMs: event.tsMs } : [],
  );
  const id = hash(agentKind, agentSessionId, turnKey);
  return { id, agentKind, agentSessionId, turnKey, ...range, eventIds, prompts };
}

/** What was named: capsules, and the stretches of the journals that they were made from. */
async function named(workspace: Workspace, target: Target, quotations: Quotations): Promise<Plan> {
  const { capsules: log, journal } = workspace;
  const { ruleIds, everything } = target;
  const sessions = everything ? journal.sessions() : (target.sessions ?? []);
  const wholeSessions = new Set(sessions.map(sessionId));
  const isInWhole = ({ agentKind, agentSessionId }: Partial<SessionRef>): boolean =>
    everything === true ||
    Boolean(agentKind && agentSessionId && wholeSessions.has(sessionId({ agentKind, agentSessionId })));
  const members = sessions.length > 0 || everything ? [...log.entries.values()].filter(isInWhole) : [];
  const ids = [...new Set([...(target.ids ?? []), ...members.map(({ id }) => id)])];
  const spans: ForgottenSpan[] = [];
  const addSpan = (session: SessionRef, events: JournalEvent[], turnKey?: string): void => {
    spans.push(spanOf(session, events, turnKey));
    for (const event of events) quotations.addEvent(event);
  };
  for (const id of everything ? [] : ids) {
    const capsule = log.get(id);
    if (!capsule) continue;
    const { agentKind, agentSessionId, turnKey, decision } = capsule;
    quotations.add(decision, true);
    if (!agentKind || !agentSessionId || !turnKey || isInWhole(capsule)) continue;
    const session = { agentKind, agentSessionId };
    addSpan(session, (await eventsByTurn(journal.read(session))).get(turnKey) ?? [], turnKey);
  }
  for (const session of sessions) addSpan(session, [...journal.read(session)]);
  const capsules = ids
    .flatMap((id) => log.entries.get(id) ?? [])
    .map(({ id, source, foreign }) => ({ id, source, foreign }));
  return { ids, ruleIds, capsules, spans, everything, derivedIds: { [workspace.id]: target.unquotableIds ?? [] } };
}

/** Works out all that an erasure takes, in this workspace and in others. It changes nothing. */
export async function planFor(
  workspace: Workspace,
  target: Target,
  others: Workspace[],
  features: Feature[],
): Promise<{ plan: Plan; derived: Derived[] }> {
  const quotations = new Quotations();
  const plan = await named(workspace, target, quotations);
  const logs = features.flatMap((feature) => feature.logs ?? []);
  plan.revisedIds = plan.everything ? [] : features.flatMap((feature) => feature.madeFrom?.(workspace, plan) ?? []);
  const namedIds = new Set(plan.ids);
  const quoting = new Set<string>();
  let derived: Derived[] = [];
  for (const place of [workspace, ...others]) {
    const tracer = new Tracer(place, logs, plan, workspace, quotations);
    derived = derived.concat(tracer.records());
    for (const session of place === workspace && plan.everything ? [] : place.journal.sessions()) {
      for (const event of place.journal.read(session)) {
        if (tracer.scrubbed(session, event) === event) continue;
        quoting.add(session.id);
        if (event.type === 'note') tracer.ids.add(event.id);
        // A turn that loses its signals is revised, and a later note may have cited it.
        if (event.type === 'turn') tracer.ids.add(signalsId(session, event)).add(turnCapsuleId(session, event.turnKey));
      }
      await nextTick();
    }
    plan.derivedIds = { ...plan.derivedIds, [place.id]: [...tracer.ids].filter((id) => !namedIds.has(id)) };
  }
  return { plan: { ...plan, quoting: [...quoting] }, derived };
}
