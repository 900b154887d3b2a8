import type { JournalEventOf } from '../../protocol/journal.ts';
import type { Cause, Finding, NoteRecord } from '../../protocol/verdict.ts';
import { filesOf } from '../../session/change.ts';
import { falseClaim } from './detectors/false-progress.ts';
import { code } from './phrases.ts';
import type { Scene } from './scene.ts';
import { lastRun } from './state/fix-tracker.ts';
import type { SessionState } from './state/session.ts';

type Outcome = Pick<NoteRecord, 'next' | 'nextDetail'>;

/** Looks at each later event of a note's agent, with what the detectors found in it, until it can say what followed. */
export type FollowUp = (scene: Scene, findings: Finding[]) => Outcome | undefined;

/** A note may not be acted on at once, so one more failed attempt is not yet the trouble going on. */
const FAILED_ATTEMPTS = 2;
/** This many calls without a loop or a missing path show that it is over. */
const CLEAN_CALLS = 8;
const MORE_FILES = 3;

const ended = (nextDetail: string): Outcome => ({ next: 'ended', nextDetail });
const continued = (nextDetail: string): Outcome => ({ next: 'continued', nextDetail });
const endsWork = ({ event }: Scene): boolean => ['stop', 'turn', 'prompt', 'session-end'].includes(event.type);

function followCheck({ seq, agentId }: JournalEventOf<'note'>, session: SessionState): FollowUp | undefined {
  const { failed, struggles } = session.agent(agentId).fixes;
  const struggle = failed ?? struggles.at(-1);
  if (!struggle) return undefined;
  const check = code(lastRun(struggle).check.command);
  return (scene) => {
    if (scene.agent.fixes.won.some((victory) => victory.struggle === struggle)) return ended(`${check} passed`);
    const attempts = struggle.runs.filter(
      (run) => run.seq > seq && run.changes.some((change) => change.seq > seq),
    ).length;
    return attempts >= (endsWork(scene) ? 1 : FAILED_ATTEMPTS) ? continued(`${check} kept failing`) : undefined;
  };
}

function followCalls({ agentId }: JournalEventOf<'note'>, session: SessionState, cause: Cause): FollowUp {
  const { calls } = session.agent(agentId);
  return (scene, findings) => {
    const since = scene.agent.calls - calls;
    if (since > 0 && findings.some((finding) => finding.cause === cause)) return continued('it happened again');
    return since >= CLEAN_CALLS || (endsWork(scene) && since > 0) ? ended('the next calls were different') : undefined;
  };
}

const followClaim =
  (): FollowUp =>
  ({ event, session }) => {
    if (event.type !== 'stop') return undefined;
    return falseClaim(event.claims ?? [], session)
      ? continued('the claim was made again')
      : ended('the next reply matched the checks');
  };

const followUser =
  (): FollowUp =>
  ({ event, session }) => {
    if (event.type !== 'prompt') return undefined;
    return session.turn.request?.complains ? continued('the user pushed back again') : ended('the user moved on');
  };

function followEdits(_: JournalEventOf<'note'>, { turn }: SessionState): FollowUp {
  const before = filesOf(turn.changes).length;
  return (scene) => {
    if (filesOf(turn.changes).length - before >= MORE_FILES) return continued('more files were edited');
    return endsWork(scene) ? ended('the work went no wider') : undefined;
  };
}

const FOLLOWERS: Partial<
  Record<Cause, (note: JournalEventOf<'note'>, session: SessionState, cause: Cause) => FollowUp | undefined>
> = {
  retry_spiral: followCheck,
  known_fix: followCheck,
  loop: followCalls,
  drift: followCalls,
  false_progress: followClaim,
  spec: followUser,
  frustration: followUser,
  decision_conflict: followUser,
  unbounded_horizon: followEdits,
};

/** Undefined for a note that names no trouble whose end could be seen. */
export function followUp(event: JournalEventOf<'note'>, session: SessionState): FollowUp | undefined {
  const [cause] = event.note.causes;
  return cause && FOLLOWERS[cause]?.(event, session, cause);
}
