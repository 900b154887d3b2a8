import { type ChildProcess, spawn } from 'node:child_process';
import { parse } from 'node:path';
import { makePrivateFolder } from '../base/files.ts';
import type { Home } from '../base/home.ts';

/** On a machine with plenty of memory, V8 would let garbage grow to several times what the daemon holds. */
const NODE_FLAGS = ['--heap-growing-percent=30', '--max-semi-space-size=8'];

/** glibc would keep freed memory apart for each of LanceDB's thirty threads. */
const ALLOCATOR = { MALLOC_ARENA_MAX: '2' };

/** Starts `script` (dist/daemon.js) so that it outlives the caller. It exits at once if the home has a daemon. */
export function launchDaemon(script: string, home: Home): ChildProcess {
  makePrivateFolder(home.root);
  const child = spawn(process.execPath, [...NODE_FLAGS, script], {
    detached: true,
    stdio: 'ignore',
    windowsHide: true,
    // Holding the caller's folder open would stop it being unmounted or, on Windows, deleted.
    cwd: parse(home.root).root,
    env: { ...ALLOCATOR, ...process.env, WAYMARK_HOME: home.root, WAYMARK_MODELS: home.models },
  });
  child.unref();
  return child;
}
