import { existsSync, rmSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { calls, spiral } from '../dashboard/support.ts';
import { exploration } from '../features/history/sessions.ts';
import { holding, sharedDashboard, texts } from './support.ts';

const { box, open } = sharedDashboard();
const scope = { directory: box.project };

describe('sessions in the dashboard', () => {
  it('says what to do while there are none, and shows the first as it arrives', async () => {
    const page = await open('overview');
    await page.getByText('waymark import').waitFor();
    await spiral(box, 'spiral');
    await texts(page.locator('[data-row][href*=session]')).toEqual(['Make the tax tests pass']);
  });

  it('draws a timeline with its note and evidence, and what follows as it happens', async () => {
    const page = await open('sessions');
    await page.getByRole('link', { name: 'Make the tax tests pass' }).click();
    await texts(page.locator('.entry .line .tag')).toEqual([
      'failed',
      'fix 1',
      'failed',
      'fix 2',
      'failed',
      'fix 3',
      'failed',
    ]);
    await texts(page.locator('.entry:last-child')).toEqual([holding('still fails the same way')]);
    await page.getByText('Evidence').click();
    await texts(page.locator('.note-card li:visible')).toContainEqual(holding('invoice.ts'));
    expect(await page.locator('.chart canvas').count()).toBe(1);

    for (const call of [calls.edit('src/setup.ts', 'return new Tax()'), calls.passing])
      await box.request('recordTool', { ...box.session('spiral'), call });
    await texts(page.locator('.entry:last-child .tag')).toEqual(['passed']);
    await page.getByText('The trouble ended').waitFor();
  });

  it('takes a thumbs down on a note', async () => {
    const page = await open('notes');
    await page.getByRole('button', { name: 'Thumbs down' }).click();
    await page.getByText('quieted').waitFor();
    expect(await box.request('notes', scope)).toMatchObject([{ thumbsDown: true }]);
  });

  it('rejects a workflow, takes that back and accepts it', async () => {
    for (const version of ['1.1.0', '1.2.0', '1.3.0']) {
      const commands = ['npm run build', `npm version ${version}`, 'git push --follow-tags'];
      const toolCalls = [
        calls.edit('CHANGELOG.md', version),
        calls.passing,
        ...commands.map((command) => calls.shell(command, 'ok')),
      ];
      await box.request('recordTurn', {
        ...box.session(version),
        userText: `Release ${version}`,
        assistantText: 'Released.',
        toolCalls,
      });
      await box.request('recordOutcome', { ...box.session(version), result: 'success' });
    }
    const page = await open('workflows');
    for (const [button, status] of [
      ['Reject', 'rejected'],
      ['Undo', 'proposed'],
      ['Accept', 'accepted'],
    ]) {
      await page.getByRole('button', { name: button }).click();
      await texts(page.locator('.card .tag')).toEqual([status]);
    }
    const [workflow] = await box.request('workflows', scope);
    expect(workflow?.files.filter(existsSync)).toContainEqual(holding('SKILL.md'));
  });

  it("accepts a workflow into the user's own folders when the project's is gone", async () => {
    const directory = box.repository('gone');
    const toolCalls = ['npm run lint', 'npm run docs', 'npm run build'].map((command) => calls.shell(command, 'ok'));
    for (const id of ['a', 'b', 'c'])
      await box.request('recordTurn', {
        ...box.session(id),
        directory,
        userText: 'Go',
        assistantText: 'Done.',
        toolCalls,
      });
    const [workspace] = await box.request('workspaces', { directory });
    rmSync(directory, { recursive: true });
    const page = await open(`workflows?in=${workspace?.id}`);
    await page.getByRole('button', { name: 'Accept for all my projects' }).click();
    await texts(page.getByText('Written to')).toEqual([holding(`${box.env.HOME}/.claude/skills/`)]);
  });

  it('does not offer to quiet a denial, or call it quieted', async () => {
    box.configure({ delegation: { policy: 'strict' } });
    const session = { ...box.session('explorer'), directory: box.repository('strict') };
    for (const call of exploration(24)) await box.request('recordTool', { ...session, call });
    await box.request('checkTool', { ...session, call: calls.read('src/more.ts') });
    const [denial] = await box.request('notes', { directory: session.directory });
    await box.request('thumbsDown', { id: denial?.id ?? '', down: true });
    const page = await open(`notes?in=${denial?.workspaceId}`);
    const card = page.locator('.note-card').first();
    await texts(card).toEqual([holding('denied under the strict policy')]);
    await texts(card).not.toEqual([holding('quieted')]);
    expect(await card.getByRole('button').count()).toBe(0);
  });

  it('asks only for the revision while nothing changes', async () => {
    const page = await open('overview');
    await page.getByText('Latest sessions').waitFor();
    const asked: string[] = [];
    page.on('request', (request) => asked.push(new URL(request.url()).pathname));
    await expect.poll(() => asked.slice(-4), { timeout: 120_000 }).toEqual(Array(4).fill('/api/revision'));
  });

  it('fits every view on a phone, in the dark', async () => {
    const page = await open('overview', { viewport: { width: 360, height: 740 }, colorScheme: 'dark' });
    for (const name of ['Sessions', 'Notes', 'Memory', 'Trace', 'Facts', 'Insights', 'Cost', 'Workflows', 'Overview']) {
      await page.getByRole('navigation').getByRole('link', { name }).click();
      await texts(page.locator('h1, [aria-busy=true]')).toEqual([name]);
      expect(await page.getByText('could not be loaded').count(), name).toBe(0);
      expect(await page.evaluate(() => document.documentElement.scrollWidth), name).toBeLessThanOrEqual(360);
    }
    const background = () => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
    const dark = await background();
    await page.getByRole('button', { name: 'Theme' }).click();
    await page.reload();
    expect(await background()).not.toBe(dark);
  });
});
