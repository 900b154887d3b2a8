import { statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { getNodeValue, type ParseError, parseTree } from 'jsonc-parser';
import { messageOf } from '../../base/errors.ts';
import { readText } from '../../base/files.ts';
import type { Home } from '../../base/home.ts';
import { expandHome } from '../../base/paths.ts';
import type { Pause } from '../../protocol/pause.ts';

/** What the user has put off limits. */
export interface Limits {
  exclude: string[];
  pauses: Pause[];
  /** Set when either list could not be read. */
  problem?: string;
}

const isFolder = (entry: unknown): entry is string => typeof entry === 'string' && isAbsolute(expandHome(entry));

/** Read apart from the other settings, whose faults fall back on a default. For this one no default is safe. */
export function parseExclude(text: string): string[] {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors.length > 0 || (root && root.type !== 'object')) throw new Error('it is not a JSON object');
  return (root?.children ?? []).flatMap(({ children = [] }) => {
    const [name, value] = children.map(getNodeValue);
    if (name !== 'exclude' && /^ex\w?[cl]/i.test(name)) throw new Error(`"${name}" should be "exclude"`);
    if (name !== 'exclude') return [];
    if (Array.isArray(value) && value.every(isFolder)) return value;
    throw new Error('`exclude` must be a list of folders that start with / or ~');
  });
}

function parsePauses(text: string): Pause[] {
  const pauses: Pause[] = JSON.parse(text);
  const isSound = ({ fromMs, toMs = 0, folders = [] }: Pause): boolean =>
    Number.isFinite(fromMs) && Number.isFinite(toMs) && folders.every(isFolder);
  if (Array.isArray(pauses) && pauses.every(isSound)) return pauses;
  throw new Error('it is not a list of pauses');
}

/** A list in a file, parsed again only when the file has changed. */
function listIn<Item>(path: string, parse: (text: string) => Item[]): () => Item[] {
  let last: { stamp: string; items: Item[] } | undefined;
  return () => {
    try {
      const stats = statSync(path, { throwIfNoEntry: false });
      if (!stats) return [];
      const stamp = `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
      if (last?.stamp !== stamp) last = { stamp, items: parse(readText(path)) };
      return last.items;
    } catch (cause) {
      throw new Error(`Nothing is recorded anywhere until ${path} is corrected: ${messageOf(cause)}.`, { cause });
    }
  };
}

/** Gives the limits as the files have them at each call. */
export function limitsOf(home: Home): () => Limits {
  const exclude = listIn(home.config, parseExclude);
  const pauses = listIn(home.pauses, parsePauses);
  return () => {
    try {
      return { exclude: exclude(), pauses: pauses() };
    } catch (error) {
      return { exclude: [], pauses: [], problem: messageOf(error) };
    }
  };
}
