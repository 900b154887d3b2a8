import { expect, it } from 'vitest';
import { holding, sharedDashboard, texts } from './support.ts';

const { box, open } = sharedDashboard();
const scope = { directory: box.project };
const held = async (status: 'confirmed' | 'suggested') =>
  (await box.request('facts', { ...scope, status })).map(({ text }) => text);

it('the inbox is cleared from the keyboard, and a change can be undone', async () => {
  for (const name of ['pino for logging', 'vite for bundling', 'knex for queries', 'zod for parsing'])
    await box.request('recordTurn', { ...box.session(name), userText: `Let's use ${name}.`, assistantText: 'Done.' });
  const [first, second, , fourth] = await held('suggested');
  const page = await open('facts');
  await page.getByRole('link', { name: 'Review 4 suggested' }).click();
  const rows = page.locator('[data-row] h3');
  const press = async (key: string, left: number) => {
    await page.keyboard.press(key);
    await texts(rows).toHaveLength(left);
  };
  await texts(rows).toHaveLength(4);
  await page.keyboard.press('j');
  await press('c', 3);
  await press('r', 2);
  await press('u', 3);
  await page.locator('[data-row]', { hasText: second }).focus();
  await press('p', 2);
  await press('e', 1);
  await page.getByLabel('What it should say').fill('Queries are plain SQL');
  await page.keyboard.press('Enter');
  await page.getByRole('status').getByText('Corrected').waitFor();
  expect(await held('suggested')).toEqual([fourth]);
  const [pinned, ...others] = await held('confirmed');
  expect([pinned, others.sort()]).toEqual([second, [first, 'Queries are plain SQL']]);
});

it('a fact is added or refused with the reason, shows in the next brief, and a double click retracts one', async () => {
  const page = await open('facts?kind=rule');
  for (const text of ['x'.repeat(700), 'Never push to main', 'Never edit the lock file']) {
    await page.getByLabel('New fact').fill(text);
    await page.keyboard.press('Enter');
    await texts(page.getByRole('alert')).toEqual(text.length > 600 ? [holding('600')] : []);
    if (text.length < 600) await page.locator('.row', { hasText: text }).waitFor();
  }
  await page.locator('.row', { hasText: 'lock file' }).getByRole('button', { name: 'Retract' }).dblclick();
  await texts(page.locator('[data-row] h3')).toEqual(['Never push to main']);
  await page.getByRole('link', { name: 'What agents hear' }).click();
  await texts(page.locator('.card')).toEqual([expect.stringMatching(/^(?!.*lock file).*Never push to main/s)]);
});
