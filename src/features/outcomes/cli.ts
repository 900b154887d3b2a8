import { Argument, type Command, Option } from 'commander';
import { oneLine } from '../../base/text.ts';
import { command, daemon, type ScopeOptions, scopeOf, wholeNumber, withScope } from '../../cli/action.ts';
import { print } from '../../cli/output.ts';
import { type SessionOptions, sessionsOf, withDays, withSession } from '../history/options.ts';
import { renderSessions, renderStory } from '../history/present.ts';
import { coloured, shortId } from '../history/words.ts';
import type { Analysis, OutcomeResult } from './api.ts';
import { renderInsights } from './present.ts';

type OutcomeOptions = SessionOptions & Analysis & { files?: string[]; symbols?: string[] };

export function addOutcomeCommands(program: Command): void {
  withScope(
    command(
      program,
      'sessions',
      'list sessions with their outcomes and costs, latest first',
      'sessions --all --limit 50',
    ),
  )
    .option('--limit <n>', 'how many to show', wholeNumber, 20)
    .action(async (options: ScopeOptions & { limit: number }) => {
      print(options, await daemon.request('sessions', { ...scopeOf(options), limit: options.limit }), renderSessions);
    });

  const outcome = command(
    program,
    'outcome',
    'say how a session ended; your word replaces what was inferred',
    'outcome success',
    'outcome failure --session 3f2a --root-cause "mocked the wrong module"',
  );
  withSession(outcome, 'this session instead of the latest')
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
      const recorded = await daemon.request('recordOutcome', { ...sessionsOf(options), result, ...analysis });
      print(options, recorded, ({ agentKind, agentSessionId, request }) => {
        const about = request && `: ${oneLine(request, 80)}`;
        return `Recorded ${coloured(result)} for ${oneLine(agentKind)} session ${shortId(agentSessionId)}${about}`;
      });
    });

  const insights = command(
    program,
    'insights',
    "show what goes well and badly, or tell one session's story",
    'insights --days 30',
    'insights --session 3f2a',
  );
  withDays(withSession(insights, "this session's story")).action(async (options: SessionOptions) => {
    if (options.session !== undefined)
      print(options, await daemon.request('sessionStory', sessionsOf(options)), renderStory);
    else print(options, await daemon.request('insights', sessionsOf(options)), renderInsights);
  });
}
