import { execFile } from 'node:child_process';

/** Long enough to walk a very large history. */
const TIMEOUT_MS = 10_000;
const MAX_OUTPUT_BYTES = 32 << 20;

/** The daemon may have been started from a git hook, whose variables would point git at another repository. */
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_')));

/** What a read-only git command prints; undefined when it fails, as outside a repository or without git. */
export function git(folder: string, ...args: string[]): Promise<string | undefined> {
  const options = {
    env: { ...env, GIT_OPTIONAL_LOCKS: '0' },
    timeout: TIMEOUT_MS,
    maxBuffer: MAX_OUTPUT_BYTES,
    windowsHide: true,
  };
  return new Promise((resolve) => {
    execFile('git', ['-C', folder, ...args], options, (error, stdout) => resolve(error ? undefined : stdout.trimEnd()));
  });
}
