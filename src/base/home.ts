import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

type Environment = Record<string, string | undefined>;

/** Where one installation keeps its files. */
export interface Home {
  root: string;
  config: string;
  pauses: string;
  logs: string;
  spool: string;
  workspaces: string;
  models: string;
}

function platformFolders(env: Environment): { data: string; cache: string } {
  const user = env.HOME ?? homedir();
  if (process.platform === 'win32') {
    const local = env.LOCALAPPDATA ?? join(user, 'AppData', 'Local');
    return { data: join(local, 'waymark'), cache: join(local, 'waymark-cache') };
  }
  if (process.platform === 'darwin') {
    return { data: join(user, 'Library/Application Support/waymark'), cache: join(user, 'Library/Caches/waymark') };
  }
  return {
    data: join(env.XDG_DATA_HOME || join(user, '.local/share'), 'waymark'),
    cache: join(env.XDG_CACHE_HOME || join(user, '.cache'), 'waymark'),
  };
}

export function findHome(env: Environment = process.env): Home {
  const { data, cache } = platformFolders(env);
  const root = resolve(env.WAYMARK_HOME || data);
  return {
    root,
    config: join(root, 'config.json'),
    pauses: join(root, 'pauses.json'),
    logs: join(root, 'logs'),
    spool: join(root, 'spool'),
    workspaces: join(root, 'workspaces'),
    models: resolve(env.WAYMARK_MODELS || join(cache, 'models')),
  };
}
