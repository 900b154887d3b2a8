import { describe, expect, it } from 'vitest';
import type { ToolCall } from '../../../src/protocol/tool-call.ts';
import { causesOf, edit, notesFor, Play, read, readMissing, shell, times } from './play.ts';

const files = ['src/auth/session.ts', 'src/cart.ts', 'src/helpers.ts', 'tests/test_cart.py'];

async function notesAfter(prompt: string, calls: ToolCall[]) {
  const play = new Play({ files });
  await play.prompt(prompt);
  return play.run(calls);
}

describe('paths that do not exist', () => {
  it('are told once, with the near match', async () => {
    const guesses = ['src/session.ts', 'lib/auth/sessions.ts', 'src/auth/session.js', 'session.ts', 'app/session.ts'];
    const notes = await notesFor(guesses.map(readMissing), { files });
    expect(causesOf(notes)).toEqual(['drift']);
    expect(notes[0]?.text).toContain('`src/auth/session.ts` exists');
  });

  it.each<[string, ToolCall]>([
    ['a read', readMissing('src/helper.ts')],
    ['a read with no error flag', read('src/helper.ts', 'ENOENT: no such file or directory')],
    ['the shell', shell('cat src/helper.ts', 'cat: src/helper.ts: No such file or directory', 1)],
  ])('are told when one is used again and again by %s', async (_, call) => {
    const notes = await notesFor(
      times(6, () => call),
      { files },
    );
    expect(notes.map(({ text }) => text)).toEqual([expect.stringContaining('`src/helpers.ts` exists')]);
  });

  it('are put down to the working folder when they exist from the root', async () => {
    const call = shell('pytest tests/test_cart.py', 'ERROR: file or directory not found: tests/test_cart.py', 4);
    expect(
      (
        await notesFor(
          times(3, () => call),
          { files },
        )
      )[0]?.text,
    ).toContain('the shell is in another folder');
  });

  it.each<[string, ToolCall[]]>([
    ['two wrong guesses', ['a.ts', 'b.ts'].map(readMissing)],
    ['looking for optional files', ['CONTRIBUTING.md', '.env', 'pyproject.toml', 'Makefile'].map(readMissing)],
    [
      'asking whether files are there',
      times(4, (n) => shell(`ls src/f${n}.ts`, `ls: src/f${n}.ts: No such file or directory`, 2)),
    ],
    [
      'files that are then created',
      times(4, (n) => [readMissing(`src/f${n}.ts`), { name: 'Write', path: `src/f${n}.ts`, newText: 'x' }]),
    ],
  ])('are not drift in %s', async (_, calls) => {
    expect(await notesFor(calls, { files })).toEqual([]);
  });

  it('come with the near match when raised at the next prompt', async () => {
    const play = new Play({ files });
    await play.turn('Tidy up', 'I looked.', { toolCalls: ['a.ts', 'b.ts', 'src/helper.ts'].map(readMissing) });
    expect((await play.prompt('continue'))?.text).toContain('`src/helpers.ts` exists');
  });

  it('are not drift when the user asked for them', async () => {
    const paths = ['src/a.ts', 'src/b.ts', 'src/c.ts'];
    expect(await notesAfter(`Create ${paths.join(', ')}`, paths.map(readMissing))).toEqual([]);
  });
});

describe('a file that the user named', () => {
  const elsewhere = times(6, (n) => edit('src/helpers.ts', `a${n}`, `b${n}`));

  it('is pointed out once when the edits all go elsewhere', async () => {
    const notes = await notesAfter('Fix the rounding bug in src/cart.ts', elsewhere);
    expect(notes.map(({ text }) => text)).toEqual([expect.stringMatching(/`src\/cart\.ts`.*`src\/helpers\.ts`/)]);
  });

  it('is not pointed out if an earlier turn read it', async () => {
    const play = new Play({ files });
    await play.prompt('Explain the rounding');
    await play.run([read('src/cart.ts')]);
    await play.prompt('Fix the rounding bug in src/cart.ts');
    expect(await play.run(elsewhere)).toEqual([]);
  });

  it.each([
    ['was read first', 'Fix the rounding bug in src/cart.ts', [read('src/cart.ts')]],
    ['is what the edits are to use', 'Update the callers of round in src/cart.ts', []],
    ['is to be created', 'Add the rounding in src/money.ts', []],
    ['is to be left alone', "Fix the rounding, but don't change src/cart.ts", []],
  ])('is not pointed out if it %s', async (_, prompt, first) => {
    expect(await notesAfter(prompt, [...first, ...elsewhere])).toEqual([]);
  });
});

describe('edits across many unrelated files', () => {
  const sprawl = times(14, (n) => edit(`src/area${n % 5}/module${n}.ts`, `old${n}`, `new${n}`));

  it.each([
    'Fix the typo in the footer',
    'Just change the button colour',
    'Make the logo a bit bigger',
    'Rename the label in footer.tsx',
  ])('are told once after "%s"', async (prompt) => {
    expect(causesOf(await notesAfter(prompt, sprawl))).toEqual(['unbounded_horizon']);
  });

  it('are related when each has the words of the request', async () => {
    const calls = times(14, (n) => edit(`src/area${n % 5}/module${n}.ts`, 'import log', 'import logger'));
    expect(await notesAfter('Change the name of the logger', calls)).toEqual([]);
  });

  it.each(['Rename userId everywhere', 'Migrate the app to the new router', 'Yes, just do it', 'Fix the lint errors'])(
    'are what "%s" asks for',
    async (prompt) => {
      expect(await notesAfter(prompt, sprawl)).toEqual([]);
    },
  );
});
