import { existsSync, rmSync } from 'node:fs';
import { setImmediate as nextTick } from 'node:timers/promises';
import PQueue from 'p-queue';
import { replaceFile } from '../../base/files.ts';
import { readCache } from '../../store/cache.ts';
import { forgottenSpans } from '../../store/forgotten.ts';
import { latestTurns, type SessionFile } from '../../store/journal.ts';
import type { Workspace } from '../../store/workspace.ts';
import type { Workspaces } from '../../store/workspaces.ts';
import type { Erasure } from '../feature.ts';
import type { Recorder } from '../recorder.ts';
import type { Sessions } from '../sessions/sessions.ts';
import { echoesOf, withoutEchoes } from './echoes.ts';
import { type Plan, planFor, type Target } from './plan.ts';
import { eventsOfTurn } from './turn-events.ts';

export interface ForgetterParts {
  workspaces: Workspaces;
  sessions: Sessions;
  recorder: Recorder;
  /** Resolves when every acknowledged turn has its capsule. */
  settle(): Promise<unknown>;
  eraseInFeatures(workspace: Workspace, erasure: Erasure): Promise<void>;
}

function planPath(workspace: Workspace): string {
  return workspace.path('forgetting.json');
}

export function wasInterrupted(workspace: Workspace): boolean {
  return existsSync(planPath(workspace));
}

/** Erases text from every file that holds it. The plan is written first, so a crash only delays the erasure. */
export class Forgetter {
  private readonly queue = new PQueue({ concurrency: 1 });

  constructor(private readonly parts: ForgetterParts) {}

  /** Returns how many capsules and whole sessions went. */
  forget(workspace: Workspace, target: Target): Promise<{ matched: number; sessions: number }> {
    return this.queue.add(async () => {
      await this.parts.settle();
      await this.finish(workspace);
      const plan = planFor(workspace, target);
      if (plan.ids.length + plan.spans.length > 0 || plan.ruleIds?.length || plan.everything) {
        replaceFile(planPath(workspace), JSON.stringify(plan));
        await this.carryOut(workspace, plan);
      }
      return { matched: plan.capsules.length, sessions: plan.spans.filter(({ turnKey }) => !turnKey).length };
    });
  }

  resume(workspace: Workspace): Promise<void> {
    return this.queue.add(() => this.finish(workspace));
  }

  private async finish(workspace: Workspace): Promise<void> {
    const plan = readCache<Plan>(planPath(workspace));
    if (plan) await this.carryOut(workspace, plan);
  }

  private async carryOut(workspace: Workspace, plan: Plan): Promise<void> {
    const { workspaces, recorder, eraseInFeatures } = this.parts;
    const echoes = echoesOf(plan.texts);
    forgottenSpans(workspace).put(...plan.spans);
    workspace.capsules.remove(...plan.ids);
    // A note in any workspace may have quoted this one.
    const others = workspaces.all().filter((other) => other !== workspace);
    for (const place of [workspace, ...others]) {
      let changed = place === workspace;
      for (const session of place.journal.sessions()) {
        const spans = place === workspace ? plan.spans : [];
        changed = (await this.scrub(place, session, { ...plan, spans }, echoes, place !== workspace)) || changed;
        await nextTick();
      }
      if (!changed) continue;
      recorder.storeNow(place, Number.POSITIVE_INFINITY);
      place.capsules.erase(place === workspace ? plan.ids : []);
      const { capsules, spans, ruleIds, everything } = plan;
      await eraseInFeatures(
        place,
        place === workspace ? { capsules, spans, ruleIds, everything, echoes } : { capsules, spans: [], echoes },
      );
    }
    rmSync(planPath(workspace));
  }

  /** Rewrites a session's journal without the plan's spans and without echoes of them. Says whether it had any. */
  private scrub(
    workspace: Workspace,
    session: SessionFile,
    plan: Plan,
    echoes: (text: string) => boolean,
    isElsewhere: boolean,
  ): Promise<boolean> {
    const { agentKind, agentSessionId } = session;
    const ref = { agentKind, agentSessionId };
    return this.parts.sessions.alter(workspace, ref, () => {
      const spans = plan.spans.filter((span) => span.agentKind === agentKind && span.agentSessionId === agentSessionId);
      const events = [...workspace.journal.read(ref)];
      const doomed = new Set(spans.flatMap(({ turnKey }) => (turnKey ? eventsOfTurn(events, turnKey) : events)));
      const ids = new Set(plan.ids);
      const kept = events.filter((event) => !doomed.has(event));
      const clean = kept.map((event) =>
        isElsewhere && event.type !== 'note' ? event : withoutEchoes(event, ids, echoes),
      );
      if (spans.length === 0 && clean.every((event, at) => event === kept[at])) return false;
      workspace.journal.rewrite(ref, clean);
      // The turn after a forgotten one may have taken its intent from that one's reply.
      const followers = spans.map(({ fromTsMs }) =>
        clean.find((event) => event.type === 'turn' && event.tsMs >= fromTsMs),
      );
      const stale = [...followers, ...clean.filter((event, at) => event !== kept[at])];
      const keys = new Set(stale.flatMap((event) => (event?.type === 'turn' ? event.turnKey : [])));
      this.parts.recorder.take(
        workspace,
        ref,
        latestTurns(clean).filter(({ turnKey }) => keys.has(turnKey)),
      );
      return true;
    });
  }
}
