import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Installation, withBuild } from './build.ts';
import { BenchError, writeText } from './files.ts';
import { readSessions } from './sessions.ts';

/** What scoring needs to know of a replay, beside the home that it left. */
export interface Replay {
  /** Null when the main branch began after the last session. */
  commit: string | null;
  endMs: number;
  sessions: number;
  turns: number;
  toolCalls: number;
  seconds: number;
  /** The agent's ids for each session that a label can name. */
  sessionIds: Record<string, string[]>;
}

function git(folder: string, ...args: string[]): string {
  return execFileSync('git', ['-C', folder, ...args], { encoding: 'utf8', stdio: 'pipe' }).trim();
}

/** Borrows the mirror's objects and none of its refs, so that no later commit can be reached. */
function checkOut(mirror: string, checkout: string, endMs: number): string | null {
  const before = `--before=${new Date(endMs).toISOString()}`;
  const commit = git(mirror, 'rev-list', '-1', '--first-parent', before, 'main', '--');
  mkdirSync(checkout, { recursive: true });
  git(checkout, 'init', '--initial-branch=main');
  if (!commit) return null;
  const objects = resolve(mirror, git(mirror, 'rev-parse', '--git-path', 'objects'));
  writeText(join(checkout, '.git/objects/info/alternates'), `${objects}\n`);
  git(checkout, 'update-ref', 'refs/heads/main', commit);
  git(checkout, 'read-tree', commit);
  // A mirror may lack its largest files. This command then fails, but only after writing all the others.
  spawnSync('git', ['-C', checkout, 'checkout-index', '--all', '--index'], { stdio: 'ignore' });
  return commit;
}

/** Fills a new home with a project's sessions, oldest first, and then with its commits. */
export async function replay(installation: Installation, sessionFolder: string, mirror: string): Promise<Replay> {
  const startedMs = Date.now();
  const files = readSessions(sessionFolder);
  if (files.length === 0) throw new BenchError(`${sessionFolder} holds no session.`);
  const endMs = Math.max(...files.map((file) => file.endMs));
  const commit = checkOut(mirror, installation.checkout, endMs);
  const { sessions, turns, toolCalls } = await withBuild(installation, async (build) => {
    const paths = files.map(({ path }) => path);
    const imported = await build.run('import', ...paths, '--workspace', build.checkout, '--json');
    if (commit) await build.run('ingest', '--git');
    await build.drain();
    return JSON.parse(imported) as Pick<Replay, 'sessions' | 'turns' | 'toolCalls'>;
  });
  const seconds = Math.round((Date.now() - startedMs) / 1000);
  const sessionIds = Object.fromEntries(files.map(({ name, ids }) => [name, ids]));
  return { commit, endMs, sessions, turns, toolCalls, seconds, sessionIds };
}
