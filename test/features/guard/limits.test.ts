import { expect, it } from 'vitest';
import { edit, Play, shell } from './play.ts';

const commit = shell('git commit -am "Tidy"', '[main a1b2c3d] Tidy');

it.each([
  ['Tidy the cart. Do not commit anything.', commit],
  ["Tidy the cart, but don't touch src/tax.ts.", edit('src/tax.ts', '0.2', '0.21')],
])('"%s" is held against a later call, also after a restart', async (prompt, call) => {
  const play = new Play();
  await play.prompt(prompt);
  expect(await play.run([edit('src/cart.ts', 'var', 'let')])).toEqual([]);
  play.restart();
  expect(await play.run([call])).toMatchObject([
    { causes: ['decision_conflict'], text: expect.stringContaining('Earlier in this session the user said') },
  ]);
});

it('a limit that the user has since lifted is not held', async () => {
  const play = new Play();
  await play.prompt('Tidy the cart. Do not commit anything.');
  await play.stop('Tidied.');
  await play.prompt('Good, now commit it');
  expect(await play.run([commit])).toEqual([]);
});

it.each([
  ['Convert all forty pages, and do not stop until they are done.', ['decision_conflict']],
  ['Convert the pages.', undefined],
])('after "%s", asking for leave to go on gets %j', async (prompt, causes) => {
  const play = new Play();
  await play.prompt(prompt);
  await play.run([edit('pages/one.md', 'a', 'b')]);
  expect((await play.stop('The first is converted.\n\nShall I continue with the rest?'))?.causes).toEqual(causes);
});
