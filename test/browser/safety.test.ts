import { pathToFileURL } from 'node:url';
import type { Page } from 'playwright-core';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { serve } from '../dashboard/support.ts';
import { holding, sharedDashboard, texts } from './support.ts';

const { box, open, visit, url } = sharedDashboard();
const MARKUP = '</script><script>window.ran=1</script><img src=x onerror="window.ran=1">';

beforeAll(async () => {
  const turn = {
    userText: `Escape ${MARKUP} in titles`,
    assistantText: `I chose \`${MARKUP}\` instead of a fixture because it is shorter.`,
  };
  await box.request('recordTurn', { ...box.session(MARKUP), ...turn });
  await box.drain();
});

async function expectOnlyText(page: Page) {
  await texts(page.locator('main')).toEqual([holding(MARKUP)]);
  expect(await page.locator('main :is(script, img)').count()).toBe(0);
  expect(await page.evaluate(() => 'ran' in window)).toBe(false);
}

describe('a prompt with a script tag', () => {
  it.each(['sessions', 'memory?q=script'])('stays text in %s and in what its row opens', async (view) => {
    const page = await open(view);
    await expectOnlyText(page);
    await page.locator('[data-row]').click();
    await page.getByRole('button', { name: /^Forget/ }).waitFor();
    await expectOnlyText(page);
  });

  it('stays text in a report, which stands alone and links nowhere', async () => {
    const { file } = await box.json('report', '--out', 'report.html');
    const page = await visit(pathToFileURL(file).href, { offline: true });
    await expectOnlyText(page);
    await texts(page.locator('h1')).toEqual(['project', 'Insights']);
    expect(await page.locator('a').count()).toBe(0);
  });
});

describe('the token', () => {
  it('is needed to see anything', async () => {
    const page = await visit(`${url().origin}/#/memory`);
    await texts(page.locator('main')).toEqual([holding('The token is missing or wrong')]);
    expect(
      await page.evaluate(async () => (await fetch('/api/list', { method: 'POST', body: '{"all":true}' })).status),
    ).toBe(401);
    expect(await page.content()).not.toContain('in titles');
  });

  it("is not replaced by that of an earlier run's address", async () => {
    const page = await open('memory');
    await page.locator('.row').waitFor();
    for (const address of [`${url().origin}/?token=old#/sessions`, `${url().origin}/?#/sessions`]) {
      await page.goto(address);
      await texts(page.locator('[data-row]')).toEqual([holding('in titles')]);
    }
  });

  it('stays out of a bookmark, which works again once a later run has been opened', async () => {
    const first = await serve(box);
    onTestFinished(async () => void (await first.stop()));
    const page = await visit(`${first.url}#/memory?q=titles`);
    await page.locator('.row').waitFor();
    const bookmark = page.url();
    expect(bookmark).not.toContain(first.token);
    await page.setViewportSize({ width: 360, height: 200 });
    await page.locator('.row').scrollIntoViewIfNeeded();
    await first.stop();
    await texts(page.getByRole('alert')).toEqual([holding('The dashboard has stopped')]);
    expect(await page.evaluate(() => scrollY)).toBeGreaterThan(200);
    expect((await page.getByRole('alert').boundingBox())?.y).toBeGreaterThanOrEqual(0);

    const second = await serve(box, ['ui', '--no-open', '--port', first.url.port]);
    onTestFinished(async () => void (await second.stop()));
    await page.goto(second.url.href);
    await page.locator('[data-row]').first().waitFor();
    await page.goto(bookmark);
    await page.reload();
    await texts(page.locator('.row')).toEqual([holding('in titles')]);
  });
});
