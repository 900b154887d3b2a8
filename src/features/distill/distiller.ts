import { randomUUID } from 'node:crypto';
import { groupBy } from 'es-toolkit';
import PQueue from 'p-queue';
import { messageOf, UserError } from '../../base/errors.ts';
import type { LlmRequest } from '../../inference/types.ts';
import type { Services } from '../../session/feature.ts';
import { sessionId } from '../../store/journal.ts';
import type { Workspace } from '../../store/workspace.ts';
import { bookOf } from '../facts/book.ts';
import { type Distilled, distilledLog, type Receipt, receiptsLog } from '../facts/distilled-log.ts';
import { learnerOf } from '../facts/learner.ts';
import type { DistillReport } from './api.ts';
import { checked } from './check.ts';
import { CONSOLIDATE_EVERY, changesSinceConsolidation, consolidated, toConsolidate } from './consolidate.ts';
import { tagged } from './digest.ts';
import { heldIn, idsOf, listed, relatedTo, type Shown } from './held.ts';
import { isOutdated, type Part, type Selection, unreadParts } from './parts.ts';
import { type Change, CONSOLIDATING, changesSchema, DISTILLING, type Tidying, tidyingSchema } from './prompt.ts';

/** About 25 facts, or 1,300 tokens. */
const HELD_CHARACTERS = 4500;
/** So many paid failures in a row are the LLM's fault, and not that of the sessions. */
const MOST_FAILURES = 3;

export const blankReport = (): DistillReport => ({
  sessions: 0,
  requests: 0,
  failed: 0,
  tokens: 0,
  kept: 0,
  dropped: 0,
  left: 0,
});

/** A request, and what to make of its answer. */
interface Job<Answer> extends Pick<LlmRequest<Answer>, 'instructions' | 'prompt' | 'schema'> {
  shown: Shown;
  read?: Receipt['read'];
  check(answer: Answer): { records: Distilled[]; dropped: number };
}

export interface Run {
  signal: AbortSignal;
  /** It is added to as the work goes on. */
  report: DistillReport;
  /** Asked before each request. */
  mayGoOn?(): boolean;
  consolidateAfter?: number;
}

function readingJob(workspace: Workspace, part: Part): Job<{ facts: Change[] }> {
  const digest = part.digests.map(({ text }) => text).join('\n');
  // What the local reader guessed from this session or a later one is about to give way to the model's own reading.
  const held = heldIn(workspace).filter(
    ({ fact, distilled, stored }) =>
      distilled || stored || fact.status !== 'standing' || fact.tsMs < part.read.fromTsMs,
  );
  const shown = relatedTo(digest, held, HELD_CHARACTERS);
  const prompt = `${listed(shown)}\n${tagged('session', `\n${digest}\n`)}`;
  return {
    instructions: DISTILLING,
    prompt,
    schema: changesSchema,
    shown,
    read: part.read,
    check({ facts }) {
      const records = checked(facts, part, shown, workspace.root);
      return { records, dropped: facts.length - records.length };
    },
  };
}

function consolidatingJob(workspace: Workspace): Job<Tidying> {
  const shown = toConsolidate(heldIn(workspace), distilledLog.of(workspace).all());
  const prompt = listed(shown, true);
  return {
    instructions: CONSOLIDATING,
    prompt,
    schema: tidyingSchema,
    shown,
    check: (answer) => consolidated(answer, shown),
  };
}

/** Has the LLM read sessions, one request at a time across all workspaces, so that each sees what the last one found. */
export class Distiller {
  private readonly queue = new PQueue({ concurrency: 1 });

  constructor(private readonly services: Services) {}

  /** The unread parts, once the local reader has caught up. */
  async parts(workspace: Workspace, selection: Selection): Promise<Part[]> {
    await learnerOf(this.services, workspace).settle();
    const statements = groupBy(bookOf(workspace).statements, ({ source }) => source.id);
    return unreadParts(workspace, statements, selection);
  }

  /** Sets `report.stopped` if it cannot go on. */
  async read(workspace: Workspace, parts: Part[], run: Run): Promise<void> {
    const { report, consolidateAfter = CONSOLIDATE_EVERY } = run;
    const lastParts = new Map(parts.map((part) => [sessionId(part.session), part]));
    const failedSessions = new Set<string>();
    const consolidate = (after: number): Promise<unknown> =>
      this.inTurn(
        workspace,
        run,
        () => changesSinceConsolidation(receiptsLog.of(workspace).all()) >= after && consolidatingJob(workspace),
      );
    let failures = 0;
    try {
      for (const part of parts) {
        await consolidate(CONSOLIDATE_EVERY);
        const error = await this.inTurn(
          workspace,
          run,
          () => !isOutdated(workspace, part) && readingJob(workspace, part),
        );
        failures = error ? failures + 1 : 0;
        if (error) failedSessions.add(sessionId(part.session));
        if (failures === MOST_FAILURES) throw error;
        if (lastParts.get(sessionId(part.session)) === part && !failedSessions.has(sessionId(part.session))) {
          report.sessions++;
          report.left--;
        }
      }
      await consolidate(consolidateAfter);
      await learnerOf(this.services, workspace).settle();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      report.stopped = messageOf(error);
    }
  }

  /** Resolves with the error of a request that was paid for in vain, and rejects if none could be made. */
  private inTurn<Answer>(workspace: Workspace, run: Run, makeJob: () => Job<Answer> | false): Promise<unknown> {
    return this.queue.add(async () => {
      await learnerOf(this.services, workspace).settle();
      const job = this.exists(workspace) && makeJob();
      if (!job) return undefined;
      if (this.services.gate.isClosed(workspace))
        throw new UserError(`${workspace.name} is excluded or paused, so nothing of it is sent.`);
      if (run.mayGoOn?.() === false) throw new UserError('Distilling was turned off.');
      return this.carryOut(workspace, job, run);
    });
  }

  private async carryOut<Answer>(workspace: Workspace, job: Job<Answer>, { signal, report }: Run): Promise<unknown> {
    const { instructions, prompt, schema, shown, read } = job;
    const sourceIds = [...(read?.turnIds ?? []), ...[...shown.values()].flatMap(idsOf)];
    const present = this.presentAmong(workspace, sourceIds);
    let tokens = 0;
    const onSpent = (spent: number): void => {
      tokens += spent;
    };
    const note = (outcome: Pick<Receipt, 'kept' | 'dropped' | 'failed'>): void => {
      if (this.exists(workspace))
        receiptsLog.of(workspace).put({ id: randomUUID(), tsMs: Date.now(), tokens, read, ...outcome });
      report.requests++;
      report.tokens += tokens;
      report.kept += outcome.kept;
      report.dropped += outcome.dropped;
      report.failed += outcome.failed ? 1 : 0;
    };
    let answer: Answer;
    try {
      answer = await this.services.llm.ask({ instructions, prompt, schema, signal, onSpent, isLong: true });
    } catch (error) {
      if (tokens > 0) note({ failed: true, kept: 0, dropped: 0 });
      if (tokens === 0 || signal.aborted) throw error;
      return error;
    }
    const { records, dropped } = job.check(answer);
    // What was forgotten while the model worked must not come back in its words.
    const remaining = this.presentAmong(workspace, sourceIds);
    const isGone = (id: string): boolean => present.has(id) && !remaining.has(id);
    const kept = records.filter(({ id, drawsOn }) => this.exists(workspace) && ![id, ...drawsOn].some(isGone));
    // The facts come first: a crash between the two costs a request, and loses nothing.
    if (kept.length > 0) distilledLog.of(workspace).put(...kept);
    note({ kept: kept.length, dropped: dropped + records.length - kept.length });
    return undefined;
  }

  private presentAmong(workspace: Workspace, ids: string[]): Set<string> {
    const facts = new Set(bookOf(workspace).facts.map(({ fact }) => fact.id));
    return new Set(
      ids.filter((id) => facts.has(id) || workspace.capsules.entries.has(id) || distilledLog.of(workspace).get(id)),
    );
  }

  private exists(workspace: Workspace): boolean {
    return this.services.workspaces.all().includes(workspace);
  }
}
