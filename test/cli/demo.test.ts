import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { findHome } from '../../src/base/home.ts';
import { Connection } from '../../src/client/connection.ts';
import { serve } from '../dashboard/support.ts';
import { EVENTUALLY, sandbox } from '../support/sandbox.ts';

/** A user with a temporary folder of their own, in which whatever the demo leaves would show. */
function user(models: boolean) {
  const box = sandbox({ models });
  const temporary = join(box.root, 'tmp');
  mkdirSync(temporary);
  const leftovers = () => readdirSync(temporary).filter((name) => name.startsWith('waymark'));
  /** Resolves when the demo's daemon, which must be running now, has exited. */
  async function daemonExit() {
    const [scratch = ''] = leftovers();
    const connection = await Connection.open(findHome({ WAYMARK_HOME: join(temporary, scratch, 'home') }));
    return connection && { exited: connection.untilClosed() };
  }
  return { box, env: { TMPDIR: temporary }, leftovers, daemonExit };
}

describe('waymark demo', () => {
  it('gets its notes and its answer from the daemon, and leaves nothing', async () => {
    const { box, env, leftovers } = user(true);
    const { code, stdout, stderr } = await box.cli(['demo', '--json'], { env });
    expect(code, stderr).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject({
      modelsReady: true,
      notes: [
        { agentKind: 'claude', causes: ['retry_spiral'] },
        { agentKind: 'claude', causes: ['false_progress'] },
        { agentKind: 'codex', causes: ['known_fix'], note: expect.stringContaining('Cart.from') },
        { agentKind: 'gemini', note: expect.stringContaining('integer cents') },
        { agentKind: 'claude', causes: ['file_history'], note: expect.stringContaining('three days') },
        { agentKind: 'codex', causes: ['handoff'], note: expect.stringContaining('their signatures') },
      ],
      search: { found: expect.stringContaining('billed twice') },
    });
    expect(leftovers()).toEqual([]);
    expect(existsSync(box.home.workspaces)).toBe(false);
  });

  it('tells the whole story with no models, says so, and keeps a pipe free of escapes', async () => {
    const { box, env } = user(false);
    const { code, stdout } = await box.cli(['demo'], { env });
    expect(code).toBe(0);
    expect(stdout).toContain('by keyword only');
    expect(stdout.match(/┃ \[waymark\]/g)).toHaveLength(6);
    expect(stdout).toContain('billed twice');
    expect(stdout).not.toContain('\x1b');
  });

  it('shows the story in the dashboard with --ui, and cleans up when stopped', async () => {
    const { box, env, leftovers, daemonExit } = user(false);
    const ui = await serve(box, ['demo', '--ui', '--json', '--no-open', '--port', '0'], env);
    onTestFinished(async () => void (await ui.stop()));
    const workflows = await fetch(new URL(`/api/workflows${ui.url.search}`, ui.url), {
      method: 'POST',
      body: '{"all":true}',
    });
    expect(await workflows.json()).toMatchObject([{ workspaceName: 'corner-shop', status: 'proposed' }]);
    const daemon = await daemonExit();
    expect(daemon).toBeDefined();
    expect(await ui.stop('SIGINT')).toBe(0);
    await daemon?.exited;
    expect(leftovers()).toEqual([]);
  });

  it.for([
    { cause: 'Ctrl-C', code: 130, interrupt: (child: ChildProcess) => child.kill('SIGINT') },
    { cause: 'a closed pipe', code: 0, interrupt: (child: ChildProcess) => child.stdout?.destroy() },
  ])('cleans up after $cause', async ({ code, interrupt }) => {
    const { box, env, leftovers, daemonExit } = user(false);
    const child = box.spawn(['demo'], { env });
    const exited = once(child, 'exit');
    let daemon: Awaited<ReturnType<typeof daemonExit>>;
    await expect.poll(async () => (daemon = await daemonExit()), EVENTUALLY).toBeDefined();
    interrupt(child);
    expect(await exited).toEqual([code, null]);
    await daemon?.exited;
    expect(leftovers()).toEqual([]);
  });
});
