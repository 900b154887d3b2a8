import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Sandbox } from '../../support/sandbox.ts';

/** Every line of a workspace log, revisions included. */
export function logOf({ home }: Sandbox, name: string) {
  const paths = readdirSync(home.workspaces).map((id) => join(home.workspaces, id, name));
  const lines = paths.filter(existsSync).flatMap((path) => readFileSync(path, 'utf8').split('\n'));
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}
