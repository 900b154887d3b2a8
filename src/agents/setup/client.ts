import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { text } from 'node:stream/consumers';
import spawn from 'cross-spawn';
import { parse } from 'jsonc-parser';
import { readText } from '../../base/files.ts';
import { within } from '../../base/within.ts';
import { type Fields, fields } from '../transcripts/fields.ts';

/** Copilot unpacks itself at its first start. */
const VERSION_WAIT_MS = 20_000;

export function findExecutable(command: string): string | undefined {
  const endings = process.platform === 'win32' ? ['.exe', '.cmd'] : [''];
  const folders = (process.env.PATH ?? '').split(delimiter).filter(isAbsolute);
  return folders.flatMap((folder) => endings.map((ending) => join(folder, command + ending))).find(existsSync);
}

/** Undefined if the client is not on the PATH, or does not say. */
export async function clientVersion(command: string): Promise<string | undefined> {
  const executable = findExecutable(command);
  if (!executable) return undefined;
  const child = spawn(executable, ['--version'], { stdio: ['ignore', 'pipe', 'ignore'], windowsHide: true });
  const printed = once(child, 'spawn').then(() => (child.stdout ? text(child.stdout) : ''));
  const said = await within(VERSION_WAIT_MS, printed).catch(() => undefined);
  child.kill('SIGKILL');
  child.stdout?.destroy();
  return /\d+\.\d+\.\d+/.exec(said ?? '')?.[0];
}

/** A client's settings. A file that is missing or unreadable has none. */
export function settingsIn(path: string, parser: (text: string) => unknown = parse): Fields {
  try {
    return fields(parser(readText(path)));
  } catch {
    return {};
  }
}

/** The file that switches hooks off, of those given from the strongest on. The first that has the setting decides. */
export function switchedOffIn(
  paths: string[],
  isOff: (settings: Fields) => boolean | undefined,
  parser?: (text: string) => unknown,
): string | undefined {
  const verdicts = paths.map((path) => ({ path, off: isOff(settingsIn(path, parser)) }));
  const deciding = verdicts.find(({ off }) => off !== undefined);
  return deciding?.off ? deciding.path : undefined;
}

/** Undefined for a switch that is not set. */
export const isSetTo = (value: unknown, wanted: boolean): boolean | undefined =>
  typeof value === 'boolean' ? value === wanted : undefined;
