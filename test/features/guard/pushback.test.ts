import { describe, expect, it } from 'vitest';
import { edit, Play } from './play.ts';

const AUTH = { touchedPaths: ['src/auth.ts'] };

async function afterTwoAttempts() {
  const play = new Play();
  await play.turn('Fix the login timeout in auth.ts', 'I raised the timeout to 30 seconds.', AUTH);
  await play.turn('Login drops after a minute', 'I added a retry around refreshToken.', AUTH);
  return play;
}

describe('a frustrated user', () => {
  it.each([
    'Ugh, auth.ts is STILL broken!',
    'This is so frustrating, refreshToken fails every time',
    'Why is this still not working?! I am so sick of this',
    "It's still broken. This is ridiculous.",
  ])('who says "%s" gets the earlier attempts listed', async (prompt) => {
    const note = await (await afterTwoAttempts()).prompt(prompt);
    expect(note?.causes).toEqual(['frustration']);
    expect(note?.text).toContain('retry around refreshToken');
    if (!prompt.includes('refreshToken')) expect(note?.text).toContain('auth.ts: I raised the timeout to 30 seconds');
  });

  it('needs no set phrase', async () => {
    const note = await (await afterTwoAttempts()).prompt('What a mess you made of auth.ts');
    expect(note?.text).toContain('raised the timeout');
  });

  it('who names the topic of one earlier attempt gets it', async () => {
    const play = new Play();
    await play.turn('Fix the login redirect', 'I changed the callback.', AUTH);
    expect((await play.prompt('ugh, the login redirect is still broken'))?.text).toContain('changed the callback');
  });

  it('is not answered again at the next prompt', async () => {
    const play = await afterTwoAttempts();
    await play.prompt('Ugh, auth.ts is still broken');
    await play.turn('Ugh, auth.ts is still broken', 'I cleared the cookie.', AUTH);
    expect(await play.prompt('Ugh, auth.ts is still broken!!')).toBeNull();
  });

  it.each([
    ['is calm', 'Now add logging to auth.ts'],
    ['is upset about something else', 'Ugh, the colours in theme.css are ridiculous'],
    ['greets', 'Hey!! Good morning!'],
    ['thanks', 'Damn, that works great now. Thanks for fixing auth.ts!'],
    ['pastes a log', '```\nERROR auth.ts: still failing, damn it, same error again\n```'],
    ['quotes someone', 'A customer wrote "ugh, auth.ts is still broken and I am fed up". Draft a reply.'],
    ['is a machine', '<task-notification>auth.ts is STILL broken, ugh</task-notification>'],
  ])('is not one who %s', async (_, prompt) => {
    const play = await afterTwoAttempts();
    expect([await play.prompt(prompt), await play.prompt(prompt)]).toEqual([null, null]);
  });
});

describe('pushback', () => {
  async function converse(prompts: string[], reading?: object) {
    const play = new Play();
    const notes = [];
    for (const [at, prompt] of prompts.entries()) {
      notes.push(await play.prompt(prompt, at > 0 ? reading : undefined));
      await play.run([edit('src/page.tsx', `a${at}`, `b${at}`)]);
      await play.stop(`I changed the layout, take ${at}.`);
    }
    return notes;
  }

  it('repeated on one topic gives the corrections and the attempts', async () => {
    const notes = await converse([
      'Put the save button on the right',
      "No, that's not what I asked for",
      'The button is still not on the right',
    ]);
    expect(notes.map((note) => note?.causes)).toEqual([undefined, undefined, ['spec']]);
    expect(notes[2]?.text).toMatch(/"No, that's not what I asked for".*page\.tsx.*b0.*b1/);
  });

  it("is known by the model's reading when it is calm", async () => {
    const prompts = ['Add a save button', "I don't see the button", 'The button is nowhere on the page'];
    expect((await converse(prompts))[2]?.causes).toEqual(['spec']);
  });

  it('that raises a new matter after an objection gives no note', async () => {
    const prompts = [
      'Put the save button on the right',
      "No, that's not what I asked for",
      "That's wrong, page.tsx should load its fonts from our own server rather than from some public mirror",
    ];
    expect(await converse(prompts)).toEqual([null, null, null]);
  });

  it('on different topics gives no note', async () => {
    const prompts = [
      'Add a save button',
      "That's wrong, the button goes left",
      'Add a date picker',
      "No, that's wrong, dates start on Monday",
    ];
    expect(await converse(prompts)).toEqual([null, null, null, null]);
  });

  it('is not on one topic for using one verb', async () => {
    const prompts = ['Add a footer', 'Remove the link again', 'Add a chart', 'Remove the legend'];
    expect(await converse(prompts, { pushback: true })).toEqual([null, null, null, null]);
  });

  it('lists work that followed a bare approval', async () => {
    const play = new Play();
    await play.turn('Show the cover', 'I added it.', { touchedPaths: ['src/page.tsx'] });
    await play.prompt("That's wrong, the cover is not clickable");
    await play.stop('Shall I wrap it in a link?');
    await play.prompt('go ahead');
    await play.run([edit('src/page.tsx', '<Cover />', '<a><Cover /></a>')]);
    await play.stop('I wrapped it.');
    expect((await play.prompt('The cover is still not clickable'))?.text).toContain('<a><Cover />');
  });

  it('includes an instruction given again', async () => {
    const rule = "Don't use inline styles, put the colours in the theme";
    expect((await converse([rule, rule]))[1]?.text).toContain('instruction 2 times');
    const plain = 'Sort the invoices by due date';
    expect((await converse([plain, plain, plain])).map((note) => note?.causes)).toEqual([
      undefined,
      undefined,
      ['spec'],
    ]);
  });

  it.each([
    [Array(4).fill('Commit and push the latest changes')],
    [Array(4).fill('continue')],
    [[1, 2, 3].map((n) => `Solve the compiler complaint below\n\`\`\`\n${`error: bad ${n}\n`.repeat(9)}\`\`\``)],
    [[1, 2, 3, 4].map((step) => `Implement step ${step} of the billing migration plan document`)],
  ])('is not a routine request such as %j', async (prompts) => {
    expect((await converse(prompts)).filter(Boolean)).toEqual([]);
  });
});
