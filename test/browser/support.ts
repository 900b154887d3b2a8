import type { Browser, BrowserContextOptions, Locator } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { type Served, serve } from '../dashboard/support.ts';
import { EVENTUALLY, sharedSandbox } from '../support/sandbox.ts';
import { launchChromium } from './chromium.ts';

/** A daemon, its dashboard and a browser for all the tests of a file. */
export function sharedDashboard() {
  let browser: Browser;
  let ui: Served;
  const box = sharedSandbox({ models: false });
  beforeAll(async () => {
    [browser, ui] = await Promise.all([launchChromium(), serve(box)]);
  });
  afterAll(() => Promise.all([browser.close(), ui.stop()]));

  /** A page in a new profile. The test fails on a script error, a breach of the policy or a request to elsewhere. */
  async function visit(address: string, options?: BrowserContextOptions) {
    const page = await browser.newPage(options);
    const faults: string[] = [];
    page.setDefaultTimeout(EVENTUALLY.timeout);
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => /Content.Security|Trusted/i.test(message.text()) && faults.push(message.text()));
    page.on(
      'request',
      (request) => /^(?:http:\/\/127\.0\.0\.1:|file:|data:)/.test(request.url()) || faults.push(request.url()),
    );
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    await page.goto(address);
    return page;
  }

  return {
    box,
    visit,
    url: () => ui.url,
    open: (view: string, options?: BrowserContextOptions) => visit(`${ui.url}#/${view}`, options),
  };
}

/** The texts of all that a locator finds, to be checked until they fit. */
export const texts = (locator: Locator) => expect.poll(() => locator.allInnerTexts(), EVENTUALLY);
export const holding = (text: string) => expect.stringContaining(text);
