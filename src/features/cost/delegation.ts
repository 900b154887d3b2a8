import type { JournalEvent, JournalEventOf } from '../../protocol/journal.ts';
import type { Settings } from '../../protocol/settings.ts';
import { activityOf } from './activity.ts';
import type { ViolationType } from './api.ts';
import { estimateTokens } from './call-costs.ts';

export type Policy = Settings['delegation']['policy'];

interface ReadingStreak {
  fromSeq: number;
  calls: number;
  /** From the sizes of the calls, which is all that is known while they are made. */
  predictedTokens: number;
}

/** A run of direct calls of one type, heavy enough that a sub-agent should have had it. */
export interface Violation extends ReadingStreak {
  type: ViolationType;
  /** The call that made it heavy. */
  seq: number;
  tsMs: number;
  ifDelegatedTokens: number;
}

/** What one delegation kept out of the main context, and what it put in. */
export interface Handover {
  seq: number;
  subAgentTokens: number;
  reportTokens: number;
}

/** A run is heavy at both figures. Exploration's bar is above the few files that any edit needs read first. */
const HEAVY: Record<ViolationType, Omit<ReadingStreak, 'fromSeq'>> = {
  exploration: { calls: 8, predictedTokens: 12_000 },
  implementation: { calls: 6, predictedTokens: 2000 },
  testing: { calls: 4, predictedTokens: 2000 },
  git: { calls: 4, predictedTokens: 2000 },
};
/** So many calls in a row are a search, once they cost more than a sub-agent's report. */
const LONG_RUN = 20;
/** About the median cost of a delegation on real sessions; used until the session has made its own. */
const USUAL_REPORT_TOKENS = 1000;
export const BREAKER_VIOLATIONS = 3;
/** Far past the breaker, so a longer list would tell nothing more. */
const VIOLATIONS_LIMIT = 500;
/** These always offer the model a sub-agent. Any other client shows that it has one by using it. */
const HAVE_SUB_AGENTS = ['claude', 'opencode', 'copilot'];

/** Follows how a session's main agent divides work between itself and sub-agents. */
export class DelegationTracker {
  /** Of every type, whatever the policy. */
  readonly violations: Violation[] = [];
  calls = 0;
  delegations = 0;
  lastHandover: Handover | undefined;
  private readonly runs = new Map<ViolationType, ReadingStreak>();
  private reportTokens = 0;
  private subAgentTokens = 0;

  constructor(private readonly agentKind: string) {}

  get applies(): boolean {
    return this.delegations > 0 || HAVE_SUB_AGENTS.includes(this.agentKind);
  }

  observe(event: JournalEvent): void {
    if (event.type === 'tool' && event.agentId) this.subAgentTokens += estimateTokens(event.call);
    else if (event.type === 'tool') this.direct(event);
    else if ((event.type === 'prompt' || event.type === 'turn') && !event.agentId) this.runs.clear();
  }

  private direct({ call, seq, tsMs }: JournalEventOf<'tool'>): void {
    this.calls++;
    const type = activityOf(call);
    const tokens = estimateTokens(call);
    if (type === 'delegation') {
      if (!call.isError) this.handOver(seq, tokens);
      return;
    }
    // Reading that led to an edit was needed in this context.
    if (type === 'implementation') this.runs.delete('exploration');
    if (type === 'other' || !this.applies) return;

    const run = this.runs.get(type) ?? { fromSeq: seq, calls: 0, predictedTokens: 0 };
    this.runs.set(type, run);
    run.calls++;
    run.predictedTokens += tokens;
    const ifDelegatedTokens = Math.round(this.reportTokens / this.delegations) || USUAL_REPORT_TOKENS;
    const heavy = run.calls >= HEAVY[type].calls && run.predictedTokens >= HEAVY[type].predictedTokens;
    if ((!heavy && run.calls < LONG_RUN) || run.predictedTokens <= ifDelegatedTokens) return;
    this.runs.delete(type);
    if (this.violations.length < VIOLATIONS_LIMIT) this.violations.push({ ...run, type, seq, tsMs, ifDelegatedTokens });
  }

  private handOver(seq: number, reportTokens: number): void {
    this.lastHandover = { seq, subAgentTokens: this.subAgentTokens, reportTokens };
    this.delegations++;
    this.reportTokens += reportTokens;
    this.subAgentTokens = 0;
    this.runs.clear();
  }
}

/** The violations that a policy counts, after a place in the session. */
export function counted<Kept extends Violation>(violations: Kept[], policy: Policy, afterSeq = 0): Kept[] {
  return violations.filter(({ type, seq }) => seq > afterSeq && (policy === 'strict' || type === 'exploration'));
}
