import { sumBy, uniqBy } from 'es-toolkit';
import { UserError } from '../../base/errors.ts';
import type { Scope } from '../../protocol/method.ts';
import type { Feature, Services } from '../../session/feature.ts';
import { sessionId } from '../../store/journal.ts';
import type { Workspace } from '../../store/workspace.ts';
import { learnerOf } from '../facts/learner.ts';
import type { DistillReport, distillMethods } from './api.ts';
import { blankReport, Distiller } from './distiller.ts';
import { estimate, TYPICAL_SESSION_TOKENS, tokensPerDay } from './estimate.ts';
import type { Part } from './parts.ts';
import { Scheduler } from './scheduler.ts';

const NO_LLM =
  'Distilling needs an LLM. To use your own agent: `waymark config set llm.provider agent`, then `waymark config set llm.agent claude`.';
/** A plan waits this long for the local reader, and then says how much that has left. */
const PLAN_WAIT_MS = 2000;
/** A run by hand ends with a consolidation if it leaves more changes than a brief has room for. */
const LAST_CONSOLIDATION = 15;

const sessionsIn = (parts: Part[]): number => uniqBy(parts, ({ session }) => sessionId(session)).length;
const isWanted = ({ isWorthReading }: Part): boolean => isWorthReading;

/** `settle` resolves when every acknowledged turn has its capsule. */
export function distillFeature(services: Services, settle: () => Promise<unknown>): Feature<typeof distillMethods> {
  const { workspaces, gate, llm, settings, background } = services;
  const distiller = new Distiller(services);
  const scheduler = new Scheduler(services, distiller, settle);
  let running: DistillReport | null = null;

  async function select(scope: Scope): Promise<Workspace[]> {
    if (!llm.configured) throw new UserError(llm.problem ?? NO_LLM);
    await settle();
    const chosen = await workspaces.select(scope);
    const closed = chosen.find((workspace) => gate.isClosed(workspace));
    if (closed && !scope.all) throw new UserError(`${closed.name} is excluded or paused, so nothing of it is sent.`);
    return chosen.filter((workspace) => !gate.isClosed(workspace));
  }

  async function unread(chosen: Workspace[], sinceTsMs: number | undefined): Promise<Map<Workspace, Part[]>> {
    const parts = new Map<Workspace, Part[]>();
    for (const workspace of chosen) parts.set(workspace, await distiller.parts(workspace, { sinceTsMs }));
    return parts;
  }

  return {
    methods: {
      async distillPlan({ sinceTsMs, ...scope }) {
        const chosen = await select(scope);
        const learners = chosen.map((workspace) => learnerOf(services, workspace));
        await Promise.all(learners.map((learner) => learner.settle(PLAN_WAIT_MS)));
        const owed = sumBy(learners, (learner) => learner.owed);
        const all = owed > 0 ? [] : [...(await unread(chosen, sinceTsMs)).values()].flat();
        const parts = all.filter(isWanted);
        const { provider, agent, model } = settings().llm;
        const { tokens, dailyTokens } = llm.spending();
        return {
          owed,
          sessions: sessionsIn(parts),
          skipped: sessionsIn(all) - sessionsIn(parts),
          requests: parts.length,
          tokens: estimate(parts),
          sessionTokens: sumBy(parts, ({ read }) => read.tokens),
          tokensLeft: Math.max(0, dailyTokens - tokens),
          llm: (provider === 'agent' ? agent : model) ?? '',
        };
      },
      async distill({ sinceTsMs, ...scope }, cancelled) {
        const parts = await unread(await select(scope), sinceTsMs);
        const report = { ...blankReport(), left: sessionsIn([...parts.values()].flat().filter(isWanted)) };
        const signal = AbortSignal.any([cancelled, background.stopping]);
        running = report;
        try {
          for (const [workspace, own] of parts) {
            if (report.stopped) break;
            await distiller.read(workspace, own.filter(isWanted), {
              signal,
              report,
              consolidateAfter: LAST_CONSOLIDATION,
            });
            if (!report.stopped && report.failed === 0) scheduler.clearProblem(workspace);
          }
          return report;
        } finally {
          if (running === report) running = null;
        }
      },
      distillProgress: () => running,
      distillForecast: async () => ({
        tokensPerDay: await tokensPerDay(workspaces.all().filter((workspace) => !gate.isClosed(workspace))),
        tokensPerSession: TYPICAL_SESSION_TOKENS,
      }),
    },
    start: () => scheduler.start(),
    watch: (workspace, session) => scheduler.watch(workspace, session),
    problems: () => scheduler.problems(),
    close: () => scheduler.close(),
  };
}
