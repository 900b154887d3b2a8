import { LRUCache } from 'lru-cache';
import { hash } from '../../base/hash.ts';
import { remember } from '../../base/recent.ts';
import type { Models } from '../../inference/types.ts';
import { turnCapsuleId } from '../../protocol/capsule.ts';
import type { JournalEvent, JournalEventOf, SessionRef } from '../../protocol/journal.ts';
import type { Finding } from '../../protocol/verdict.ts';
import type { EventContext, Watcher } from '../../session/feature.ts';
import type { SessionModel } from '../../session/model.ts';
import { sessionId } from '../../store/journal.ts';
import { perWorkspace, type Workspace } from '../../store/workspace.ts';
import { inert, quote } from '../../text/note-text.ts';
import { sessionConstraints } from '../guard/read-words.ts';
import { briefOf, type Candidate, candidateOf } from './brief.ts';
import { factsForBrief } from './choose-facts.ts';
import { latestHandoff } from './handoff.ts';
import { progressOf, recentCapsules } from './progress.ts';

/** A live session, as its neighbours see it. */
interface Neighbour extends SessionRef {
  root: string;
  lastTsMs: number;
  /** The request that it has not answered yet. */
  open?: { id: string; tsMs: number; text: string };
}

/** An agent in the middle of a turn is seldom silent for longer, short of a slow test run. */
const AT_WORK_MS = 120_000;
/** "Carry on" does not mean the work of weeks ago. */
const OLDEST_HANDOVER_MS = 7 * 86_400_000;
const LONGEST_CARRY_ON = 160;
const REQUEST_LIMIT = 200;
/** The latest ones. More would crowd the facts out of a brief. */
const MOST_CONSTRAINTS = 8;
/** What was asked longer ago than this many prompts was for other work. */
const RECENT_PROMPTS = 20;
const CARRY_ON =
  /^\W*(?:(?:please|ok|okay|now|just|let'?s|can you|could you)\W+)*(?:carry on|continue|keep going|go on|resume|take over|pick (?:it |this |that )?up|finish(?: it| this| that| up| off)?|continuez?|contin[uú]a|weiter(?:machen)?|mach weiter|继续|繼續|続けて|계속\S*)(?:\W*$|\W+(?:please|from|where|what|with (?:the |that |this )?(?:work|task|it)\b|(?:the|that|this) (?:work|task|job)\b))|\bwhere (?:\S+ ){1,3}(?:left off|stopped)\b/iu;

const neighbours = perWorkspace(() => new LRUCache<string, Neighbour>({ max: 64 }));

/** What was forgotten must not be told from memory. */
export function forgetNeighbours(workspace: Workspace): void {
  neighbours(workspace).clear();
}

/** Briefs a live session as it starts or is compacted, and its sub-agents, and hands over another's work when asked. */
export class BriefWatcher implements Watcher {
  private startedMs: number | undefined;
  private prompts = 0;
  private readonly requests: { text: string; tsMs: number }[] = [];

  constructor(
    private readonly models: Pick<Models, 'readPassages'>,
    private readonly workspace: Workspace,
    private readonly session: SessionRef,
    private readonly model: SessionModel,
  ) {}

  observe(event: JournalEvent): void {
    this.startedMs ??= event.tsMs;
    if (event.type !== 'prompt' || event.agentId !== undefined) return;
    this.prompts++;
    remember(this.requests, { text: event.text, tsMs: event.tsMs }, RECENT_PROMPTS);
  }

  react({ event, origin, root }: EventContext): Finding[] | Promise<Finding[]> {
    if (origin === 'history' || event.type === 'note') return [];
    this.register(event, root);
    if (event.type === 'session-start') return this.brief(event, root);
    const isFirst = event.type === 'prompt' && event.agentId === undefined && this.prompts === 1;
    return isFirst && event.text.length <= LONGEST_CARRY_ON && CARRY_ON.test(event.text)
      ? this.handOver(event, root)
      : [];
  }

  private register(event: JournalEvent, root: string): void {
    const { type, tsMs, agentId } = event;
    const all = neighbours(this.workspace);
    const own = all.get(sessionId(this.session)) ?? { ...this.session, root, lastTsMs: 0 };
    all.set(sessionId(this.session), Object.assign(own, { root, lastTsMs: Math.max(own.lastTsMs, tsMs) }));
    if (agentId !== undefined) return;
    if (type === 'prompt')
      own.open = { id: turnCapsuleId(this.session, this.model.current?.key ?? ''), tsMs, text: event.text };
    if (type === 'stop' || type === 'session-end' || (type === 'turn' && !event.provisional)) own.open = undefined;
  }

  /** The latest other session in this checkout that is in the middle of a turn. */
  private neighbourAt(root: string): Neighbour | undefined {
    const others = [...neighbours(this.workspace).values()].filter(
      (other) => sessionId(other) !== sessionId(this.session),
    );
    return others
      .sort((one, other) => other.lastTsMs - one.lastTsMs)
      .find((other) => other.root === root && other.open);
  }

  private async brief(
    { seq, tsMs, reason, agentId }: JournalEventOf<'session-start'>,
    root: string,
  ): Promise<Finding[]> {
    const { workspace, session } = this;
    const isSubagent = agentId !== undefined;
    const facts = factsForBrief(workspace, { root, agentKind: session.agentKind })
      .filter(({ fact }) => !isSubagent || fact.kind === 'rule' || fact.pinned)
      .map(candidateOf);
    const constraints = isSubagent || reason === 'compact' ? await this.constraints() : [];
    const recent = recentCapsules(workspace.capsules, session);
    const other = isSubagent || this.prompts > 0 ? undefined : this.neighbourAt(root);
    const isLatest = other && recent.every((capsule) => capsule.source !== 'turn' || capsule.tsMs <= other.lastTsMs);
    const progress = isSubagent ? [] : isLatest ? unfinished(other, tsMs) : await progressOf(recent, root);
    const isRule = ({ part, known }: Candidate): boolean => part === 'rules' || known?.fact.pinned === true;
    const { text, capsuleIds, recordIds } = briefOf([
      ...facts.filter(isRule),
      ...constraints,
      ...facts.filter((one) => !isRule(one)),
      ...progress,
    ]);
    if (text === null) return [];
    return [
      {
        cause: 'brief',
        key: `brief:${hash(session.agentSessionId, seq)}`,
        text,
        evidence: [`${recordIds.length} facts`],
        capsuleIds,
        recordIds: [...recordIds, ...(isLatest ? [sessionId(other)] : [])],
        sinceTsMs: constraints.length > 0 ? this.startedMs : undefined,
      },
    ];
  }

  private async constraints(): Promise<Candidate[]> {
    const said = await sessionConstraints(this.requests, this.models);
    return said.slice(-MOST_CONSTRAINTS).map(({ text, tsMs }) => ({
      part: 'constraints',
      item: { id: sessionId(this.session), tsMs, text, by: 'user' },
    }));
  }

  private async handOver({ tsMs }: JournalEventOf<'prompt'>, root: string): Promise<Finding[]> {
    const handoff = await latestHandoff(this.workspace, (other) => sessionId(other) !== sessionId(this.session));
    if (!handoff || tsMs - handoff.lastTsMs > OLDEST_HANDOVER_MS) return [];
    const other = this.neighbourAt(root);
    const quietMs = tsMs - handoff.lastTsMs;
    const mayBeAtWork = other !== undefined && sessionId(other) === sessionId(handoff) && quietMs < AT_WORK_MS;
    const isAtWork = mayBeAtWork && handoff.lastTsMs > (this.startedMs ?? tsMs);
    const caution = mayBeAtWork
      ? `\nIt was active ${Math.round(quietMs / 1000)} s ago. Check that it has stopped.`
      : '';
    const text = isAtWork
      ? `${inert(handoff.agentKind, REQUEST_LIMIT)} is still at work in this checkout, on ${quote(handoff.requests.at(-1) ?? '', REQUEST_LIMIT)}. Ask the user before taking that over.`
      : handoff.text + caution;
    const id = sessionId(handoff);
    return [{ cause: 'handoff', key: `handoff:${id}`, text, evidence: [`session ${id}`], recordIds: [id] }];
  }
}

/** A turn in progress has no capsule yet, and the capsules tell of the task before it. */
function unfinished({ agentKind, lastTsMs, open }: Neighbour, nowMs: number): Candidate[] {
  if (!open) return [];
  const state =
    nowMs - lastTsMs < AT_WORK_MS
      ? `${agentKind} may still be at work on that in this checkout.`
      : 'It has not finished that. `waymark handoff` tells how far it got.';
  return [`Asked of ${agentKind}: ${open.text}`, state].map((text) => ({
    part: 'lastSession',
    item: { ...open, text },
  }));
}
