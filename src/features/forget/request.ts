import type { z } from 'zod';
import { UsageError } from '../../base/errors.ts';
import { oneLine } from '../../base/text.ts';
import { namesSession } from '../../protocol/journal.ts';
import { isUniqueId, type SessionFile } from '../../store/journal.ts';
import type { Workspace } from '../../store/workspace.ts';
import type { Workspaces } from '../../store/workspaces.ts';
import { findCapsule } from '../capsules/reading.ts';
import { bookOf } from '../facts/book.ts';
import { readLog } from '../facts/read-log.ts';
import { rulesLog } from '../facts/rules/rulebook.ts';
import type { Forgotten, forgetMethods } from './api.ts';
import type { Forgetter } from './forgetter.ts';

type ForgetRequest = z.output<typeof forgetMethods.forget.params>;
type Held = { workspace: Workspace; session: SessionFile };

/** As `waymark rules` lists them. A shorter id could be meant for a capsule. */
const RULE_PREFIX = 8;
/** More than anyone reads before answering. */
const MOST_NAMED = 100;
const TEXT_LIMIT = 100;

function rulesNamed(workspace: Workspace, prefixes: string[]): string[] {
  const ids = rulesLog
    .of(workspace)
    .all()
    .map(({ id }) => id);
  return ids.filter((id) => prefixes.some((prefix) => prefix.length >= RULE_PREFIX && id.startsWith(prefix)));
}

/** One rule has one id in every project, so only the project at hand loses it, or else the only one that has it. */
function ruleHolders(all: Workspace[], here: Workspace[], prefixes: string[]): Workspace[] {
  const holders = all.filter((workspace) => rulesNamed(workspace, prefixes).length > 0);
  const near = holders.filter((workspace) => here.includes(workspace));
  if (near.length > 0) return near;
  if (holders.length <= 1) return holders;
  throw new UsageError(`Several workspaces have that rule. Add ${holders.map(({ id }) => `--in ${id}`).join(' or ')}.`);
}

/** A short id such as `default` recurs in sessions that have nothing to do with each other, and only one is meant. */
function sessionNamed(all: Held[], { agentSessionId = '', agentKind }: ForgetRequest, here: Workspace[]): Held[] {
  const same = all.filter(
    ({ session }) =>
      namesSession(agentSessionId, session.agentSessionId) && (agentKind ?? session.agentKind) === session.agentKind,
  );
  const [id = '', other] = new Set(same.map(({ session }) => session.agentSessionId));
  if (other) throw new UsageError(oneLine(`${agentSessionId} starts both ${id} and ${other}. Give the whole id.`));
  const near = isUniqueId(id) ? [] : same.filter(({ workspace }) => here.includes(workspace));
  const found = near.length > 0 ? near : same;
  const agents = new Set(found.map(({ session }) => session.agentKind));
  if (agents.size <= 1 && (found.length <= 1 || isUniqueId(id))) return found;
  const choices = found.map(({ workspace, session }) => `--agent ${session.agentKind} --in ${workspace.id}`);
  throw new UsageError(oneLine(`Several sessions have the id ${agentSessionId}. Add ${choices.join(' or ')}.`));
}

/** The `forget` method: finds what was named, lists all that goes with it, and erases it. */
export async function forget(request: ForgetRequest, workspaces: Workspaces, forgetter: Forgetter): Promise<Forgotten> {
  const { ids, agentSessionId, wholeWorkspace, dryRun, directory, workspaceId } = request;
  if (ids.length === 0 && !agentSessionId && !wholeWorkspace) {
    throw new UsageError('ids: expected some, or else agentSessionId or wholeWorkspace');
  }
  const here = wholeWorkspace || directory || workspaceId ? await workspaces.select(request) : [];
  const capsules = ids.flatMap((id) => findCapsule(workspaces.all(), id));
  const held = (agentSessionId ? workspaces.all() : []).flatMap((workspace) =>
    workspace.journal.sessions().map((session) => ({ workspace, session })),
  );
  const sessions = sessionNamed(held, request, here);
  const withRules = ruleHolders(workspaceId ? here : workspaces.all(), here, ids);
  const result: Forgotten = { matched: 0, sessions: 0, rules: 0, affected: [] };
  const list = (kind: string, fate: 'erased' | 'revised', id: string, text: () => string | undefined): void => {
    const known = result.affected.find((group) => group.kind === kind && group.fate === fate);
    const group = known ?? { kind, fate, count: 0, items: [] };
    if (!known) result.affected.push(group);
    if (group.count++ < MOST_NAMED) group.items.push({ id, text: oneLine(text() ?? '', TEXT_LIMIT) });
  };

  for (const workspace of workspaces.all()) {
    const target = {
      ids: capsules.filter((found) => found.workspace === workspace).map(({ id }) => id),
      ruleIds: withRules.includes(workspace) ? rulesNamed(workspace, ids) : [],
      sessions: sessions.filter((found) => found.workspace === workspace).map(({ session }) => session),
      everything: wholeWorkspace && here.includes(workspace),
    };
    if (target.ids.length + target.ruleIds.length + target.sessions.length === 0 && !target.everything) continue;
    const summary = (id: string): string | undefined => {
      const capsule = workspace.capsules.get(id);
      return capsule && (capsule.intent || capsule.decision || capsule.assistantText);
    };
    await forgetter.forget(workspace, target, (plan, derived) => {
      const wholes = plan.spans.filter(({ turnKey }) => !turnKey);
      result.matched += plan.capsules.length;
      result.sessions += wholes.length;
      result.rules += target.ruleIds.length;
      for (const { agentSessionId: id, agentKind } of wholes) list('session', 'erased', id, () => agentKind);
      for (const { id } of plan.capsules) list('capsule', 'erased', id, () => summary(id));
      for (const id of plan.revisedIds ?? []) list('capsule', 'revised', id, () => summary(id));
      const gone = new Set(plan.ids);
      for (const { fact, stored, distilled } of gone.size > 0 ? bookOf(workspace).facts : []) {
        const lost = fact.sources.filter(({ capsuleId = '' }) => gone.has(capsuleId)).length;
        const isDerived = !stored && !distilled && !gone.has(fact.id);
        if (lost > 0 && isDerived)
          list('fact', lost === fact.sources.length ? 'erased' : 'revised', fact.id, () => fact.text);
      }
      for (const { log, record, remnant } of derived.filter(({ log }) => log !== readLog))
        list(log.noun, remnant ? 'revised' : 'erased', record.id, () => log.text?.(record));
      return !dryRun;
    });
  }
  // For any other start of an id the whole one is offered and never assumed, as "s1" also starts "s10".
  const longer = held.find(({ session }) => session.agentSessionId.startsWith(agentSessionId ?? ''));
  return { ...result, longerSessionId: sessions.length === 0 ? longer?.session.agentSessionId : undefined };
}
