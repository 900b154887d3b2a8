import { pathToFileURL } from 'node:url';
import type { Page } from 'playwright-core';
import { beforeAll, describe, expect, it } from 'vitest';
import { calls } from '../dashboard/support.ts';
import { EVENTUALLY } from '../support/sandbox.ts';
import { holding, sharedDashboard, texts } from './support.ts';

const { box, open, visit } = sharedDashboard();
const PHONE = { viewport: { width: 360, height: 740 } };
const VALUES = [
  '__init__.py',
  'a*b*c',
  '2**10 and 3**2',
  '*.ts,*.js',
  'C:\\_tmp\\*',
  '&amp;',
  '<b>',
  '[x](javascript:y)',
];
const COMMAND = `curl -s https://example.com/${'long/'.repeat(60)}end`;
const DECISION = `I chose ${'a very '.repeat(12)}long-lived cache instead of a queue because reads dominate.`;
const REPLY = [
  '## Findings',
  'The rate is **not** cached.',
  ...VALUES.map((value) => `See ${value} here.`),
  '3. third\n7. seventh',
  '| File | Rate |\n|---|---|\n| `a|b.ts` | 19 |',
  '```sh\n# a comment\n```',
  `${'It goes on. '.repeat(300)}The last word.`,
].join('\n\n');

const scrolled = (page: Page) => expect.poll(() => page.evaluate(() => Math.round(scrollY)), EVENTUALLY);

beforeAll(async () => {
  const turns = [
    ['codex', 'rates', 'Explain the rates', REPLY, [calls.shell(COMMAND, 'ok')]],
    ['gemini', 'cache', 'Pick a cache', DECISION, [calls.edit('src/cache.ts', 'return 1')]],
    ...Array.from({ length: 30 }, (_, at) => ['claude', `page-${at}`, `Translate page ${at}`, 'Translated.', []]),
  ] as [string, string, string, string, []][];
  for (const [at, [agent, id, userText, assistantText, toolCalls]] of turns.entries()) {
    const sourceTsMs = new Date(2025, 0, 1 + at, 12).getTime();
    await box.request('recordTurn', { ...box.session(id, agent), sourceTsMs, userText, assistantText, toolCalls });
  }
  await box.drain();
});

describe('finding a session', () => {
  it('goes by words, agent and date', async () => {
    const page = await open('sessions');
    const rows = page.locator('[data-row]');
    await page.getByRole('searchbox').fill('cache.ts');
    await texts(rows).toEqual(['Pick a cache']);
    await page.getByLabel('Any agent').selectOption('codex');
    await page.getByRole('link', { name: 'Clear the search' }).click();
    await page.getByLabel('From').fill('2025-01-02');
    await page.getByLabel('To', { exact: true }).fill('2025-01-03');
    await texts(rows).toEqual(['Translate page 0', 'Pick a cache']);
    await page.getByLabel('Any agent').selectOption('gemini');
    await texts(page.locator('.digest li')).toEqual([holding('cache')]);
  });

  it('shows its id and its own title, and Back returns to the place in the list', async () => {
    const page = await open('sessions');
    const link = page.getByRole('link', { name: 'Explain the rates' });
    await link.scrollIntoViewIfNeeded();
    const place = await page.evaluate(() => Math.round(scrollY));
    expect(place).toBeGreaterThan(500);
    await link.click();
    await expect.poll(() => page.title(), EVENTUALLY).toBe('Explain the rates · project · Waymark');
    await texts(page.locator('.lead .mono')).toEqual(['rates']);
    await scrolled(page).toBe(0);
    await page.goBack();
    await scrolled(page).toBe(place);
    await page.waitForFunction(() => history.state.place > 0);
    await page.reload();
    await scrolled(page).toBe(place);
  });

  it.each(['cost', 'insights'])('an empty period of %s leads to the rest of the history', async (view) => {
    const page = await open(`${view}?days=7`);
    await texts(page.locator('.empty')).toEqual([holding('No session was active in this period')]);
    await page.getByRole('link', { name: 'Show any time' }).click();
    await page.locator('.card').first().waitFor();
  });
});

describe('long text', () => {
  it('can be read whole on a phone, as Markdown that changes no value', async () => {
    const page = await open('sessions?q=rates', PHONE);
    await page.locator('[data-row]').click();
    await page.getByRole('button', { name: 'Show all' }).click();
    const reply = page.locator('.is-reply');
    await texts(reply.locator('h3, strong, em, pre, td')).toEqual([
      'Findings',
      'not',
      'File',
      'Rate',
      'a|b.ts',
      '19',
      '# a comment',
    ]);
    await texts(reply.locator('li > span')).toEqual(['3.', '7.']);
    for (const text of [...VALUES, 'The last word.']) await texts(reply).toEqual([holding(text)]);
    expect(await reply.locator('a, b').count()).toBe(0);
    await page.locator('.is-steps summary').click();
    await texts(page.locator('.is-steps pre:visible')).toEqual([COMMAND]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
  });

  it.each([360, 1280])('is wrapped and not cut in a report, at %i px', async (width) => {
    const { file } = await box.json('report', '--out', 'report.html');
    const page = await visit(pathToFileURL(file).href, { viewport: { width, height: 740 } });
    await page.getByText('long-lived cache').waitFor();
    const cut = await page.$$eval('html, main :not(.chart *, meter)', (all) =>
      all
        .filter(
          (one) =>
            one.scrollWidth > one.clientWidth + 1 ||
            one.scrollHeight > Math.max(one.clientHeight + 2, one.tagName === 'HTML' ? Infinity : 0),
        )
        .map((one) => one.outerHTML.slice(0, 80)),
    );
    expect(cut).toEqual([]);
  });
});

describe('while agents work', () => {
  const edits = (from: number, count: number) =>
    box.request('importEvents', {
      events: Array.from({ length: count }, (_, at) => ({
        ...box.session('live'),
        type: 'tool' as const,
        tsMs: Date.now(),
        call: { ...calls.edit(`src/${from + at}.ts`, 'return 1'), id: `call-${from + at}` },
      })),
    });

  it("a session that grows past a page keeps the reader's place", async () => {
    await box.request('checkTurn', { ...box.session('live'), text: 'Port every module' });
    await edits(0, 195);
    const page = await open('sessions?q=port');
    await page.locator('[data-row]').click();
    await texts(page.locator('.entry')).toHaveLength(196);
    await page.evaluate(() => scrollTo(0, 1500));
    await edits(195, 10);
    await texts(page.locator('.entry:last-child')).toEqual([holding('src/204.ts')]);
    await texts(page.locator('.entry:first-child')).toEqual([holding('Port every module')]);
    await scrolled(page).toBe(1500);
    await page.keyboard.press('1');
    await texts(page.locator('h1')).toEqual(['Overview']);
    await page.goBack();
    await texts(page.locator('.entry')).toHaveLength(206);
    await scrolled(page).toBe(1500);
  });

  it('a new project appears without a reload', async () => {
    const page = await open('overview');
    await texts(page.getByLabel('Workspace').locator('option')).toHaveLength(2);
    await page.waitForResponse('**/api/revision');
    await box.request('checkTurn', { ...box.session('new'), directory: box.repository('billing'), text: 'Start' });
    await texts(page.getByLabel('Workspace').locator('option')).toContain('billing');
  });
});
