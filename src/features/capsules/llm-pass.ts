import { messageOf } from '../../base/errors.ts';
import { LlmPaused } from '../../inference/llm/attempt.ts';
import type { Capsule } from '../../protocol/capsule.ts';
import type { Services } from '../../session/feature.ts';
import type { Workspace } from '../../store/workspace.ts';
import { capsulesOf, isOwnTurn, newestEntries } from './entries.ts';
import { extractWithLlm, isPivotal, sameExchange } from './extract/llm-extract.ts';

/** More than a day's budget pays for. Of a larger import, the turns that came last are sent. */
const MOST_WAITING = 200;
/** Turns that a stopped daemon left unsent are taken up if they are this recent. */
const RESUME_MS = 24 * 60 * 60_000;

/** Has the LLM reword the turns that the extraction mode calls for, one at a time, after they are stored. */
export class LlmPass {
  /** By capsule id. */
  private readonly waiting = new Map<string, Workspace>();
  /** Turns that met a paused LLM. They are offered again with the next turn. */
  private readonly held = new Map<string, Workspace>();
  private lastError: string | undefined;

  constructor(private readonly services: Services) {
    services.background.addBacklog({ stage: 'enrich', count: () => this.waiting.size });
  }

  follow(workspace: Workspace): void {
    const log = workspace.capsules;
    log.onChange(({ put }) => this.offer(workspace, put));
    if (this.services.settings().extraction.mode === 'none') return;
    this.services.background.run('enrich', `find the unsent turns of ${workspace.id}`, () => {
      const recent = newestEntries(
        log,
        MOST_WAITING,
        (entry) => isOwnTurn(entry) && entry.tsMs > Date.now() - RESUME_MS,
      );
      this.offer(workspace, capsulesOf(log, recent));
    });
  }

  problems(): string[] {
    const { mode } = this.services.settings().extraction;
    if (mode === 'none') return [];
    if (!this.services.llm.configured) {
      return [
        `extraction.mode is ${mode}, but there is no LLM. Set llm.provider and llm.model with \`waymark config\`.`,
      ];
    }
    return this.lastError ? [`The latest turn kept its local capsule. ${this.lastError}`] : [];
  }

  private offer(workspace: Workspace, capsules: Capsule[]): void {
    const { mode } = this.services.settings().extraction;
    const due = mode === 'none' ? [] : capsules.filter((capsule) => this.isDue(capsule));
    if (due.length > 0) {
      for (const [id, owner] of this.held) this.waiting.set(id, owner);
      this.held.clear();
    }
    for (const { id } of due) this.waiting.set(id, workspace);
    for (const id of this.waiting.keys()) {
      if (this.waiting.size <= MOST_WAITING) break;
      this.waiting.delete(id);
    }
    if (due.length > 0) this.services.background.run('enrich', 'extract with the LLM', () => this.work());
  }

  private isDue(capsule: Capsule): boolean {
    const { source, origin, extractionMode, extractionError, assistantText } = capsule;
    if (source !== 'turn' || origin || extractionMode !== 'none' || extractionError || assistantText === '')
      return false;
    const { mode } = this.services.settings().extraction;
    return mode === 'full' || (mode === 'hybrid' && isPivotal(capsule));
  }

  private async work(): Promise<void> {
    for (const [id, workspace] of this.waiting) {
      if (this.services.background.stopping.aborted) return;
      this.waiting.delete(id);
      const capsule = workspace.capsules.get(id);
      if (capsule && this.isDue(capsule)) await this.extract(workspace, capsule);
    }
  }

  private async extract(workspace: Workspace, capsule: Capsule): Promise<void> {
    const log = workspace.capsules;
    const { llm, settings, background } = this.services;
    const signal = background.stopping;
    const extract = await extractWithLlm(capsule, llm, { mode: settings().extraction.mode, signal }).catch((error) =>
      error instanceof LlmPaused ? undefined : { extractionError: messageOf(error) },
    );
    if (!extract) return void this.held.set(capsule.id, workspace);
    this.lastError = extract.extractionError;
    // Meanwhile the turn may have been revised or forgotten.
    const current = log.get(capsule.id);
    if (current && sameExchange(current, capsule) && !signal.aborted) log.put({ ...current, ...extract });
  }
}
