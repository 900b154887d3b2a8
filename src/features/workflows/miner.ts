import PQueue from 'p-queue';
import { UserError } from '../../base/errors.ts';
import type { Llm } from '../../inference/types.ts';
import { sessionId } from '../../store/journal.ts';
import type { Workspace } from '../../store/workspace.ts';
import type { History, PastSession } from '../history/history.ts';
import type { Trail } from './failed-runs.ts';
import { minePatterns, type Pattern } from './mine.ts';

/** A project's habits change; its latest sessions say what they are now. */
const SESSIONS_MINED = 500;

/** Oldest first. A session that a person called a failure is left out; in the others, the miner drops the failed runs. */
export function trailsOf(
  latestFirst: Pick<PastSession, 'agentKind' | 'agentSessionId' | 'steps' | 'outcome'>[],
): Trail[] {
  return latestFirst
    .filter(({ steps, outcome }) => steps.length > 0 && (outcome?.result !== 'failure' || outcome.inferred))
    .slice(0, SESSIONS_MINED)
    .map((session) => ({ id: sessionId(session), steps: session.steps }))
    .reverse();
}

/** Runs one mining at a time, so that two listings neither propose nor pay for the same thing. */
export class Miner {
  private readonly queue = new PQueue({ concurrency: 1 });
  /** What the last mining found, which holds until a session is read again. */
  private readonly mined = new WeakMap<Workspace, { basis: unknown[]; patterns: Pattern[] }>();
  private current: { workspace: Workspace; stopper: AbortController } | undefined;

  constructor(
    private readonly history: History,
    private readonly llm: Llm,
  ) {}

  async run(workspaces: Workspace[], minSessions: number, cancelled: AbortSignal): Promise<void> {
    // Its Markdown and YAML parsers would slow the daemon's start.
    const { PROPOSALS_PER_RUN, propose } = await import('./propose.ts');
    await this.queue.add(async () => {
      let allowance = PROPOSALS_PER_RUN;
      for (const workspace of workspaces) {
        this.current = { workspace, stopper: new AbortController() };
        const signal = AbortSignal.any([cancelled, this.current.stopper.signal]);
        signal.throwIfAborted();
        const trails = trailsOf(await this.history.sessions([workspace]));
        const basis = [minSessions, ...trails.map(({ steps }) => steps)];
        const known = this.mined.get(workspace);
        const holds = known?.basis.length === basis.length && basis.every((part, at) => part === known.basis[at]);
        const patterns = holds ? known.patterns : await minePatterns(trails, minSessions, signal);
        signal.throwIfAborted();
        this.mined.set(workspace, { basis, patterns });
        allowance -= await propose(workspace, patterns, { llm: this.llm, signal, allowance });
      }
    });
  }

  /** Ends a mining that may hold text which is being forgotten. */
  stop(workspace: Workspace): void {
    this.mined.delete(workspace);
    if (this.current?.workspace !== workspace) return;
    this.current.stopper.abort(
      new UserError('Mining stopped because sessions were forgotten meanwhile. List the workflows again.'),
    );
  }
}
