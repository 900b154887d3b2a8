import { Argument, type Command, Option } from 'commander';
import { command, daemon } from '../../cli/action.ts';
import { print } from '../../cli/output.ts';
import { nothingIn, type SessionOptions, sessionsOf, withDays, withSessions } from '../history/options.ts';
import { presentStory } from '../history/present.ts';
import type { Analysis, OutcomeResult } from './api.ts';
import { presentInsights, presentRecorded } from './present.ts';

type OutcomeOptions = SessionOptions & Analysis & { files?: string[]; symbols?: string[] };

export function addOutcomeCommands(program: Command): void {
  const outcome = command(
    program,
    'outcome',
    'say how a session ended; your word replaces what was inferred',
    'outcome success',
    'outcome failure --session 3f2a --root-cause "mocked the wrong module"',
  );
  withSessions(outcome, 'this session instead of the latest')
    .addArgument(new Argument('<result>').choices(['success', 'failure', 'partial']))
    .option('--feedback <text>', 'your comment')
    .option('--root-cause <text>', 'why it went wrong')
    .option('--failure-point <text>', 'the step at which it went wrong')
    .addOption(
      new Option('--phase <phase>', 'how far the work got').choices(['exploring', 'implementing', 'verifying']),
    )
    .addOption(new Option('--confidence <level>', 'how sure the agent sounded').choices(['low', 'medium', 'high']))
    .option('--files <paths...>', 'the files that mattered')
    .option('--symbols <names...>', 'the functions and types that mattered')
    .action(async (result: OutcomeResult, options: OutcomeOptions) => {
      const { feedback, rootCause, failurePoint, phase, confidence, files, symbols } = options;
      const analysis = {
        feedback,
        rootCause,
        failurePoint,
        phase,
        confidence,
        relatedFiles: files,
        relatedSymbols: symbols,
      };
      print(
        options,
        await daemon.request('recordOutcome', { ...sessionsOf(options), result, ...analysis }),
        presentRecorded,
      );
    });

  const insights = command(
    program,
    'insights',
    "show what keeps costing time, or tell one session's story",
    'insights --days 30',
    'insights --session 3f2a',
  );
  withDays(withSessions(insights, "this session's story")).action(async (options: SessionOptions) => {
    if (options.session !== undefined)
      return print(options, await daemon.request('sessionStory', sessionsOf(options)), presentStory);
    const found = await daemon.request('insights', sessionsOf(options));
    print(options, found, found.sessions > 0 ? presentInsights : () => nothingIn(options));
  });
}
