import type { JournalEventOf } from '../protocol/journal.ts';
import type { RecordedCall } from '../protocol/tool-call.ts';
import { subcommands } from '../tools/programs.ts';
import { type CallReading, readCall } from '../tools/read-call.ts';

/** A call in its place in a session, with what it means. */
export interface Step extends CallReading {
  seq: number;
  tsMs: number;
  agentId?: string;
  call: RecordedCall;
}

export function toStep({ seq, tsMs, agentId, call }: JournalEventOf<'tool' | 'before-tool'>): Step {
  return { seq, tsMs, agentId, call, ...readCall(call) };
}

export function changesAnything({ call, remedies }: Step): boolean {
  return call.editedPaths.length > 0 || remedies.length > 0 || (call.kind === 'edit' && !call.failed);
}

export function pushes({ commands, succeeded, stopped }: Step): boolean {
  return (
    Boolean(succeeded) &&
    !stopped &&
    commands.some((command) => command.words[0] === 'git' && subcommands(command)[0] === 'push')
  );
}
