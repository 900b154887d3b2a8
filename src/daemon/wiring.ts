import { join } from 'node:path';
import type { Logger } from 'pino';
import { Background, type Stage } from '../base/background.ts';
import type { Home } from '../base/home.ts';
import type { Handle } from '../client/rpc/serve.ts';
import { briefFeature } from '../features/brief/feature.ts';
import { capsulesFeature } from '../features/capsules/feature.ts';
import { Keeper } from '../features/capsules/keeper.ts';
import { dataHandlers } from '../features/capsules/reading.ts';
import { Recorder } from '../features/capsules/recorder.ts';
import { Upkeep } from '../features/capsules/upkeep.ts';
import { costFeature } from '../features/cost/feature.ts';
import { distillFeature } from '../features/distill/feature.ts';
import { factsFeature } from '../features/facts/feature.ts';
import { forgetHandlers } from '../features/forget/feature.ts';
import { Forgetter, wasInterrupted } from '../features/forget/forgetter.ts';
import { guardFeature } from '../features/guard/feature.ts';
import { historyFeature } from '../features/history/feature.ts';
import { History } from '../features/history/history.ts';
import { hooksFeature } from '../features/hooks/feature.ts';
import { outcomesFeature } from '../features/outcomes/feature.ts';
import { pauseHandlers } from '../features/pause/feature.ts';
import { recallFeature } from '../features/recall/feature.ts';
import { searchFeature } from '../features/search/feature.ts';
import { syncFeature } from '../features/sync/feature.ts';
import { timelineFeature } from '../features/timeline/feature.ts';
import { workflowsFeature } from '../features/workflows/feature.ts';
import { createLlm } from '../inference/llm/llm.ts';
import { createModels } from '../inference/models.ts';
import type { Models } from '../inference/types.ts';
import type { Settings } from '../protocol/settings.ts';
import type { Feature, Services } from '../session/feature.ts';
import { Gate } from '../session/gate/gate.ts';
import { Intake } from '../session/intake.ts';
import { Sessions } from '../session/sessions.ts';
import { spansOf } from '../store/forgotten.ts';
import type { RecordLog } from '../store/record-log.ts';
import { perWorkspace } from '../store/workspace.ts';
import { Workspaces } from '../store/workspaces.ts';
import { controlHandlers } from './control-methods.ts';
import { dispatcher } from './dispatch.ts';
import { eventHandlers } from './event-methods.ts';
import { SettingsFile } from './settings-file.ts';

export interface Daemon {
  handle: Handle;
  intake: Intake;
  workspaces: Workspaces;
  drain(upTo: Stage): Promise<number>;
  isBusy(): boolean;
  idleMs(): number;
  close(drainMs: number): Promise<void>;
}

/** Builds the daemon from its parts. A backtest brings its own models, and needs no index, as no note comes from one. */
export function wire(home: Home, log: Logger, stop: () => void, backtest?: { models: Models }): Daemon {
  const settingsFile = new SettingsFile(home.config);
  const settings = (): Settings => settingsFile.current();
  const workspaces = new Workspaces(home.workspaces);
  const background = new Background(log);
  const models = backtest?.models ?? createModels({ folder: home.models, settings, log });
  const llm = createLlm({ settings, ledgerPath: join(home.root, 'llm-spending.json') });
  const gate = new Gate(home, true);
  const services: Services = { home, log, settings, gate, workspaces, models, llm, background };

  const recorder = new Recorder(background);
  const sessions: Sessions = new Sessions({
    partsOf: (workspace, ref, model) => ({
      ref,
      model,
      log,
      judge: guard.judge(workspace, ref, model),
      watchers: features.flatMap((feature) => feature.watch?.(workspace, ref, model) ?? []),
      forgotten: spansOf(workspace, ref),
    }),
    onWritten: (workspace, ref, events) => recorder.take(workspace, ref, events),
  });
  const intake = new Intake(services, sessions, recorder);
  const upkeep = new Upkeep(sessions, recorder, background);
  const forgetter: Forgetter = new Forgetter({
    workspaces,
    sessions,
    recorder,
    settle: () => drain('keywords'),
    features: () => features,
  });

  const guard = guardFeature(services);
  const hooks = hooksFeature(services, intake);
  const search = searchFeature(services);
  const keeperOf = perWorkspace((workspace) => new Keeper(workspace, background));
  const capsules = capsulesFeature(services, keeperOf);
  const facts = factsFeature(services, keeperOf);
  const brief = briefFeature(services, search.methods);
  const recall = recallFeature(services);
  const history = new History(workspaces);
  const past = historyFeature(services, history);
  const cost = costFeature(services, history);
  const outcomes = outcomesFeature(services, history);
  const workflows = workflowsFeature(services, history);
  const timeline = timelineFeature(services);
  const distill = distillFeature(services, () => drain('keywords'));
  const sync = syncFeature(services, forgetter);
  // Search comes last, so that it erases from the index what the others have erased from the logs.
  const features: Feature[] = [
    guard,
    hooks,
    capsules,
    facts,
    brief,
    recall,
    past,
    cost,
    outcomes,
    workflows,
    timeline,
    distill,
    sync,
    ...(backtest ? [] : [search]),
  ];

  async function drain(upTo: Stage, timeoutMs?: number): Promise<number> {
    await Promise.all(features.map((feature) => feature.flush?.()));
    await intake.idle();
    return background.drain(upTo, timeoutMs);
  }

  const logs = (): RecordLog<{ id: string }>[] =>
    workspaces
      .all()
      .flatMap((workspace) => features.flatMap((feature) => feature.logs ?? []).map((log) => log.of(workspace)));
  const problems = (): string[] =>
    [gate, settingsFile, workspaces, background, ...features, ...logs()].flatMap((part) => part.problems?.() ?? []);

  const handlers = {
    ...eventHandlers(intake, background),
    ...controlHandlers(services, { drain, problems, stop }),
    ...pauseHandlers(services, drain),
    ...dataHandlers(workspaces),
    ...forgetHandlers(workspaces, forgetter, { drain, stop }),
    ...guard.methods,
    ...hooks.methods,
    ...search.methods,
    ...capsules.methods,
    ...facts.methods,
    ...brief.methods,
    ...recall.methods,
    ...past.methods,
    ...cost.methods,
    ...outcomes.methods,
    ...workflows.methods,
    ...timeline.methods,
    ...distill.methods,
    ...sync.methods,
  };

  for (const feature of features) feature.start?.();
  workspaces.each((workspace) => {
    upkeep.start(workspace);
    if (wasInterrupted(workspace))
      background.run('enrich', `finish forgetting in ${workspace.id}`, () => forgetter.resume(workspace));
  });

  return {
    handle: dispatcher(handlers, log),
    intake,
    workspaces,
    drain,
    isBusy: () => background.isBusy(),
    idleMs: () => settings().daemon.idleMinutes * 60_000,
    async close(drainMs) {
      await drain('enrich', drainMs);
      await Promise.all([background.stop(), models.close()]);
      await Promise.all(features.map((feature) => feature.close?.()));
      upkeep.close();
    },
  };
}
