import type { ToolOutcome } from '../../protocol/journal.ts';

/** The checks whose last run failed. A later pass of the same kind of check clears one, as the command often varies. */
export function failingChecks<Outcome extends ToolOutcome>(outcomes: Outcome[]): Outcome[] {
  const latest = new Map<string, Outcome>();
  for (const outcome of outcomes) {
    if (outcome.check && outcome.check !== 'run') latest.set(outcome.check, outcome);
  }
  return [...latest.values()].filter(({ ok }) => !ok);
}

export function describeFailure({ command, error }: ToolOutcome): string {
  return `\`${command}\` fails${error ? `: ${error}` : ''}`;
}
