import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import type { ToolCall } from '../../src/protocol/tool-call.ts';
import { digestCall } from '../../src/tools/digest-call.ts';
import { splitShell } from '../../src/tools/shell.ts';

const digest = (call: ToolCall) => digestCall(call, { directory: '/p/app', root: '/p' });
const ran = (command: string, output = '', exitCode?: number) => digest({ name: 'Bash', command, output, exitCode });
const signature = (output: string) => ran('npm test', output, 1).check?.failures[0]?.signature;

describe('a command', () => {
  it.each(
    Object.entries({
      test: [
        'npm t',
        'pnpm --filter web run test:unit',
        'cd a && CI=1 npx vitest run | tail',
        'uv run python -m pytest -x',
        'go test ./...',
        'cargo nextest run',
        './gradlew clean check',
        'mvn -q verify',
        'make test',
        'node --test',
        'python manage.py test',
        './tests/runtests.py admin',
        'bash -lc "timeout 60 ctest"',
      ],
      types: ['tsc --noEmit', 'yarn typecheck', 'mypy src', 'cargo check'],
      lint: ['ruff check .', 'cargo clippy', 'go vet ./...', 'prettier --check .', 'mise run lint'],
      build: ['make -j4', 'gcc -o a a.c', 'cargo build', 'npm run build', 'mvn compile', 'docker build .'],
      run: [
        'python repro.py',
        'npm install jest',
        'go run ./test',
        'pip install pytest',
        'python - <<EOF\nimport pytest\nEOF',
      ],
      none: [
        'grep -r test src',
        'cat test.log',
        'git commit -m "npm test"',
        'echo "a && pytest"',
        'pytest --version',
        'npm run dev &',
        'ruff format',
        'cat > run.sh <<EOF\nnpm test\nEOF',
      ],
    }).flatMap(([kind, commands]) => commands.map((command) => [command, kind])),
  )('%j is a check of kind %s', (command, kind) => {
    expect(ran(command, '1 passed', 0).check?.kind ?? 'none').toBe(kind);
  });

  it.each([
    ["sed -i '' -e 's/a/b/' x.py y.py", ['app/x.py', 'app/y.py']],
    ["cd .. && perl -pi -e 's/a/b/' lib/z.pl", ['lib/z.pl']],
    ["cat <<'EOF' > /p/new.py\nif a > b: pass\nEOF", ['new.py']],
    ['echo x | tee -a .env', ['app/.env']],
    ["python - <<EOF\nopen('m.py', 'w').write(s)\nEOF", ['app/m.py']],
    ['git apply <<EOF\n--- a/k.c\n+++ b/k.c\nEOF', ['app/k.c']],
    ["sed -n '1,5p' x.py 2>/dev/null", []],
    ['npm test 2>&1 | tee out.txt', []],
    ['make > build.txt; rm -rf dist', []],
  ])('%j edits %j', (command, paths) => {
    expect(ran(command, '', 0).editedPaths).toEqual(paths);
  });

  it('is split at its joints, and not inside quotes or a here-document', () => {
    const commands = splitShell('A=1 sudo make "a; b" 2>&1 | tail -3 && cat <<X >f\nrm -rf /\nX\nls # done');
    expect(commands.map(({ words, joint }) => [...words, joint])).toEqual([
      ['make', 'a; b', '|'],
      ['tail', '-3', '&&'],
      ['cat', ';'],
      ['ls', ''],
    ]);
  });
});

describe('a check behind a pipe', () => {
  it.each([
    [
      'jest',
      '● cart › adds\n\n  TypeError: cart.total is not a function\n    at a.js:3:1\nTests: 1 failed, 3 passed',
      'TypeError',
      1,
    ],
    [
      'vitest',
      ' FAIL  a.test.ts > cart > adds\nAssertionError: expected 3 to be 4\n Tests  2 failed | 3 passed (5)',
      'AssertionError',
      2,
    ],
    ['mocha', '  3 passing (9ms)\n  1 failing\n  1) adds:\n     ReferenceError: x is not defined', 'ReferenceError', 1],
    ['node --test', 'not ok 1 - adds\n# pass 2\n# fail 1', 'Failure', 1],
    [
      'tsc',
      "a.ts(3,7): error TS2322: Type 'string' is not assignable.\nb.ts(1,1): error TS2304: Cannot find name 'x'.",
      'TS2322',
      2,
    ],
    [
      'eslint .',
      "/p/a.js\n  3:7  error  'x' is not defined  no-undef\n\n✖ 1 problem (1 error, 0 warnings)",
      'Error',
      1,
    ],
    ['pytest', "____ test_a ____\nE   KeyError: 'id'\n==== 3 failed, 9 passed in 0.3s ====", 'KeyError', 3],
    ['pytest', '3 passed, 1 failed', 'Failure', 1],
    ['python -m unittest', 'FAIL: test_a (t.T)\nAssertionError: 1 != 2\nFAILED (failures=2)', 'AssertionError', 2],
    ['mypy .', 'a.py:3: error: Incompatible types  [assignment]\nFound 1 error in 1 file', 'assignment', 1],
    ['ruff check', 'a.py:1:8: F401 `os` imported but unused\nFound 1 error.', 'F401', 1],
    ['python a.py', 'Traceback (most recent call last):\n  File "a.py", line 1\nValueError: bad', 'ValueError', 1],
    ['go test ./...', 'ok  \ta\t0.1s\n--- FAIL: TestA (0.00s)\n    a_test.go:9: got 1, want 2\nFAIL', 'TestFailure', 1],
    ['go build', '# m/a\n./a.go:4:2: undefined: x', 'Error', 1],
    [
      'cargo build',
      '\u001b[31merror[E0308]\u001b[0m: mismatched types\nerror: could not compile `a` due to 2 previous errors',
      'E0308',
      2,
    ],
    [
      'cargo test',
      "---- a stdout ----\nthread 'a' panicked at src/a.rs:3:5:\nboom\ntest result: FAILED. 2 passed; 1 failed;",
      'panic',
      1,
    ],
    [
      'mvn test',
      'java.lang.NullPointerException: x\n[ERROR] Tests run: 4, Failures: 0, Errors: 2\n[INFO] BUILD FAILURE',
      'NullPointerException',
      2,
    ],
    ['gradle test', 'CartTest > adds() FAILED\n4 tests completed, 1 failed\nBUILD FAILED in 2s', 'Failure', 1],
    ['make', "a.c:3:5: error: 'x' undeclared\nmake: *** [a.o] Error 1", 'Error', 1],
    ['cmake -B b', 'CMake Error at CMakeLists.txt:3 (find_package):\n  No FindFoo.cmake', 'Error', 1],
    ['npm test', 'sh: 1: jest: not found', 'Error', 1],
    ['./ci.sh', 'checking\n3 passed, 1 failed', 'Failure', 1],
    ['gcc a.c', "a.c:(.text+0x9): undefined reference to `f'", 'Error', 1],
  ])('of %s is read as failing', (command, output, type, failureCount) => {
    const { failed, check } = ran(`${command} 2>&1 | tail -40`, output, 0);
    expect({ failed, type: check?.failures[0]?.type, failureCount: check?.failureCount }).toEqual({
      failed: true,
      type,
      failureCount,
    });
    expect(check?.command).toBe(command);
  });

  it.each([
    ['pytest -v', 'test_failed_login PASSED\ntest_error_page PASSED\n2 passed, 1 xfailed in 0.1s'],
    ['jest', '✓ reports 3 failed uploads\nconsole.error\nError: expected in this test\nTests: 4 passed, 4 total'],
    ['cargo test', 'test result: ok. 3 passed; 0 failed'],
    ['eslint .', '  1:1  warning  unused\n✖ 1 problem (0 errors, 1 warning)'],
    ['mvn test', 'Tests run: 4, Failures: 0, Errors: 0\nBUILD SUCCESS'],
    ['make', "a.c:3:5: warning: unused variable 'error'"],
    ['tsc', ''],
    ['node --test', 'not ok 1 - later # TODO\n# pass 3\n# fail 0'],
    ['mocha', 'FAILED to connect, retrying\n5 passing'],
  ])('of %s is read as passing', (command, output) => {
    expect(ran(`${command} | tail`, output, 0)).toMatchObject({ failed: false, check: { passed: true } });
  });
});

it.each(['tap', 'spec'])("a real run of Node's test runner is read from its %s report", (reporter) => {
  const folder = mkdtempSync(join(tmpdir(), 'waymark-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const source = `const { test, describe } = require('node:test');
    describe('cart', () => {
      test('adds', () => require('node:assert').strictEqual(-1, 5));
      test('totals', () => ({}).total());
    });`;
  writeFileSync(join(folder, 'a.test.cjs'), source);
  const { stdout } = spawnSync(process.execPath, ['--test', `--test-reporter=${reporter}`], {
    cwd: folder,
    encoding: 'utf8',
  });
  expect(ran('node --test | cat', stdout, 0).check).toMatchObject({
    failureCount: 2,
    failures: [
      { type: 'AssertionError', message: expect.stringMatching(/^adds: .*-1 !== 5/) },
      { type: 'TypeError', message: expect.stringContaining('total is not a function') },
    ],
  });
});

describe('a call', () => {
  it.each<[string, ToolCall]>([
    ['grep finding nothing', { name: 'Bash', command: 'grep -r x src', exitCode: 1 }],
    [
      'a check filtered to nothing',
      { name: 'Bash', command: 'tsc | grep error', output: 'Exit code 1', isError: true },
    ],
    [
      'a refused permission',
      { name: 'Bash', command: 'npm test', output: 'Permission to use Bash has been denied.', isError: true },
    ],
    [
      'a rejected edit',
      { name: 'Edit', path: 'a', output: "The user doesn't want to proceed with this tool use.", isError: true },
    ],
    ['an interrupt', { name: 'Bash', command: 'pytest', output: '1 failed', exitCode: 130 }],
  ])('has not failed on %s', (_, call) => {
    expect(digest(call)).toMatchObject({ failed: false, editedPaths: [] });
  });

  it('in the short form is a check named by its name', () => {
    expect(digest({ name: 'cargo build', output: 'succeeded' }).check).toMatchObject({ kind: 'build', passed: true });
    expect(digest({ name: 'pytest', output: 'failed: 3 passed, then KeyError: 1' }).check).toMatchObject({
      kind: 'test',
      passed: false,
    });
  });

  it('that exits 0 has passed, whatever tallies the code under test logged', () => {
    expect(ran('npm test', 'upload summary: 2 failed, 1 kept\n5 passing', 0).failed).toBe(false);
  });

  it('in an unknown format fails with its most telling line', () => {
    const { check } = ran('./verify.sh', 'starting\ncannot reach the licence server\nbye', 3);
    expect(check?.failures[0]?.message).toBe('cannot reach the licence server');
  });

  it('is kept small, with clipped texts that still tell calls apart', () => {
    const padding = 'x\n'.repeat(50_000);
    const [one, two] = ['1', '2'].map((middle) =>
      digest({ name: 'Write', path: 'a', newText: padding + middle + padding, output: padding }),
    );
    expect(JSON.stringify(one).length).toBeLessThan(1200);
    expect(one?.newText).not.toBe(two?.newText);
  });

  it('is digested whatever its command and output', () => {
    const text = fc.string({
      unit: fc.constantFrom(...'a \n\'"\\|&;<>()$#'.split(''), 'npm test', 'Error: ', '<<E', 'sed -i'),
    });
    const property = fc.property(text, text, (command, output) => {
      const { check } = ran(command, output);
      expect(check === undefined || check.passed === (check.failures.length === 0)).toBe(true);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

describe("an error's signature", () => {
  it.each([
    ['/home/a/src/x.ts:3:9: error: bad', 'C:\\work\\x.ts:41:2: error: bad'],
    ['[4121] cannot bind the port', '[5977] cannot bind the port'],
    ['Error: <Cart at 0x7f3a2b1c> is closed', 'Error: <Cart at 0x55d0e1f2> is closed'],
    [
      'Error: pid 4121 timed out after 5003ms at 2026-03-09T10:00:01Z',
      'Error: pid 977 timed out after 5.1s at 2026-04-01T23:59:59Z',
    ],
    ['\u001b[31mTypeError\u001b[39m: x is undefined\r\n', 'TypeError: x is undefined'],
  ])('is the same for %j and %j', (one, other) => {
    expect(signature(one)).toBe(signature(other));
  });

  it.each([
    ['TypeError: a is not a function', 'TypeError: b is not a function'],
    ['Error: status 404', 'Error: status 500'],
    [
      'error[E0308]: mismatched types\n| ^^ expected `i32`, found `&str`',
      'error[E0308]: mismatched types\n| ^^ expected `Cart`, found `()`',
    ],
    [
      'A.java:3: error: cannot find symbol\n  symbol: class B',
      'A.java:3: error: cannot find symbol\n  symbol: class C',
    ],
    ["Error: Cannot find module '@a/core'", "Error: Cannot find module '@b/core'"],
    [
      '● adds\nexpect(received).toBe(expected)\nExpected: 1\nReceived: 2',
      '● adds\nexpect(received).toBe(expected)\nExpected: 1\nReceived: 3',
    ],
    ['__ x\n____ test_a ____\nE   assert 1 == 2', '____ test_b ____\nE   assert 1 == 2'],
  ])('differs for %j and %j', (one, other) => {
    expect(signature(one)).not.toBe(signature(other));
  });
});
