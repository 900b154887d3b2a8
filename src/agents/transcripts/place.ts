import { isAbsolute, resolve } from 'node:path';

const PATH_LIMIT = 4000;

/** Where a session's events are filed. */
export interface FiledAt {
  directory: string;
  /** A path of the session, as seen from `directory`. */
  rebase(path: string): string;
}

const slashed = (path: string): string => path.replaceAll('\\', '/');

/** A recorded folder, unless no file system could hold it. */
export function usableFolder(value: unknown): string | undefined {
  return typeof value === 'string' && value && value.length < PATH_LIMIT && !value.includes('\0') ? value : undefined;
}

/** The folder may be another system's, such as `C:\app` read on Linux, or be replaced by the user's choice. */
export function placeOf(recorded: string, chosen: string | undefined): FiledAt {
  const directory = chosen ?? (isAbsolute(recorded) ? recorded : resolve('/', slashed(recorded)));
  if (directory === recorded) return { directory, rebase: (path) => path };
  const prefix = slashed(recorded).replace(/\/?$/, '/');
  return {
    directory,
    rebase: (path) => (slashed(path).startsWith(prefix) ? slashed(path).slice(prefix.length) : path),
  };
}
