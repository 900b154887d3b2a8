import { LRUCache } from 'lru-cache';
import type { ToolCall } from '../../protocol/tool-call.ts';
import { KEPT_OUTPUT } from './saved-output.ts';

/** More commands than one session has running, or would run again by name. */
const JOBS_LIMIT = 256;

/** How a call bears on another, by the client's name for a command. */
export interface Job {
  name: string;
  /** `notice` is the client's own word that a command has ended, and no call of the agent's. */
  role: 'start' | 'poll' | 'notice' | 'rerun';
  /** What a running command has printed since it was last asked, where later results leave that out. */
  printed?: string | undefined;
}

export type JobCall = ToolCall & { job?: Job | undefined };

/** Gives results that come later, and runs by name, the command that they belong to. */
export class Jobs {
  private readonly known = new LRUCache<string, { call: ToolCall; printed: string }>({ max: JOBS_LIMIT });

  /** Undefined for a notice about a command that is unknown, or whose result was already given. */
  resolve({ job, ...call }: JobCall): ToolCall | undefined {
    if (!job) return call;
    const { name, id, kind, command, paths } = call;
    if (job.role === 'start') {
      this.known.set(job.name, { call: { name, id, kind, command, paths }, printed: job.printed ?? '' });
      return call;
    }
    const first = this.known.get(job.name);
    if (!first) return job.role === 'notice' ? undefined : call;
    if (job.role === 'rerun') return { ...call, command: first.call.command };
    if (call.unfinished) {
      first.printed = (first.printed + (job.printed ?? '')).slice(-KEPT_OUTPUT);
      return call;
    }
    this.known.delete(job.name);
    const output = call.output?.startsWith(first.printed.trim()) ? call.output : first.printed + (call.output ?? '');
    // Hooks and the transcript may learn of the end in different ways, and must agree on its id.
    return { ...call, ...first.call, id: first.call.id && `${first.call.id}:end`, output };
  }
}
