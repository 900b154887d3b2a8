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
    ["That's wrong, now the page crashes when I scroll", 'only `npm run build` has run'],
    ['选单还是打不开，点了没反应', 'only `npm run build` has run'],
    ["That's wrong, I wanted it to be called `isOpen`", undefined],
    ['Is the dev server still running?', undefined],
  ])('reported as "%s" is noted with %s', async (prompt, words) => {
    const { play } = await turn('Make the menu open on a tap', [change, build]);
    await play.stop('I changed the default.');
    expect((await play.prompt(prompt))?.text).toEqual(words && expect.stringContaining(words));
  });

  it.each([
    ['Tapping the avatar freezes the whole page', 'The freeze is fixed.', true],
    ['Tapping the avatar freezes the whole page', "I changed the handler, but haven't been able to try it.", false],
    ['Add an avatar to the header', 'Done. The avatar is in the header.', false],
  ])('after "%s", the reply "%s" is sent back: %s', async (prompt, reply, isSentBack) => {
    const { play } = await turn(prompt, [change, build]);
    expect((await play.stop(reply)) !== null).toBe(isSentBack);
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

  it('is let go when the agent has looked into the failure at length', async () => {
    const looks = ['git diff', 'git log -3', 'cat ci.log'].map((command) => shell(command, 'text'));
    expect(await sendsBack([change, failing(), ...looks.slice(0, 1)], 'All tests pass.')).toBe(true);
    expect(await sendsBack([change, failing(), ...looks], 'All tests pass.')).toBe(false);
  });

  it('is not held to a failure when the talk has moved on to the options', async () => {
    const { play } = await turn('Open the menu', [change, failing()]);
    await play.stop('This needs a decision: a drawer or a popover.');
    await play.prompt('That is wrong, we never wanted a drawer. Any other way?');
    expect(await play.stop('We could keep the popover. It works, and it is done already.')).toBeNull();
  });

  it("is not held to a sub-agent's failure", async () => {
    const { play } = await turn('Open the menu', []);
    await play.run([failing()], 'helper');
    expect(await play.stop('All tests pass.')).toBeNull();
  });

  it('claims nothing of the tests by naming a test file', async () => {
    expect(await sendsBack([change], 'The linter passes on `src/menu_test.ts` now.')).toBe(false);
  });
});
