import type { Failure } from '../protocol/tool-call.ts';
import { toFailure, UNSPECIFIC } from './signature.ts';

/** Enough to tell whether two runs show the same errors; the tools' own counts give the total. */
const FAILURE_LIMIT = 8;
/** Past this many, more lines say nothing new and only cost time. */
const CANDIDATE_LIMIT = 200;
/** How far below an assertion its expected and actual values stand. */
const DETAIL_LINES = 6;

/** Holds a TAP error's message and type, short of its stack. */
const TAP_LINES = 16;

/** Lines that name a failing test. The group is the name. */
const TEST_HEADINGS = [
  /^● (?!Console)(.+)/, // Jest
  /^FAIL +\S+ > (.+)/, // Vitest
  /^(?:[✕✗×✖✘]|\(fail\)) (?!\d+ problems?|failing tests)(.+?)(?: [([]?[\d.]+ ?m?s[)\]]?)?$/, // Node, Bun, Playwright
  /^not ok \d+ (?:- )?(.+)/, // TAP
  /^\d+\) (.+)/, // Mocha, RSpec, JUnit 4
  /^_{3,} (?:\w+\.)?(?!coverage:)(\S.*?) _{3,}$/, // pytest
  /^(?:FAILED|ERROR) \S*::(\S+)/,
  /^(?:FAIL|ERROR): (\w+) \(/, // unittest
  /^--- FAIL: (\S+)/, // Go
  /^---- (\S+) stdout ----$/, // Rust
  /^test (\S+) \.\.\. FAILED$/,
  /^\[ERROR\] (\S+).* <<< (?:FAILURE|ERROR)!$/, // Maven
  /^(\S+ > .+) FAILED$/, // Gradle
  /^\[ {2}FAILED {2}\] (\w+\.\S+)/, // GoogleTest
  /^Failed (\S+) \[.*s\]$/, // .NET
];

/** The check's own program or script is not there, so nothing was checked. */
export const NOT_INSTALLED =
  /^(?:\S*sh: (?:line )?(?:\d+: )?)?\S+: (?:command )?not found$|^\S*sh: command not found: |^\S*python[\d.]*: No module named |Missing script: |No rule to make target '[\w-]+'\. /;

/** Lines that state an error. */
const ERROR_LINES = [
  /^(?:Uncaught |Caused by: |Exception in thread "[^"]*" |\[ERROR\] +)?(?:[\w$]+\.)*(?:[A-Z]\w*)?(?:Error|Exception|DoesNotExist|ComparisonFailure)(?: \[\w+\])?(?::|$)/,
  /^\S+?\.\w+(?::\d+(?::\d+)?|\(\d+(?:,\d+)?\)):? (?:- )?(?:fatal )?error\b/i, // tsc, pyright, mypy, gcc, javac
  /^(?:fatal )?error(?:\[[\w-]+\]| TS\d+)?: /i, // rustc, ty
  /^(?:vet: )?\S+\.\w+:\d+:\d+: (?!warning|note|info)/, // Go, ruff, flake8
  /^\S+\.\w+:\d+:\d+ (?:lint|assist)\//, // Biome
  /^\d+:\d+ +error /, // ESLint
  /^[A-Z]{1,4}\d{3,4} (?:\[\*\] )?[A-Z`]/, // ruff
  /^\[ERROR\] \S+\.(?:java|kt|scala):|^e: \S+\.kts?\b/,
  /^\[ERROR\] +\w+(?:\.\w+)+:\d+\S* \S/, // Maven's summary
  /^CMake Error\b/,
  NOT_INSTALLED,
  /^(?:panic: |thread '.*panicked at |expect\(.*\)\.|assert(?:ion)? )/,
  /undefined reference to |Segmentation fault|Assertion .* failed|import cycle not allowed|^Module not found: /,
];

/** What runners and wrappers say of any failure. */
const BOILERPLATE =
  /^(?:exit (?:code|status)|npm (?:ERR!|error) (?:code \d|path|command|Lifecycle|A complete|Test failed|errno)|error:? (?:script "|could not compile|aborting due|test failed|command failed|recipe|process completed)|g?make(?:\[\d+\])?: |ERROR task|ELIFECYCLE|\[ERROR\] (?:Failures|Errors):$|FAIL$|Node\.js v|[$>] |warning: build failed)|\b(?:(?:failed|exited) with|exit successfully\b.*) \(?(?:exit )?(?:code|status):? \d+\W*$/i;
const ASSERTION = /assert|expect\(|ComparisonFailure|panicked at|^Error:\s+(?:Not equal|Should |Received unexpected)/i;
const DETAIL =
  /^(?:Expected|Received|left|right|expected|actual)\b[^:]{0,12}: |^\S+ [!=]==? \S+$|^[+-] (?!actual|expected|Expected|Received)\S/;
const TROUBLE = /error|fail|fatal|cannot|can't|could not|unable|not found|no such|denied|invalid|missing|undefined/i;
/** A line of a program's own log, which it prints whether or not the run fails. */
const LOG_LINE = /^(?:\[[^\]]+\]|\d{4}[-/]\d\d|\d\d:\d\d|(?:WARN|INFO|DEBUG|warning)\b)/;
/** Go words one import cycle by whichever import it met last. */
const IMPORT_CHAIN = /^imports \S+(?: from \S+)?: (?=import cycle)/;
/** Go prints a test's complaint indented below its heading, or with -v above it. */
const GO_COMPLAINT = /^\w+_test\.go:\d+: /;

/** Rust's panics, Jest's matchers and Node's assertions put what went wrong on the lines that follow. */
function withDetail(line: string, below: string[]): string {
  const reason = /panicked at .*:$/.test(line) ? below.slice(0, 1) : [];
  return [line, ...reason, ...below.filter((next) => DETAIL.test(next)).slice(0, 2)].join(' ');
}

/** Compilers' headlines that fit any number of errors, each with the line below it that tells them apart. */
const VAGUE_HEADLINES: [RegExp, RegExp][] = [
  [/: mismatched types$/, /\^ (expected .+, found .+)/],
  [/ cannot find symbol$/, /symbol: +(.+)/],
  [/^CMake Error\b.*:$/, /(.+)/],
];

function withCause(line: string, below: string[]): string {
  const cause = VAGUE_HEADLINES.find(([headline]) => headline.test(line))?.[1];
  const found = cause && below.map((next) => cause.exec(next)?.[1]).find(Boolean);
  return found ? `${line.replace(/:$/, '')}: ${found}` : line;
}

/** rustc and ruff name the place on the next line. Without its file, a lint is one error wherever it shows. */
function withPlace(message: string, next = ''): string {
  const place = /^--> (\S+:\d+)/.exec(next)?.[1];
  return place ? `${message} at ${place}` : message;
}

/** TAP gives a test's error as YAML: the message, which may be a block of lines, and below it the type. */
function fromTap(lines: string[], at: number): string {
  const [first = '', ...below] = lines.slice(at, at + TAP_LINES);
  const blockEnd = below.findIndex((line) => /^(?:code|name|stack): /.test(line));
  const message = /^error: [|>]/.test(first)
    ? below.slice(0, Math.max(blockEnd, 1)).join(' ')
    : first.slice('error: '.length + 1, -1);
  const type = below.map((line) => /^name: '(\w+)'/.exec(line)?.[1]).find(Boolean);
  return /^\d+ subtests? failed|^test failed$/.test(message) ? '' : `${type ?? 'Error'}: ${message}`;
}

function distinct(failures: Failure[]): Failure[] {
  return [...new Map(failures.map((failure) => [failure.signature, failure])).values()];
}

/** The test that a line names as failing. Mocha gives the suite there, and the test's own name below it. */
function testNamed(line: string, below: string[]): string | undefined {
  const name = TEST_HEADINGS.find((pattern) => pattern.test(line))?.exec(line)?.[1];
  const last = /^\d+\) .*[^:]$/.test(line) ? below.findIndex((next) => next.endsWith(':')) : -1;
  const nested = below.slice(0, last + 1);
  return (
    name && [name, ...(nested.some((next) => /^\d+\) |Error/.test(next)) ? [] : nested)].join(' ').replace(/:$/, '')
  );
}

/**
 * The errors that an output states. Where it names failing tests, each error is its test and the first thing said of
 * that test, and whatever else was printed is left out. Lines come trimmed.
 */
export function findFailures(lines: string[]): { failures: Failure[]; count: number } {
  const errors: Failure[] = [];
  const tests = new Map<string, Failure | undefined>();
  let test = '';
  for (const [at, raw] of lines.entries()) {
    if (errors.length + tests.size >= CANDIDATE_LIMIT) break;
    const line =
      /^error: (?:[|>]-?$|['"`])/.test(raw) && tests.size > 0 ? fromTap(lines, at) : raw.replace(/^E {2,}/, '');
    const below = lines.slice(at + 1, at + 1 + DETAIL_LINES);
    const heading = testNamed(line, below.slice(0, 3));
    if (heading) {
      test = heading;
      const reason = /^(?:FAILED|ERROR) \S+ - (.+)/.exec(line)?.[1];
      const complaint = [lines[at + 1], lines[at - 1]].find((near) => near && GO_COMPLAINT.test(near));
      const said = complaint && toFailure(`${test}: ${complaint}`, 'TestFailure');
      tests.set(
        test,
        tests.get(test) ?? (said || (reason ? toFailure(`${test}: ${reason}`, 'AssertionError') : undefined)),
      );
      // What follows a Go test's complaint is other tests' output.
      if (line.startsWith('--- FAIL') && !/^(?:panic: |\w+\.go:\d+:$)/.test(lines[at + 1] ?? '')) test = '';
    } else if (ERROR_LINES.some((pattern) => pattern.test(line)) && !BOILERPLATE.test(line)) {
      // An unmarked `assert` is source code in a traceback.
      if (line === raw && line.startsWith('assert ')) continue;
      const asserts = ASSERTION.test(line);
      const detailed = asserts && !raw.startsWith('error: |') ? withDetail(line, below) : line;
      const message = withPlace(withCause(detailed.replace(IMPORT_CHAIN, ''), below), below[0]);
      const failure = toFailure(test ? `${test}: ${message}` : message, asserts ? 'AssertionError' : 'Error');
      if (test) tests.set(test, tests.get(test) ?? failure);
      else errors.push(failure);
    }
  }
  const explained = [...tests.values()].filter((failure) => failure !== undefined);
  const named = [...tests.keys()].map((name) => toFailure(`${name} failed`, UNSPECIFIC));
  // Go prints what the code under test logs among its own lines.
  const unnamed = lines.some((line) => line.startsWith('--- FAIL')) ? [] : errors;
  const failures = distinct([explained, unnamed, named].find((found) => found.length > 0) ?? []);
  return { failures: failures.slice(0, FAILURE_LIMIT), count: explained.length || Math.max(errors.length, tests.size) };
}

/** For a failed run in no known format: the line most likely to say why. Two runs are alike only if they also end alike. */
export function guessFailure(lines: string[]): Failure {
  const telling = lines.filter((line) => /[a-z]{2}/i.test(line) && !BOILERPLATE.test(line));
  const last = telling.at(-1) ?? 'no error message';
  const line = telling.find((candidate) => TROUBLE.test(candidate) && !LOG_LINE.test(candidate)) ?? last;
  const onlyCounts = /\b\d+ (?:tests? )?(?:fail|error|problem|issue)|^FAIL|^\S+(?: +\S+)?$|^no error message$/i.test(
    line,
  );
  const { signature } = toFailure(line === last ? line : `${line.slice(0, 100)} ${last}`);
  return { ...toFailure(line, onlyCounts ? UNSPECIFIC : 'Error'), signature };
}
