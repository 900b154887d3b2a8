import { existsSync, realpathSync } from 'node:fs';
import { differenceBy, uniqBy } from 'es-toolkit';
import { parse } from 'jsonc-parser';
import { refreshInstalls } from '../../agents/setup/install.ts';
import { parseJson } from '../../agents/transcripts/fields.ts';
import { messageOf, UsageError, UserError } from '../../base/errors.ts';
import { readText, replaceFile } from '../../base/files.ts';
import { oneLine } from '../../base/text.ts';
import { daemon, type OutputOptions } from '../../cli/action.ts';
import { print, style, table } from '../../cli/output.ts';
import { parseSettings, readSettings } from '../../protocol/read-settings.ts';
import { settingsSchema } from '../../protocol/settings.ts';
import { redact } from '../../text/redact.ts';
import { withoutValue, withValue } from './edit.ts';
import { findKey, folder, type Key, parseValue, SETTINGS, valueAt } from './keys.ts';

const { home } = daemon;
/** The sections that decide which hooks are installed. */
const POLICIES = ['rules', 'delegation', 'hooks'];
/** Keeps the descriptions on the screen; `config get` prints a value whole. */
const VALUE_WIDTH = 32;

function shown(value: unknown, limit?: number): string {
  return oneLine(typeof value === 'string' ? value : (JSON.stringify(value) ?? 'not set'), limit);
}

export function listSettings(options: OutputOptions): void {
  const defaults = settingsSchema.parse({});
  print(options, readSettings(home.config), (settings) => {
    const rows = SETTINGS.map((key) => {
      const value = valueAt(settings, key);
      const emphasis = shown(value) === shown(valueAt(defaults, key)) ? String : style.bold;
      return [key.name, emphasis(shown(value, VALUE_WIDTH)), style.dim(key.schema.description ?? '')];
    });
    return `${table(rows, { header: ['Setting', 'Value', 'Meaning'] })}\n\nFile: ${oneLine(home.config)}`;
  });
}

export function getSetting(name: string, options: OutputOptions): void {
  const value = valueAt(readSettings(home.config), findKey(name));
  print(options, value ?? null, () => shown(value));
}

function edited(text: string, edit: (text: string) => string): string {
  try {
    return edit(text);
  } catch (cause) {
    throw new UserError(`${home.config} was not changed: ${messageOf(cause)}. Correct the file or delete it.`, {
      cause,
    });
  }
}

/** Only the result has to be valid, so a bad value can be mended by setting or unsetting it. */
function change(key: Key, options: OutputOptions, edit: (text: string) => string): void {
  const exists = existsSync(home.config);
  const before = exists ? readText(home.config) : '';
  const after = edited(before, edit);
  const settings = parseSettings(after, home.config);
  // The file may be a link into the user's dotfiles, which must stay one.
  if (after !== before) replaceFile(exists ? realpathSync(home.config) : home.config, after);
  const hooks = POLICIES.includes(key.path[0] ?? '') ? refreshInstalls(home, settings) : [];
  const updated = [...new Set(hooks.filter(({ action }) => action === 'updated').map(({ path }) => path))];
  const value = valueAt(settings, key);
  print(options, { key: key.name, value: value ?? null, updatedHooks: updated }, () =>
    [
      `${oneLine(key.name)}: ${shown(value)}`,
      ...updated.map((path) => `Updated the hooks in ${oneLine(path)}; sessions that start from now use them.`),
    ].join('\n'),
  );
}

/** The entries of `exclude` as they are written, faulty ones too: none may be lost by a change to another. */
function excludedIn(text: string): unknown[] {
  return [parse(text)?.exclude ?? []].flat();
}

export function setSetting(name: string, words: string[], options: OutputOptions): void {
  const key = findKey(name);
  if (words.some((word) => redact(word) !== word)) {
    throw new UsageError(
      'That looks like a secret. Keep it in an environment variable, and set llm.apiKeyEnv to its name.',
    );
  }
  const value = parseValue(key, words);
  // A list in JSON is the whole list. Folders are added, since replacing them would open the others unasked.
  const adds = key.name === 'exclude' && !Array.isArray(parseJson(words.join(' ')));
  const joined = (text: string): unknown[] => uniqBy([...excludedIn(text), value].flat(), folder);
  change(key, options, (text) => withValue(text, key.path, adds ? joined(text) : value));
}

export function unsetSetting(name: string, folders: string[], options: OutputOptions): void {
  const key = findKey(name);
  if (folders.length === 0) return void change(key, options, (text) => withoutValue(text, key.path));
  if (key.name !== 'exclude') throw new UsageError(`Only exclude takes folders to unset, and ${key.name} takes none.`);
  const entries = excludedIn(existsSync(home.config) ? readText(home.config) : '');
  const [stranger] = differenceBy(folders, entries, folder);
  if (stranger !== undefined) throw new UsageError(`${stranger} is not in exclude, so nothing was changed.`);
  change(key, options, (text) => withValue(text, key.path, differenceBy(entries, folders, folder)));
}
