import type { ChildProcess } from 'node:child_process';
import spawn from 'cross-spawn';

/** Far more than any answer, or than the longest list that a client prints. */
const MAX_OUTPUT_CHARACTERS = 16_000_000;
const WINDOWS = process.platform === 'win32';

export interface Output {
  stdout: string;
  stderr: string;
  /** It exited by itself, with code 0. */
  ok: boolean;
}

export interface RunOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  input?: string;
  /** The program is ended as soon as this holds. */
  stopIf?(stderr: string): boolean;
}

/** Ends a process and all that it started when the returned function is called or, except on Windows, we die. */
function guard(child: ChildProcess): () => void {
  if (WINDOWS) {
    const args = ['/pid', `${child.pid}`, '/t', '/f'];
    return () => void (child.exitCode === null && spawn.sync('taskkill', args, { windowsHide: true }));
  }
  // The pipe closes even if the daemon is killed, when no handler of ours would run.
  const watcher = spawn('/bin/sh', ['-c', `read _; kill -s KILL -- -${child.pid}`], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  watcher.on('error', () => child.kill('SIGKILL'));
  return () => void watcher.stdin?.destroy();
}

/** Runs a program from the PATH, and leaves no process of its group. Rejects only if it cannot be started. */
export function runProgram(program: string, args: string[], options: RunOptions): Promise<Output> {
  const { cwd, env, signal, input = '', stopIf } = options;
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const child = spawn(program, args, { cwd, env, detached: !WINDOWS, windowsHide: true }).on('error', reject);
    if (child.pid === undefined) return;
    const end = guard(child);
    const stop = (): void => {
      end();
      // A process that left the group may still hold these open.
      child.stdout?.destroy();
      child.stderr?.destroy();
    };
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const) {
      child[name]?.setEncoding('utf8').on('data', (chunk: string) => {
        output[name] += chunk;
        if (output[name].length > MAX_OUTPUT_CHARACTERS || stopIf?.(output.stderr)) stop();
      });
    }
    signal.addEventListener('abort', stop);
    child.on('exit', end).on('close', (code) => {
      signal.removeEventListener('abort', stop);
      resolve({ ...output, ok: code === 0 });
    });
    // A client that is signed out exits without reading.
    child.stdin?.on('error', () => {}).end(input);
  });
}
