import { readdirSync } from 'node:fs';
import { join } from 'node:path';

/** The paths in a folder, by name. A folder that is missing or unreadable has none. */
export function children(folder: string): string[] {
  try {
    return readdirSync(folder)
      .sort()
      .map((name) => join(folder, name));
  } catch {
    return [];
  }
}

export function dataHome(home: string, env: NodeJS.ProcessEnv): string {
  return env.XDG_DATA_HOME || join(home, '.local', 'share');
}

export function configHome(home: string, env: NodeJS.ProcessEnv): string {
  return env.XDG_CONFIG_HOME || join(home, '.config');
}
