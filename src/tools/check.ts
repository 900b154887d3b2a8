import { stripVTControlCharacters } from 'node:util';
import { oneLine } from '../base/text.ts';
import type { CheckResult } from '../protocol/tool-call.ts';
import { checksIn } from './check-scope.ts';
import type { Ending } from './ending.ts';
import { findFailures, guessFailure } from './failures.ts';
import type { SimpleCommand } from './shell.ts';

/** Patterns see no more of a line than this, which also keeps them linear in the output's size. */
const LINE_LIMIT = 400;
/** Of a very long output, the middle is read only where it may state an error. */
const END_LINES = 2000;
const READ_LINES = 10_000;
const MAY_MATTER = /error|fail|panic/i;
const COMMAND_LIMIT = 200;

/** Tallies of failures. The group is the number. */
const TALLIES = [
  /(?:^|[,|;:=] +|^Tests +)(\d+) (?:tests? |specs? |examples? )?(?:failed|failing|failures?|fail)(?=$|[,.;|]| +(?:[|(]|in |out of))/i,
  /(?:^|[,(=] *|^Found |^✖ )(\d+) (?:errors?|issues?|diagnostics?)(?=$|[,.:)]| +(?:\(|in |generated))/,
  /^(?:FAILED \(|(?:\[\w+\] )?Tests run: \d+, |Failed! +- ).*?(?:failures|errors|failed)(?:=|: +)([1-9]\d*)/i,
  /^[#ℹ] fail (\d+)$/,
  /due to (\d+) previous errors?/,
];
const SAYS_FAILED =
  /^(?:FAIL(?:ED)?\b(?! to )|--- FAIL|not ok \d(?!.*# TODO)|test result: FAILED|(?:\[\w+\] )?BUILD FAIL|Build FAILED|Failed to compile|npm (?:ERR!|error) |g?make(?:\[\d+\])?: \*\*\*|ninja: build stopped|\[[\w:]+\] ERROR task failed|error: (?:script "|could not compile)|ELIFECYCLE|error Command failed|error\[E\d)|\berror TS\d/;
const SAYS_PASSED =
  /\b[1-9]\d* (?:tests? )?(?:passed|passing|pass)\b|^(?:OK\b|ok\s|PASS\b|[#ℹ] pass [1-9])|test result: ok|BUILD SUCCESS|All (?:checks|tests) passed|^Success: |\b0 (?:errors|issues|failures)\b|Compiled successfully/;
/** A run that tested nothing says nothing about the code. */
const RAN_NOTHING = /^=* ?(?:no tests ran|\d+ deselected in)/;

const PASS_COUNT = /\b(\d+) (?:tests? )?(?:passed|passing|pass)\b|^[#ℹ] pass (\d+)/gm;

/** How many tests an output last says have passed. */
export function passCount(output: string): number | undefined {
  const last = [...stripVTControlCharacters(output).matchAll(PASS_COUNT)].at(-1);
  return last && Number(last[1] ?? last[2]);
}

/** The output's lines that hold text, trimmed, without colour codes and the prefixes of task runners. */
export function linesOf(output: string): string[] {
  const lines = (output.includes('\u001b') ? stripVTControlCharacters(output) : output).split(/[\r\n]+/);

  return lines
    .filter((line, at) => Math.min(at, lines.length - at) < END_LINES || MAY_MATTER.test(line))
    .slice(-READ_LINES)
    .map((line) =>
      line
        .slice(0, LINE_LIMIT)
        .replace(/^(?:\[[^\]]*\] +\||[\w@/-]+:(?:test|build|lint|typecheck): |#\d+ \d+\.\d+ )/, '')
        .trim(),
    )
    .filter(Boolean);
}

function tally(lines: string[]): number {
  const counts = lines
    .filter((line) => /fail|error|issue|diagnostic/i.test(line))
    .flatMap((line) => TALLIES.map((pattern) => Number(pattern.exec(line)?.[1] ?? 0)));
  return counts.reduce((most, count) => Math.max(most, count), 0);
}

/** An output without what the code under test logged on the way to the runner's closing report of passes. */
function reportIn(lines: string[]): string[] {
  const from = lines.findLastIndex((line) => SAYS_PASSED.test(line));
  return lines.filter((line, at) => at >= from || SAYS_PASSED.test(line) || SAYS_FAILED.test(line));
}

/** Whether `check; echo "exit: $?"` printed a code other than 0. */
function echoesFailure(commands: SimpleCommand[], check: SimpleCommand, lines: string[]): boolean {
  const { words = [] } = commands.at(-1) ?? {};
  const echoes = commands.at(-2) === check && words[0] === 'echo' && words.at(-1)?.endsWith('$?');
  return echoes === true && /(?:^|\D)[1-9]\d{0,2}$/.test(lines.at(-1) ?? '');
}

/** Whether a shell call was a check and, if so, what it showed. The output is believed before the exit code. */
export function readCheck(commands: SimpleCommand[], output: string, ending: Ending): CheckResult | undefined {
  const { kind, checks = [] } = checksIn(commands) ?? {};
  const last = checks.at(-1);
  if (!kind || !last || ending === 'stopped') return undefined;

  const lines = linesOf(output);
  // Behind a pipe, `;` or `||`, the exit code is another program's.
  const ownsSuccess = commands.slice(commands.indexOf(last)).every(({ joint }) => joint === '&&' || joint === '');
  const succeeded = ending === 'ok' && ownsSuccess;
  const counted = tally(succeeded && checks.length === 1 ? reportIn(lines) : lines);
  const saysFailed = counted > 0 || lines.some((line) => SAYS_FAILED.test(line));
  if (!saysFailed && lines.some((line) => RAN_NOTHING.test(line)) && !/^ERROR/m.test(output)) return undefined;
  const saysPassed = lines.some((line) => SAYS_PASSED.test(line));
  const ownsFailure = last.joint === '' || !saysPassed;
  const crashed = !saysPassed && output.includes('Traceback (most recent call last)');

  const command = oneLine(checks.map(({ written }) => written.join(' ')).join(' && '), COMMAND_LIMIT);
  const pass: CheckResult = { kind, command, passed: true, failures: [], failureCount: 0 };
  // A script may print anything, such as another program's log, so only a tally that closes its output is believed.
  const isBelieved = kind !== 'run' || ending !== 'ok' || (saysPassed && tally(lines.slice(-1)) > 0);
  const surelyFailed =
    (ending === 'failed' && ownsFailure) ||
    echoesFailure(commands, last, lines) ||
    crashed ||
    (saysFailed && isBelieved);
  if (!surelyFailed && (saysPassed || succeeded)) return pass;

  const { failures, count } = findFailures(lines);
  const statesError = failures.some(({ type }) => type !== 'TestFailure') || /^[✕✗×✖✘●] /m.test(output);
  if (!surelyFailed && !statesError) return pass;
  return {
    ...pass,
    passed: false,
    failures: failures.length > 0 ? failures : [guessFailure(lines)],
    failureCount: counted || count || 1,
  };
}
