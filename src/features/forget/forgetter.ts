import { existsSync, rmSync } from 'node:fs';
import { setImmediate as nextTick } from 'node:timers/promises';
import PQueue from 'p-queue';
import { codeOf, UserError } from '../../base/errors.ts';
import { replaceFile } from '../../base/files.ts';
import type { Feature } from '../../session/feature.ts';
import type { Sessions } from '../../session/sessions.ts';
import { readCache } from '../../store/cache.ts';
import type { Log } from '../../store/define-log.ts';
import { type ForgottenSpan, forgottenSpans } from '../../store/forgotten.ts';
import { latestTurns, type SessionFile, sessionId } from '../../store/journal.ts';
import type { Workspace } from '../../store/workspace.ts';
import type { Workspaces } from '../../store/workspaces.ts';
import type { Recorder } from '../capsules/recorder.ts';
import { type Plan, planFor, type Target } from './plan.ts';
import { type Derived, Tracer } from './tracer.ts';
import { eventsByTurn } from './turn-events.ts';

export interface ForgetterParts {
  workspaces: Workspaces;
  sessions: Sessions;
  recorder: Recorder;
  /** Resolves when every acknowledged turn has its capsule. */
  settle(): Promise<unknown>;
  features(): Feature[];
}

function planPath(workspace: Workspace): string {
  return workspace.path('forgetting.json');
}

export function wasInterrupted(workspace: Workspace): boolean {
  return existsSync(planPath(workspace));
}

function explainFullDisk(error: unknown, workspace: Workspace): unknown {
  const cause = error instanceof UserError ? error.cause : error;
  if (codeOf(cause) !== 'ENOSPC' && codeOf(cause) !== 'EDQUOT') return error;
  const megabytes = Math.ceil(workspace.capsules.bytes / 2 ** 20) + 1;
  const remedy = `Free about ${megabytes} MB and run it again. One way is to stop the daemon and delete ${workspace.path('lancedb')}, which is rebuilt`;
  return new UserError(`The disk is full, and erasing needs room to rewrite the files. ${remedy}.`, { cause });
}

/** Erases text from every file that holds it. The plan is written first, so a crash only delays the erasure. */
export class Forgetter {
  private readonly queue = new PQueue({ concurrency: 1 });

  constructor(private readonly parts: ForgetterParts) {}

  /** `review` sees all that will go while it is still there, and nothing goes unless it agrees. */
  forget(
    workspace: Workspace,
    target: Target,
    review: (plan: Plan, derived: Derived[]) => boolean = () => true,
  ): Promise<void> {
    return this.inTurn(workspace, async () => {
      await this.parts.settle();
      await this.finish(workspace);
      const { plan, derived } = await planFor(workspace, target, this.others(workspace), this.parts.features());
      const isEmpty = [plan.ids, plan.spans, derived, plan.quoting ?? []].every(({ length }) => length === 0);
      if (!review(plan, derived) || isEmpty) return;
      replaceFile(planPath(workspace), JSON.stringify(plan));
      await this.carryOut(workspace, plan);
    });
  }

  resume(workspace: Workspace): Promise<void> {
    return this.inTurn(workspace, () => this.finish(workspace));
  }

  private inTurn(workspace: Workspace, work: () => Promise<void>): Promise<void> {
    return this.queue.add(work).catch((error) => Promise.reject(explainFullDisk(error, workspace)));
  }

  private others(workspace: Workspace): Workspace[] {
    return this.parts.workspaces.all().filter((other) => other !== workspace);
  }

  private async finish(workspace: Workspace): Promise<void> {
    const plan = readCache<Plan>(planPath(workspace));
    if (plan) await this.carryOut(workspace, plan);
  }

  private async carryOut(workspace: Workspace, plan: Plan): Promise<void> {
    const features = this.parts.features();
    const logs = features.flatMap((feature) => feature.logs ?? []);
    forgottenSpans(workspace).put(...plan.spans);
    workspace.capsules.remove(plan.ids);
    // A note in any workspace may have quoted this one.
    for (const place of [workspace, ...this.others(workspace)]) {
      const tracer = (): Tracer => new Tracer(place, logs, plan, workspace);
      const early = tracer();
      // Notes that were made since the plan are known by their records.
      const stretches = early.records().flatMap(({ log, record }) => log.sources(record).stretch ?? []);
      const spans = place === workspace ? plan.spans : [];
      const touched = new Set([...(plan.quoting ?? []), ...[...stretches, ...spans].map(sessionId)]);
      for (const session of place.journal.sessions().filter(({ id }) => touched.has(id))) {
        await this.scrub(place, session, spans, early);
        await nextTick();
      }
      // Traced again, because what stays of a record can depend on whether its session does.
      eraseRecords(place, logs, tracer().records(), place === workspace);
    }
    this.parts.recorder.storeNow(workspace, Number.POSITIVE_INFINITY);
    // Refusing a rule's id keeps a teammate's copy from coming back.
    workspace.capsules.erase(plan.ids.concat(plan.ruleIds ?? []), plan.revisedIds);
    for (const feature of features) await feature.erase?.(workspace, plan);
    rmSync(planPath(workspace));
  }

  /** Rewrites a session's journal without the forgotten stretches, and without quotations of them. */
  private scrub(workspace: Workspace, session: SessionFile, spans: ForgottenSpan[], tracer: Tracer): Promise<void> {
    const { agentKind, agentSessionId } = session;
    const ref = { agentKind, agentSessionId };
    return this.parts.sessions.alter(workspace, ref, async () => {
      const own = spans.filter((span) => span.agentKind === agentKind && span.agentSessionId === agentSessionId);
      const events = [...workspace.journal.read(ref)];
      const turns = await eventsByTurn(events);
      const doomed = new Set(own.flatMap(({ turnKey }) => (turnKey ? (turns.get(turnKey) ?? []) : events)));
      const kept = events.filter((event) => !doomed.has(event));
      const clean = kept.map((event) => tracer.scrubbed(ref, event));
      const changed = new Set(clean.filter((event, at) => event !== kept[at]));
      if (doomed.size + changed.size === 0) return;
      workspace.journal.rewrite(ref, clean);
      this.parts.recorder.take(
        workspace,
        ref,
        latestTurns(clean).filter((turn) => changed.has(turn)),
      );
    });
  }
}

/** In the erasure's own workspace every log is rewritten, as a removed record or an old revision may hold the text. */
function eraseRecords(workspace: Workspace, logs: Log[], derived: Derived[], isHome: boolean): void {
  for (const log of logs) {
    const own = derived.filter((found) => found.log === log);
    if (own.length === 0 && !isHome) continue;
    const gone = new Set(own.map(({ record }) => record));
    log.of(workspace).put(...own.flatMap(({ remnant }) => remnant ?? []));
    log.of(workspace).erase((record) => gone.has(record));
  }
}
