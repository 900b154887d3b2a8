import { hash } from '../base/hash.ts';
import type { Origin } from '../protocol/events.ts';
import { MADE_UP, type SessionRef } from '../protocol/journal.ts';
import type { Stretch } from './define-log.ts';
import { RecordLog } from './record-log.ts';
import { perWorkspace, type Workspace } from './workspace.ts';

/** A stretch of a session that the user had erased. It holds no text, and keeps an import from undoing that. */
export interface ForgottenSpan extends Stretch {
  id: string;
  /** Absent when the whole session went. */
  turnKey?: string;
  eventIds: string[];
  /** By these a fork's copies are known, whatever ids it gave them. */
  prompts?: { print: string; tsMs: number }[];
}

export function promptPrint(text: string): string {
  return hash('prompt', text);
}

export const forgottenSpans = perWorkspace(
  (workspace) => new RecordLog<ForgottenSpan>(workspace.path('forgotten.jsonl')),
);

export function spansOf(workspace: Workspace, { agentKind, agentSessionId }: SessionRef): ForgottenSpan[] {
  return forgottenSpans(workspace)
    .all()
    .filter((span) => span.agentSessionId === agentSessionId && span.agentKind === agentKind);
}

/** A transcript dates a prompt up to this much before its hook does. */
export const CLOCK_SLACK_MS = 5000;

/** Whether an incoming event is one of those that were erased. */
export function covers(
  span: ForgottenSpan,
  { tsMs, turnKey }: { tsMs: number; turnKey?: string },
  origin: Origin,
): boolean {
  const keysCompare = turnKey !== undefined && span.turnKey !== undefined && !span.turnKey.startsWith(MADE_UP);
  if (keysCompare) return turnKey === span.turnKey;
  return origin === 'history' && tsMs >= span.fromTsMs - (turnKey ? CLOCK_SLACK_MS : 0) && tsMs <= span.toTsMs;
}
