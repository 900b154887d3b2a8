import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { JournalEvent } from '../../src/protocol/journal.ts';
import { Workspaces } from '../../src/store/workspaces.ts';
import type { Sandbox } from './sandbox.ts';

/** For hooks that must get their answer however loaded the machine is. */
export const PATIENT = { WAYMARK_HOOK_WAIT_MS: '120000' };

/** Every event in the sandbox's journals. */
export function journal(box: Sandbox): JournalEvent[] {
  return new Workspaces(box.home.workspaces)
    .all()
    .flatMap(({ journal }) => journal.sessions().flatMap((session) => [...journal.read(session)]));
}

/** The command that `waymark install claude` wrote for an event. */
export function claudeCommand(userHome: string, event: string): string {
  const { hooks } = JSON.parse(readFileSync(join(userHome, '.claude', 'settings.json'), 'utf8'));
  return hooks[event].at(-1).hooks[0].command;
}

/** Runs a hook's command as a client does, with none of Waymark's variables set. A string is sent as it is. */
export async function runHook(command: string, payload: object | string, { env = {}, close = true } = {}) {
  const child = spawn('/bin/sh', ['-c', command], { env: { PATH: '/usr/bin:/bin', ...env } });
  child.stdin.on('error', () => {}).write(typeof payload === 'string' ? payload : JSON.stringify(payload));
  if (close) child.stdin.end();
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  child.stdin.destroy();
  return { stdout, stderr, code };
}
