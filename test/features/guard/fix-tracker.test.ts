import { describe, expect, it } from 'vitest';
import type { ToolCall } from '../../../src/protocol/tool-call.ts';
import { causesOf, edit, failedFixes, failing, notesFor, Play, passing, shell, TOTAL_ERROR, times } from './play.ts';

describe('a retry spiral', () => {
  it('is told at the third failed fix, with the error and every attempt', async () => {
    const play = new Play();
    expect(await play.run([failing(), ...failedFixes(2)])).toEqual([]);
    const [note, ...more] = await play.run(failedFixes(1, 2));
    expect(more).toEqual([]);
    expect(note?.causes).toEqual(['retry_spiral']);
    for (const part of ['`npm test`', TOTAL_ERROR, 'cart.ts (fix number 0)', 'fix number 1', 'fix number 2']) {
      expect(note?.text).toContain(part);
    }
  });

  it('is told when the first edit came before any run', async () => {
    expect(causesOf(await notesFor(failedFixes(3)))).toEqual(['retry_spiral']);
  });

  it('gets one firmer note with a question for the user, however long it goes on', async () => {
    const notes = await notesFor([failing(), ...failedFixes(35)]);
    expect(notes).toHaveLength(2);
    expect(notes[1]?.text).toMatch(/^\[waymark] 5 attempts .* ask the user: ".*cart\.total.*\?"$/);
  });

  it('survives changing line numbers, folders and timings', async () => {
    const run = (n: number) =>
      shell(
        'npx tsc',
        `/tmp/b${n}/src/cart.ts(${n + 3},7): error TS2339: Property 'total' does not exist.\nDone in ${n}.2s`,
        2,
      );
    const notes = await notesFor([run(9), ...times(3, (n) => [edit(`src/f${n}.ts`, 'a', `b${n}`), run(n)])]);
    expect(notes[0]?.text).toContain('the same way');
  });

  it('counts edits made through the shell, and failures hidden by a pipe', async () => {
    const run = shell('pytest -q 2>&1 | tail -5', "E   KeyError: 'id'\n1 failed, 3 passed in 0.2s");
    const fixes = ["sed -i 's/a/b/' app/db.py", "cat > app/api.py <<'EOF'\nx = 1\nEOF", 'pip install -U sqlalchemy'];
    const [note] = await notesFor([run, ...fixes.flatMap((command) => [shell(command), run])]);
    expect(note?.text).toContain('db.py (s/a/b/); api.py (x = 1); `pip install -U sqlalchemy`');
  });

  it('is told from the short form, with edits that carry no text', async () => {
    const run = { name: 'cargo build', output: 'failed: error[E0308]: mismatched types' };
    const notes = await notesFor([run, ...times(3, () => [{ name: 'edit', path: 'src/main.rs' }, run])]);
    expect(notes.map(({ text }) => text)).toEqual([expect.stringMatching(/cargo build.*E0308.*main\.rs/)]);
  });

  it('is told from edits whose names hold their paths', async () => {
    const calls = times(3, () => [{ name: 'edit src/main.rs', output: 'succeeded' }, failing()]);
    expect((await notesFor([failing(), ...calls]))[0]?.text).toContain('Tried: main.rs, 3 times.');
  });

  it('is raised at one prompt, however many turns it lasts', async () => {
    const play = new Play();
    const causes = [];
    for (let turn = 0; turn < 4; turn++) {
      await play.turn('continue', 'No luck.', { toolCalls: failedFixes(3, 3 * turn) });
      causes.push((await play.prompt('continue'))?.causes);
    }
    expect(causes).toEqual([['retry_spiral'], undefined, undefined, undefined]);
  });

  it('is told when one file sees three failed attempts with changing errors', async () => {
    const calls = times(3, (n) => [edit('src/cart.ts', 'a', `b${n}`), failing(`TypeError: problem ${'xyz'[n]}`)]);
    const notes = await notesFor([failing(), ...calls]);
    expect(notes.map(({ text }) => text)).toEqual([expect.stringContaining('3 attempts on cart.ts')]);
  });

  it('is told when five attempts fail in all', async () => {
    const play = new Play();
    const attempt = (n: number) => [edit(`src/f${n}.ts`, 'a', 'b'), failing(`TypeError: problem ${'vwxyz'[n]}`)];
    expect(await play.run([failing(), ...times(4, attempt)])).toEqual([]);
    expect((await play.run(attempt(4)))[0]?.text).toContain('after 5 attempts');
  });

  it('is kept apart for each sub-agent', async () => {
    const play = new Play();
    expect([
      ...(await play.run([failing(), ...failedFixes(2)], 'one')),
      ...(await play.run(failedFixes(2, 2), 'two')),
    ]).toEqual([]);
    expect(causesOf(await play.run(failedFixes(1, 4), 'one'))).toEqual(['retry_spiral']);
  });

  it('goes on across "try again", and starts afresh with a new task', async () => {
    for (const [prompt, causes] of [
      ['try again', ['retry_spiral']],
      ['Now document the shipping options', []],
      ['ok, document the shipping options', []],
    ] as const) {
      const play = new Play();
      await play.prompt('Fix the cart total');
      await play.run([failing(), ...failedFixes(2)]);
      await play.prompt(prompt);
      expect(causesOf(await play.run(failedFixes(1, 2)))).toEqual(causes);
    }
  });

  it('starts afresh after a pass', async () => {
    const play = new Play();
    expect(
      await play.run([failing(), ...failedFixes(2), edit('src/cart.ts', 'x', 'y'), passing(), ...failedFixes(2, 2)]),
    ).toEqual([]);
    expect(
      await play.run([...failedFixes(1, 4), edit('src/cart.ts', 'y', 'z'), passing(), ...failedFixes(3, 5)]),
    ).toHaveLength(2);
  });

  it('is not ended by another check passing', async () => {
    const calls = times(3, (n) => [edit('src/cart.ts', 'a', `b${n}`), shell('npm run lint'), failing()]);
    expect(causesOf(await notesFor([failing(), ...calls]))).toEqual(['retry_spiral']);
  });

  it.each([
    ['failures get fewer', times(7, (n) => [edit('src/cart.ts', 'a', `b${n}`), failing(TOTAL_ERROR, 8 - n)])],
    [
      'each test goes red, then green',
      times(6, (n) => [
        edit('test/cart.test.ts', '', `it ${n}`),
        failing(),
        edit('src/cart.ts', 'a', `b${n}`),
        passing(),
      ]),
    ],
    [
      'failing tests are added',
      times(6, (n) => [edit('test/cart.test.ts', '', `it ${n}`), failing(TOTAL_ERROR, n + 1)]),
    ],
    [
      'a run that stops at its first failure gets further each time',
      times(6, (n) => [
        edit('cart.py', 'a', `b${n}`),
        shell('pytest -x', `E   KeyError: ${n}\n1 failed, ${n + 1} passed`, 1),
      ]),
    ],
    ['a new test has seen only two failed fixes', [edit('test/cart.test.ts', '', 'it'), failing(), ...failedFixes(2)]],
    [
      'only debugging prints are added',
      [failing(), ...times(4, (n) => [edit('src/cart.ts', 'a', `a\nconsole.log(${n})`), failing()])],
    ],
    [
      'a script gets further each time',
      times(6, (n) => [edit('repro.py', 'a', `b${n}`), shell('python repro.py', `NameError: step ${n}`, 1)]),
    ],
  ])('is not seen when %s', async (_, calls) => {
    expect(await notesFor(calls)).toEqual([]);
  });
});

describe('a failure that is no spiral', () => {
  const provoked = (command: string) => ({ ...failing(), command });

  it.each<[string, (n: number) => ToolCall[]]>([
    [
      'an edit that is undone',
      (n) => [edit('src/cart.ts', `a${n}`, `b${n}`), failing(), edit('src/cart.ts', `b${n}`, `a${n}`)],
    ],
    [
      'a file that git restores',
      (n) => [edit('src/cart.ts', `a${n}`, `b${n}`), failing(), shell('git checkout src/cart.ts')],
    ],
    ['one call', (n) => [provoked(`sed -i s/a${n}/b/ src/cart.ts; npm test; sed -i s/b/a${n}/ src/cart.ts`)]],
    [
      'stashing the work',
      (n) => [edit('src/cart.ts', `a${n}`, `b${n}`), provoked('git stash && npm test; git stash pop')],
    ],
  ])('is provoked by %s', async (_, provoke) => {
    expect(causesOf(await notesFor([passing(), ...times(4, provoke)]))).not.toContain('retry_spiral');
  });

  it('is the late result of runs that began before the edits', async () => {
    const start = (n: number) => ({ name: 'Bash', id: `job${n}`, command: 'npm test', unfinished: true });
    const [change, end] = [
      (n: number) => edit('src/cart.ts', `a${n}`, `b${n}`),
      (n: number) => ({ ...failing(), id: `job${n}:end` }),
    ];
    expect(await notesFor([...times(4, start), ...times(4, (n) => [change(n), end(n)])])).toEqual([]);
    expect(causesOf(await notesFor(times(3, (n) => [change(n), start(n), end(n)])))).toEqual(['retry_spiral']);
  });

  it.each<[string, (n: number) => string]>([
    ['a lint in one file after another', (n) => `error: missing documentation for a method\n --> src/part${n}.rs:3:1`],
    [
      "a wrapper's last line",
      (n) =>
        `error: no field \`f${n}\`\n --> src/cart.rs:${n + 1}:1\nError: \`cargo clippy\` failed with exit status: 101`,
    ],
  ])('is %s', async (_, output) => {
    const round = (n: number) => [edit('src/cart.rs', `a${n}`, `b${n}`), shell('cargo clippy', output(n), 101)];
    expect(await notesFor(times(5, round))).toEqual([]);
  });

  it('stays in a large suite while other files are worked on', async () => {
    const suite = shell('npm test', `FAIL test/cart.test.ts\n${TOTAL_ERROR}\nTests: 1 failed, 640 passed`, 1);
    const workOn = (file: string) => notesFor([suite, ...times(3, (n) => [edit(file, `a${n}`, `b${n}`), suite])]);
    expect(await workOn('src/menu.ts')).toEqual([]);
    expect(causesOf(await workOn('src/cart.ts'))).toEqual(['retry_spiral']);
  });
});

describe('an attempt that already failed', () => {
  const tried = [
    failing(),
    edit('src/cart.ts', 'total', 'total()'),
    failing(),
    edit('src/cart.ts', 'total()', 'sum()'),
    failing(),
  ];
  const again = edit('src/cart.ts', 'sum()', 'total()');

  it('is told before it is made again, and only once', async () => {
    const play = new Play();
    expect(await play.run(tried)).toEqual([]);
    const note = await play.send({ type: 'before-tool', call: again });
    expect(note?.text).toMatch(/already tried.*cart\.ts \(total\(\)\).*cart\.total/);
    expect(note?.deny).toBeUndefined();
    expect(await play.run([again])).toEqual([]);
  });

  it('is told as it is recorded by a client that does not ask first', async () => {
    expect(causesOf(await notesFor([...tried, again]))).toEqual(['retry_spiral']);
  });

  it('is not an install that follows a new edit', async () => {
    const install = shell('npm install');
    expect(await notesFor([failing(), install, failing(), edit('package.json', 'a', 'b'), install])).toEqual([]);
  });
});

describe('an error from another session', () => {
  async function after(calls: Parameters<Play['run']>[0]) {
    const earlier = new Play({ id: 'earlier' });
    await earlier.run(calls);
    return new Play({ fixes: earlier.fixes, startMs: earlier.tsMs + 86_400_000 });
  }
  const fix = edit('src/model.ts', 'total: 0', 'total() { return 0; }');

  it('comes back with what fixed it and what did not, once', async () => {
    const play = await after([failing(), ...failedFixes(1), fix, passing()]);
    const notes = await play.run([failing(), ...failedFixes(1, 5)]);
    expect(causesOf(notes)).toEqual(['known_fix']);
    expect(notes[0]?.text).toMatch(
      /2026-03-\d\d by claude.*What fixed it: model\.ts \(total\(\).*did not: cart\.ts \(fix number 0\)/,
    );
  });

  it.each([
    ['total() { return 0; }', []],
    ['total: 0', ['known_fix']],
  ])('is told of only while its fix is missing: with %s', async (line, causes) => {
    const { fixes, tsMs: startMs } = await after([failing(), fix, passing()]);
    const notes = await notesFor([failing()], { fixes, startMs, contents: { 'src/model.ts': `{\n  ${line}\n}` } });
    expect(causesOf(notes)).toEqual(causes);
  });

  it('is recognised when the user pastes it', async () => {
    const play = await after([failing(), fix, passing()]);
    expect((await play.prompt(`Look at this:\n${TOTAL_ERROR}`))?.text).toContain('What fixed it: model.ts');
  });

  it('is known to be fixed when the failing file passed alone', async () => {
    const run = failing(`FAIL src/cart.test.ts\n${TOTAL_ERROR}`);
    const play = await after([run, fix, shell('npx jest src/cart.test.ts', '1 passed')]);
    expect(causesOf(await play.run([run]))).toEqual(['known_fix']);
  });

  it('is known to be fixed by a turn that gives only the paths it touched', async () => {
    const earlier = new Play({ id: 'earlier' });
    await earlier.turn('Fix it', 'Added the method.', { toolCalls: [failing(), passing()], touchedPaths: ['cart.ts'] });
    const play = new Play({ fixes: earlier.fixes, startMs: earlier.tsMs });
    expect((await play.run([failing()]))[0]?.text).toContain('What fixed it: cart.ts');
  });

  it('that any code can raise is told only for the same command, and a slip of syntax never', async () => {
    const crash = (script: string, error = 'IndexError: list index out of range') =>
      shell(`python ${script}`, error, 1);
    const slip = crash('a.py', 'SyntaxError: invalid syntax');
    const works = shell('python a.py');
    const play = await after([slip, fix, works, crash('a.py'), fix, works]);
    expect(await play.run([slip, crash('b.py')])).toEqual([]);
    expect(causesOf(await play.run([crash('a.py')]))).toEqual(['known_fix']);
  });

  it('is known to be fixed when it alone went away', async () => {
    const other = 'RangeError: bad length';
    const play = await after([failing(`${TOTAL_ERROR}\n${other}`, 2), fix, failing(other)]);
    expect(await play.run([failing(other)])).toEqual([]);
    expect(causesOf(await play.run([failing()]))).toEqual(['known_fix']);
  });

  it('is told of an attempt that failed there, though nothing fixed it', async () => {
    const play = await after([failing(), ...failedFixes(1)]);
    expect((await play.run([failing(), ...failedFixes(1)]))[0]?.text).toMatch(/already tried on 2026/);
  });

  it.each([
    ['is a different one', [failing('TypeError: cart.items is not iterable'), fix, passing()]],
    ['went away with no change', [failing(), passing()]],
    ['was followed only by a narrower pass', [failing(), fix, shell('npm test -- other.test.ts', '1 passed')]],
  ])('gives no note if it %s', async (_, calls) => {
    expect(await (await after(calls)).run([failing()])).toEqual([]);
  });

  it('gives no note if all that is known is that something failed', async () => {
    const vague = shell('npm test', '1 failed', 1);
    expect(await (await after([vague, fix, passing()])).run([vague])).toEqual([]);
  });
});
