import { stripVTControlCharacters } from 'node:util';
import { oneLine } from '../base/text.ts';
import type { CheckResult } from '../protocol/tool-call.ts';
import { checksIn } from './check-scope.ts';
import type { Ending } from './ending.ts';
import { findFailures, guessFailure, NOT_INSTALLED } from './failures.ts';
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
  /(?:^|[,(=] *|^Found |^✖ |^Summary: )(\d+) (?:errors?|issues?|diagnostics?|[Ee]rro\w*\(s\))(?=$|[,.:)]| +(?:\(|in |generated))/,
  /^(?:FAILED \(|(?:\[\w+\] )?Tests run: \d+, |Failed! +- ).*?(?:failures|errors|failed)(?:=|: +)([1-9]\d*)/i,
  /^\S+(?: \S+)?! +[-–] [^:]+: +(\d+), [^:]+: +\d+, /, // .NET, in any language
  /^(?:[#ℹ] fail|Failed:) +(\d+)$/,
  /due to (\d+) previous errors?|^Executed \d+ tests?, with (?:\d+ tests? skipped and )?(\d+) failures?/,
];
const SAYS_FAILED =
  /^(?:FAIL(?:ED)?\b(?! to )|--- FAIL|not ok \d(?!.*# TODO)|test result: FAILED|(?:\[\w+\] |\*\* )?(?:BUILD|TEST) FAIL|Build FAILED|Failed to compile|npm (?:ERR!|error) |g?make(?:\[\d+\])?: \*\*\*|ninja: build stopped|ERROR task failed|error: (?:script "|could not compile|test (?:run )?failed)|ELIFECYCLE|ERR_PNPM_|error Command failed|error\[E\d|ERROR +run failed|Failure! |\[warn\] Code style issues|Would reformat: |Diff in \S+|[✘❌] .*\b[Tt]est.* failed)|\berror (?:TS|CS|MSB)\d|\.{5}Failed$/;
const SAYS_PASSED =
  /\b[1-9]\d* (?:tests? )?(?:passed|passing|pass)\b|^(?:OK\b|ok\s|PASS\b|[#ℹ] pass [1-9]|Passed!|Success[:!] |Build (?:succeeded|complete)|Finished .*target\(s\)|Tasks: +(\d+) successful, \1 total)|test result: ok|(?:BUILD|TEST) SUCCE|All (?:\w+ ){0,2}(?:checks|tests) passed|(?:^|[\s(])0 (?:errors|issues|failures|[Ee]rro\w*\(s\))|^\S+! +[-–] [^:]+: +0, |Compiled successfully|use Prettier code style|already formatted|Test run with .* passed/;
/** A run that tested nothing says nothing about the code. */
const RAN_NOTHING = /^=* ?(?:no tests ran|\d+ deselected in)|^no packages to test|^No test files found/;
/** A compiler's or a linter's complaint about a place in a file. */
const DIAGNOSTIC =
  /^(?:vet: )?\S+\.\w+(?::\d+:\d+: (?!warning|note|info)|(?::\d+|:\d+:\d+|\(\d+,\d+\)):? (?:- )?(?:fatal )?error\b)|^\d+:\d+ +error |^error(?:\[\w+\])?: |^CMake Error|undefined reference to /;
/** Where nothing sums a run up, any of these may be how it says that it failed. */
const MAY_BE_TROUBLE = /error|fail|panic|exception|cannot|not found|broken|fatal|[✕✗✖✘❌]/i;
/** What `check; echo "exit: $?"` prints. */
const ECHOED_EXIT = /^(?:[^\d]*(?:exit|rc|code|status)[^\d]*)?(\d{1,3})\W*$/i;

/** What stands in a command line beside its checks and is never why it failed. */
const CANNOT_FAIL = /^(?:cd|echo|printf|export|set|source|pwd|tail|head|tee|)$/;

type Found = NonNullable<ReturnType<typeof checksIn>>;

interface Run {
  output: string;
  ending: Ending;
  /** The output is only a preview. */
  partial?: boolean;
}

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
        .replace(
          /^(?:\[[^\]]*\] +\||\[(?:test|build|lint|check)[\w:-]*\] |[\w@/-]+[: ](?:test|build|lint|typecheck): |#\d+ \d+\.\d+ )/,
          '',
        )
        .trim(),
    )
    .filter(Boolean);
}

function tally(lines: string[]): number {
  const counts = lines
    .filter((line) => /fail|error|issue|diagnostic/i.test(line))
    .flatMap((line) => TALLIES.map((pattern) => Number(pattern.exec(line)?.slice(1).find(Boolean) ?? 0)));
  return counts.reduce((most, count) => Math.max(most, count), 0);
}

/** An output without what the code under test logged on the way to the runner's closing report of passes. */
function reportIn(lines: string[]): string[] {
  const from = lines.findLastIndex((line) => SAYS_PASSED.test(line));
  return lines.filter((line, at) => at >= from || SAYS_PASSED.test(line) || SAYS_FAILED.test(line));
}

/** The exit codes that the command line printed straight after its checks. */
function echoedExits(commands: SimpleCommand[], checks: SimpleCommand[], lines: string[]): number[] {
  return checks.flatMap((check) => {
    const { words = [] } = commands[commands.indexOf(check) + 1] ?? {};
    const [lead, rest] = words.slice(1).join(' ').split('$?');
    if (words[0] !== 'echo' || lead === undefined || rest === undefined) return [];
    const code = lines.findLast((line) => line.startsWith(lead.trim()) && ECHOED_EXIT.test(line));
    return code === undefined ? [] : Number(ECHOED_EXIT.exec(code)?.[1]);
  });
}

/** How much of a check's output the pipe after it lets through. */
function shownOf(commands: SimpleCommand[], check: SimpleCommand, output: string): 'end' | 'start' | 'some' {
  let at = commands.indexOf(check);
  let shown: 'end' | 'start' = 'end';
  while (commands[at++]?.joint === '|') {
    const [program = '', ...options] = commands[at]?.words ?? [];
    const limit = Number(/\d+/.exec(options.join(' '))?.[0] ?? 10);
    if (!/^(?:head|tail|cat|tee)$/.test(program)) return 'some';
    // Clients trim the blank lines at either end.
    if (program === 'head' && output.split('\n').length >= limit - 2) shown = 'start';
  }
  return check.writes.length > 0 ? 'some' : shown;
}

/** Whether the checks passed. Undefined unless an exit code or a runner's own words say so. */
function verdictOf(commands: SimpleCommand[], { kind, checks }: Found, run: Run, lines: string[]): boolean | undefined {
  const last = checks.at(-1) as SimpleCommand;
  const says = (pattern: RegExp): boolean => lines.some((line) => pattern.test(line));
  const keepsExit = commands.some(({ words }) => words[0] === 'set' && words.includes('pipefail'));
  // Behind a pipe, `;` or `||`, the exit code is another program's.
  const ownsExit = (check: SimpleCommand): boolean =>
    commands
      .slice(commands.indexOf(check))
      .every(({ joint }) => /^(?:&&|)$/.test(joint) || (keepsExit && joint === '|'));
  const exits = echoedExits(commands, checks, lines);
  if (exits.some(Boolean)) return false;
  const succeeded = (run.ending === 'ok' && checks.every(ownsExit)) || exits.length === checks.length;
  if (succeeded && !says(RAN_NOTHING)) {
    // A script may swallow its runner's exit code, and then the tally that closes its output is believed.
    return tally(kind === 'run' ? lines.slice(-1).filter((line) => SAYS_PASSED.test(line)) : reportIn(lines)) === 0;
  }
  const saysPassed = says(SAYS_PASSED);
  const diagnoses = kind !== 'run' && (kind !== 'test' || !saysPassed) && says(DIAGNOSTIC);
  const crashed =
    !saysPassed &&
    says(/^Traceback \(most recent call last\)/) &&
    /^[\w.]+(?:Error|Exception)\b/.test(lines.at(-1) ?? '');
  const saysFailed = tally(lines) > 0 || says(SAYS_FAILED) || diagnoses || crashed || says(NOT_INSTALLED);
  // A script may print anything, such as another program's log.
  if (saysFailed && (kind !== 'run' || run.ending !== 'ok' || crashed || tally(lines.slice(-1)) > 0)) return false;
  if (saysFailed || says(RAN_NOTHING) || says(/\bcd:.*no such file/i)) return undefined;
  if (run.ending === 'failed' && ownsExit(last)) {
    const others = commands.filter((command) => !checks.includes(command) && !CANNOT_FAIL.test(command.words[0] ?? ''));
    const mayBeAnother = others.some((other) => other.joint === '&&' || other.joint === '');
    if (!mayBeAnother || (!saysPassed && findFailures(lines).count > 0 && last.joint === '')) return false;
    return saysPassed && last.joint === '&&' ? true : undefined;
  }
  const shown = checks.map((check) => shownOf(commands, check, run.output));
  if (run.partial || shown.at(-1) === 'start') return undefined;
  if (saysPassed) return true;
  // A runner that fails says so at the end, and many that pass say nothing.
  const isQuiet =
    !shown.includes('some') && !lines.some((line) => MAY_BE_TROUBLE.test(line) && !line.includes(': warning: '));
  const hasNoResult = lines.length === 0 && (kind === 'test' || run.ending === 'unknown');
  return isQuiet && kind !== 'run' && !hasNoResult ? true : undefined;
}

/** What a shell call's checks showed. Undefined if it ran none, or if their result is unknown. */
export function readCheck(commands: SimpleCommand[], run: Run): CheckResult | undefined {
  const found = checksIn(commands);
  if (!found || run.ending === 'stopped') return undefined;
  const lines = linesOf(run.output);
  const passed = verdictOf(commands, found, run, lines);
  if (passed === undefined) return undefined;
  const { kind, checks } = found;
  const command = oneLine(checks.map(({ written }) => written.join(' ')).join(' && '), COMMAND_LIMIT);
  if (passed) return { kind, command, passed, failures: [], failureCount: 0 };
  const { failures, count } = findFailures(lines);
  const failureCount = tally(lines) || count || 1;
  return { kind, command, passed, failures: failures.length > 0 ? failures : [guessFailure(lines)], failureCount };
}
