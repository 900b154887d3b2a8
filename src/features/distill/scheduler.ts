import type { SessionRef } from '../../protocol/journal.ts';
import type { Services, Watcher } from '../../session/feature.ts';
import { sessionId } from '../../store/journal.ts';
import type { Workspace } from '../../store/workspace.ts';
import { awaitedSessions } from './awaited.ts';
import { blankReport, type Distiller } from './distiller.ts';

/** After a spent budget, a paused client or a failed request. A try that cannot send costs nothing. */
const RETRY_MS = 10 * 60_000;
/** A part that was paid for this often in vain is left to `waymark distill`. */
const MOST_TRIES = 2;
/** Work that is due as the daemon starts waits this long, which leaves its first moments to the hook that started it. */
const SOON_MS = 3000;

/** Has each session that works while distilling is on read once it has ended or gone quiet. History is never sent. */
export class Scheduler {
  private readonly timers = new Map<Workspace, NodeJS.Timeout>();
  /** By `sessionId`, until they are read. */
  private readonly ended = new Set<string>();
  private readonly stops = new Map<Workspace, string>();

  constructor(
    private readonly services: Services,
    private readonly distiller: Distiller,
    /** Resolves when every acknowledged turn has its capsule. */
    private readonly settle: () => Promise<unknown>,
  ) {}

  watch(workspace: Workspace, { agentKind, agentSessionId }: SessionRef): Watcher {
    const id = sessionId({ agentKind, agentSessionId });
    return {
      react: ({ event: { type, live, spooled, agentId } }) => {
        const isAtWork = (live || spooled) && (type === 'prompt' || type === 'turn');
        if (!this.isOn || !(isAtWork || (type === 'session-end' && !agentId))) return [];
        const awaited = awaitedSessions(workspace);
        if (isAtWork && !awaited.get(id)) awaited.putUnflushed({ id, agentKind, agentSessionId });
        if (type === 'prompt') this.ended.delete(id);
        if (isAtWork && !this.timers.has(workspace)) this.schedule(workspace, this.quietMs);
        if (isAtWork || !awaited.get(id)) return [];
        this.ended.add(id);
        this.schedule(workspace, SOON_MS);
        return [];
      },
    };
  }

  start(): void {
    for (const workspace of this.services.workspaces.all()) {
      if (awaitedSessions(workspace).size > 0) this.schedule(workspace, SOON_MS);
    }
  }

  problems(): string[] {
    const { settings, llm, workspaces } = this.services;
    if (!settings().distill.enabled) return [];
    if (!llm.configured)
      return ['distill.enabled is true, but there is no LLM. Set llm.provider with `waymark config`.'];
    // A paused client is a problem of its own.
    return workspaces.all().flatMap((workspace) => {
      const stop = this.stops.get(workspace);
      return stop && !llm.problem ? `Sessions of ${workspace.name} are not distilled yet. ${stop}` : [];
    });
  }

  /** A run by hand has overtaken what the last one here met with. */
  clearProblem(workspace: Workspace): void {
    this.stops.delete(workspace);
  }

  close(): void {
    for (const timer of this.timers.values()) clearTimeout(timer);
  }

  private get isOn(): boolean {
    return this.services.settings().distill.enabled === true && this.services.llm.configured;
  }

  private get quietMs(): number {
    return this.services.settings().distill.quietMinutes * 60_000;
  }

  private schedule(workspace: Workspace, delayMs: number): void {
    const run = (): void => {
      this.timers.delete(workspace);
      this.services.background.run('enrich', `distil the sessions of ${workspace.id}`, () => this.work(workspace));
    };
    clearTimeout(this.timers.get(workspace));
    this.timers.set(workspace, setTimeout(run, delayMs).unref());
  }

  private async work(workspace: Workspace): Promise<void> {
    const { workspaces, gate, background } = this.services;
    await this.settle();
    if (!workspaces.all().includes(workspace)) return;
    const awaited = awaitedSessions(workspace);
    // Consent that was taken back does not revive when it is given again.
    if (this.services.settings().distill.enabled !== true) return void awaited.erase(() => true);
    if (!this.isOn || gate.isClosed(workspace)) return this.schedule(workspace, RETRY_MS);

    const quietAt = (id: string): number => (workspace.journal.describe(id)?.modifiedMs ?? 0) + this.quietMs;
    const startedMs = Date.now();
    const due = awaited.all().flatMap(({ id }) => (this.ended.delete(id) || quietAt(id) <= startedMs ? id : []));
    const report = blankReport();
    const parts = due.length > 0 ? await this.distiller.parts(workspace, { sessions: new Set(due) }) : [];
    const wanted = parts.filter(({ isWorthReading, failures }) => isWorthReading && failures < MOST_TRIES);
    if (wanted.length > 0) {
      await this.distiller.read(workspace, wanted, { signal: background.stopping, report, mayGoOn: () => this.isOn });
      const failure =
        report.stopped ?? (report.failed > 0 && 'The LLM gave no usable answer. `waymark distill` tries again.');
      if (failure) this.stops.set(workspace, failure);
      else this.stops.delete(workspace);
    }
    if (!workspaces.all().includes(workspace)) return;

    const isDone = !report.stopped && report.failed === 0;
    // One that has only ended stays, since its transcript may yet bring a last turn.
    if (isDone && due.length > 0) awaited.erase(({ id }) => due.includes(id) && quietAt(id) <= startedMs);
    const waits = awaited.all().map(({ id }) => (this.ended.has(id) ? 0 : quietAt(id) - Date.now()));
    if (waits.length > 0)
      this.schedule(workspace, isDone ? Math.max(SOON_MS, Math.min(this.quietMs, ...waits)) : RETRY_MS);
  }
}
