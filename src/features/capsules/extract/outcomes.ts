import type { RecordedTurn, SessionRef, ToolOutcome } from '../../../protocol/journal.ts';
import { covers, type Scope, scopesOf } from '../../../tools/check-scope.ts';
import { splitShell } from '../../../tools/shell.ts';

type Checked = Partial<Pick<RecordedTurn, 'toolOutcomes' | 'failingSeqs'> & SessionRef>;

const scopes = ({ command, check = 'run' }: ToolOutcome): Scope[] =>
  scopesOf(splitShell(command), { command, kind: check });

/**
 * The checks that turns, given oldest first, left failing. Within a session its model has said which. A run in another
 * session, or one stored without its place, replaces the failures that it ran again in full.
 */
export function failingChecks<Turn extends Checked>(turns: Turn[]): (ToolOutcome & { turn: Turn })[] {
  let failing: (ToolOutcome & { turn: Turn })[] = [];
  for (const turn of turns) {
    const { toolOutcomes = [], failingSeqs } = turn;
    const isKnown = ({ seq, turn: its }: (typeof failing)[number]): boolean =>
      failingSeqs !== undefined && seq !== undefined && its.agentSessionId === turn.agentSessionId;
    for (const outcome of toolOutcomes.filter(({ check }) => check && check !== 'run')) {
      failing = failing.filter((earlier) => isKnown(earlier) || !covers(scopes(outcome), scopes(earlier)));
      if (!outcome.ok) failing.push({ ...outcome, turn });
    }
    failing = failing.filter((run) => !isKnown(run) || failingSeqs?.includes(run.seq ?? 0));
  }
  return failing;
}

export function describeFailure({ command, error }: ToolOutcome): string {
  return `\`${command}\` fails${error ? `: ${error}` : ''}`;
}
