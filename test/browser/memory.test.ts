import { beforeAll, describe, expect, it } from 'vitest';
import { holding, sharedDashboard, texts } from './support.ts';

const { box, open } = sharedDashboard();
const scope = { directory: box.project };

beforeAll(async () => {
  const turns = [
    ['claude', 'Use Kafka for the job queue.', 'The queue now runs on Kafka.'],
    [
      'codex',
      'Use Redis instead of Kafka for the job queue, because we already run it.',
      'The queue now runs on Redis.',
    ],
    ['codex', 'Rotate the walrus certificate', 'The certificate is rotated.'],
    ...Array.from({ length: 30 }, (_, at) => ['gemini', `Translate page ${at}`, `Page ${at} is translated.`]),
  ];
  for (const [at, [agent, userText = '', assistantText = '']] of turns.entries()) {
    const touchedPaths = at < 2 ? ['src/queue.ts'] : [];
    await box.request('recordTurn', {
      ...box.session(`of-${agent}`, agent),
      sourceTsMs: Date.UTC(2025, 0, 1 + at),
      userText,
      assistantText,
      touchedPaths,
    });
  }
  await box.drain();
});

describe('memory in the dashboard', () => {
  it('searches as the user types, filters, and keeps both in an address that survives a reload', async () => {
    const page = await open('memory');
    await page.getByRole('searchbox').pressSequentially('queue');
    await texts(page.locator('.row mark:visible').first()).toEqual(['queue']);
    await texts(page.locator('.row')).toHaveLength(2);
    await page.getByLabel('Any agent').selectOption('codex');
    await texts(page.locator('.row')).toEqual([holding('Redis')]);
    await page.reload();
    await texts(page.locator('.row')).toEqual([holding('Redis')]);
    expect(await page.getByRole('searchbox').inputValue()).toBe('queue');
  });

  it('shows a page at a time', async () => {
    const page = await open('memory?agent=gemini');
    await texts(page.locator('.row')).toHaveLength(25);
    await page.getByRole('link', { name: 'Next' }).click();
    await texts(page.locator('.row h3')).toEqual([4, 3, 2, 1, 0].map((at) => holding(`page ${at}`)));
  });

  it('traces a file, and leads from a decision to the one that replaced it and on to its session', async () => {
    const page = await open('trace?target=src/queue.ts');
    await texts(page.locator('.row')).toEqual([holding('replaced'), holding('Redis')]);
    await page.locator('.row').first().click();
    await page.locator('.banner').getByRole('link', { name: /Redis/ }).click();
    await page.getByRole('heading', { name: /Redis/ }).waitFor();
    await page.getByRole('link', { name: 'See it in its session' }).click();
    await texts(page.locator('.focused')).toEqual([holding('Use Redis instead')]);
  });

  it('forgets a capsule, but only once that is confirmed', async () => {
    const page = await open('memory?q=walrus');
    await page.locator('.row').click();
    for (const answer of ['Cancel', 'Forget']) {
      expect(await box.request('query', { ...scope, text: 'walrus' })).toHaveLength(1);
      await page.getByRole('button', { name: 'Forget' }).click();
      await page.getByRole('dialog').getByRole('button', { name: answer }).click();
    }
    await page.getByRole('searchbox').fill('walrus');
    await page.getByText('Nothing matches').waitFor();
    expect(box.filesHolding('Rotate the walrus')).toEqual([]);
  });

  it('can be used from the keyboard alone', async () => {
    const page = await open('overview');
    await page.getByText('Latest sessions').waitFor();
    await page.keyboard.press('/');
    await page.locator('input:focus').waitFor();
    await page.keyboard.type('Redis');
    await texts(page.locator('.row')).toHaveLength(1);
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('Enter');
    await page.getByText('Remembered').waitFor();
    await page.keyboard.press('3');
    await texts(page.locator('h1')).toEqual(['Sessions']);
  });
});
