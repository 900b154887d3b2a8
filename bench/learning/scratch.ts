import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findHome, type Home } from '../../src/base/home.ts';
import { packagePath } from '../../src/base/package-path.ts';

export interface Scratch {
  home: Home;
  configure(settings: object): void;
  /** Runs the built CLI with `--json`. */
  waymark<Result>(...args: string[]): Result;
}

/** Lends a data home with a daemon of its own, and removes both afterwards. It uses the models already fetched. */
export async function inScratchHome(use: (scratch: Scratch) => unknown): Promise<void> {
  const root = mkdtempSync(join(tmpdir(), 'waymark-bench-'));
  const env = { ...process.env, WAYMARK_HOME: root };
  const home = findHome(env);
  const run = (args: string[]): string =>
    execFileSync(process.execPath, [packagePath('dist', 'cli.js'), ...args], {
      env,
      encoding: 'utf8',
      stdio: 'pipe',
      maxBuffer: 1 << 28,
    });
  const configure = (settings: object): void =>
    writeFileSync(home.config, JSON.stringify({ models: { download: false }, ...settings }));
  configure({});
  try {
    await use({ home, configure, waymark: (...args) => JSON.parse(run([...args, '--json'])) });
  } finally {
    run(['daemon', 'stop']);
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  }
}
