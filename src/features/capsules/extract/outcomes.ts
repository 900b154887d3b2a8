import type { ToolOutcome } from '../../../protocol/journal.ts';
import { purposeOf } from '../../../tools/programs.ts';
import { splitShell } from '../../../tools/shell.ts';

/** The checks whose last run failed. A later pass of the same kind of check clears one, as the command often varies. */
export function failingChecks<Outcome extends ToolOutcome>(outcomes: Outcome[]): Outcome[] {
  const latest = new Map<string, Outcome>();
  for (const outcome of outcomes) {
    if (!outcome.check || outcome.check === 'run') continue;
    // `lint && test` is recorded as one kind of check, and its pass clears both.
    if (outcome.ok && latest.size > 0) for (const part of splitShell(outcome.command)) latest.delete(purposeOf(part));
    latest.set(outcome.check, outcome);
  }
  return [...latest.values()].filter(({ ok }) => !ok);
}

export function describeFailure({ command, error }: ToolOutcome): string {
  return `\`${command}\` fails${error ? `: ${error}` : ''}`;
}
