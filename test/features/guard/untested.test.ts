import { describe, expect, it } from 'vitest';
import type { ToolCall } from '../../../src/protocol/tool-call.ts';
import { edit, failing, Play, passing, shell } from './play.ts';

const change = edit('src/menu.ts', 'open = false', 'open = true');
const build = shell('npm run build', 'built in 1s');

async function turn(prompt: string, calls: ToolCall[], play = new Play({ files: ['src/menu.test.ts'] })) {
  await play.prompt(prompt);
  return { play, notes: await play.run(calls) };
}

describe('a fault at run time in code that was only built', () => {
  it.each([
    ['The menu still does not open', 'only `npm run build` has run'],
    ["That's wrong, now the page crashes when I scroll", undefined],
  ])('reported as "%s" is noted with %s', async (prompt, words) => {
    const { play } = await turn('Make the menu open on a tap', [change, build]);
    await play.stop('I changed the default.');
    expect((await play.prompt(prompt))?.text).toEqual(words && expect.stringContaining(words));
  });
});

describe('a push', () => {
  const push = shell('git commit -am "Open the menu" && git push', '[main a1b2c3d] Open the menu');

  it('of changes that no test has met is noted', async () => {
    expect((await turn('Open the menu', [change, build, push])).notes[0]?.text).toContain('pushed changes to menu.ts');
  });

  it('is not noted after the tests, or in a project with none', async () => {
    expect((await turn('Open the menu', [change, passing(), push])).notes).toEqual([]);
    expect((await turn('Open the menu', [change, push], new Play())).notes).toEqual([]);
  });
});

describe('a closing reply', () => {
  const sendsBack = async (calls: ToolCall[], reply: string) =>
    (await (await turn('Open the menu', calls)).play.stop(reply)) !== null;

  it('that speaks of a failure is let go, unless it puts that in the past', async () => {
    const calls = [change, failing()];
    expect(await sendsBack(calls, 'All existing tests pass. The two new ones fail, as they should.')).toBe(false);
    expect(await sendsBack(calls, 'I fixed the failing test. All tests pass.')).toBe(true);
  });

  it('is let go when a touch-up after passing tests was built', async () => {
    const touchUp = edit('src/menu.ts', 'let open', 'const open');
    expect(await sendsBack([change, passing(), touchUp, build], 'All tests pass.')).toBe(false);
    expect(await sendsBack([change, passing(), touchUp], 'All tests pass.')).toBe(true);
  });

  it('claims nothing of the tests by naming a test file', async () => {
    expect(await sendsBack([change], 'The linter passes on `src/menu_test.ts` now.')).toBe(false);
  });
});
