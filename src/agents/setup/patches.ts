import type { JSONPath } from 'jsonc-parser';
import { isMcpHandler } from '../hooks/mcp-route.ts';
import { settingsIn } from './client.ts';
import { HOME_FLAG, isOurServer } from './commands.ts';
import type { Patch, Undo } from './installer.ts';
import { END, JsonSettings } from './json-settings.ts';

type Edit = (settings: JsonSettings, undo: Undo) => void;

function jsonPatch(path: string, what: Patch['what'], add: Edit, remove: Edit): Patch {
  return {
    path,
    what,
    apply(text, undo) {
      const settings = new JsonSettings(text, undo);
      add(settings, undo);
      return settings.text;
    },
    remove(text, undo) {
      const settings = new JsonSettings(text, undo);
      remove(settings, undo);
      return settings.restored;
    },
  };
}

const listAt = (settings: JsonSettings, path: JSONPath): unknown[] => {
  const value = settings.get(path);
  return Array.isArray(value) ? value : [];
};

const isOurHandler = (handler: unknown): boolean =>
  isMcpHandler(handler) || JSON.stringify(handler).includes(HOME_FLAG);

/** The path of the first of Waymark's handlers for an event. */
function findHandler(settings: JsonSettings, event: string): JSONPath | undefined {
  for (const group of listAt(settings, ['hooks', event]).keys()) {
    const path = ['hooks', event, group, 'hooks'];
    const index = listAt(settings, path).findIndex(isOurHandler);
    if (index >= 0) return [...path, index];
  }
  return undefined;
}

/** Where Waymark's handlers stand in a file of hook groups. */
export function handlerPaths(file: string): JSONPath[] {
  const settings = new JsonSettings(JSON.stringify(settingsIn(file)), {});
  const paths = Object.keys(settings.get(['hooks']) ?? {}).map((event) => findHandler(settings, event));
  return paths.filter((path) => path !== undefined);
}

function removeHandlers(settings: JsonSettings, keep: string[] = []): void {
  const events = Object.keys(settings.get(['hooks']) ?? {}).filter((event) => !keep.includes(event));
  for (const event of events) {
    for (let path = findHandler(settings, event); path; path = findHandler(settings, event)) settings.delete(path);
  }
}

/** Hooks in the shape that Claude Code, Codex and Gemini share: for each event, groups of handlers. */
export function hookGroups(path: string, events: string[], handlerFor: (event: string) => object): Patch {
  const add: Edit = (settings) => {
    for (const event of events) {
      const installed = findHandler(settings, event);
      if (installed) settings.set(installed, handlerFor(event));
      else settings.set(['hooks', event, END], { hooks: [handlerFor(event)] });
    }
    removeHandlers(settings, events);
  };
  return jsonPatch(path, 'hooks', add, (settings) => removeHandlers(settings));
}

/** Hooks in Cursor's shape: for each event, a plain list of handlers. */
export function hookLists(path: string, events: string[], handlerFor: (event: string) => object): Patch {
  const indexIn = (settings: JsonSettings, event: string): number =>
    listAt(settings, ['hooks', event]).findIndex(isOurHandler);
  const removeOthers = (settings: JsonSettings, keep: string[]): void => {
    for (const event of Object.keys(settings.get(['hooks']) ?? {}))
      while (!keep.includes(event) && indexIn(settings, event) >= 0)
        settings.delete(['hooks', event, indexIn(settings, event)]);
  };
  const add: Edit = (settings, undo) => {
    const hasVersion = settings.get(['version']) !== undefined;
    undo.kept ??= hasVersion ? ['version'] : [];
    if (!hasVersion) settings.set(['version'], 1);
    for (const event of events) {
      const index = indexIn(settings, event);
      settings.set(['hooks', event, index < 0 ? END : index], handlerFor(event));
    }
    removeOthers(settings, events);
  };
  const remove: Edit = (settings, { kept }) => {
    removeOthers(settings, []);
    if (kept?.length === 0 && settings.get(['hooks']) === undefined) settings.delete(['version']);
  };
  return jsonPatch(path, 'hooks', add, remove);
}

/** Adds names to a list of what is allowed. Those that the user had put there stay when it is undone. */
export function allowList(path: string, list: JSONPath, names: string[]): Patch {
  const add: Edit = (settings, undo) => {
    const present = listAt(settings, list);
    undo.kept ??= names.filter((name) => present.includes(name));
    for (const name of names) if (!present.includes(name)) settings.set([...list, END], name);
  };
  const remove: Edit = (settings, { kept = [] }) => {
    for (const name of names) {
      const index = listAt(settings, list).indexOf(name);
      if (index >= 0 && !kept.includes(name)) settings.delete([...list, index]);
    }
  };
  return jsonPatch(path, 'permissions', add, remove);
}

/** A server that the user registered as `waymark` themselves is left as it is. */
export function mcpServer(path: string, section: string, entry: object): Patch {
  const at = [section, 'waymark'];
  const add: Edit = (settings) => {
    if (settings.get(at) === undefined || isOurServer(settings.get(at))) settings.set(at, entry);
  };
  const remove: Edit = (settings) => {
    if (isOurServer(settings.get(at))) settings.delete(at);
  };
  return jsonPatch(path, 'MCP server', add, remove);
}

/** A file that is all Waymark's, known by a mark in its content. One of that name without the mark is the user's. */
export function ownFile(path: string, what: Patch['what'], content: string, mark: string): Patch {
  return {
    path,
    what,
    apply(text) {
      if (text === null || text.includes(mark)) return content;
      // The user's own skill of that name serves them better than ours, but nothing works without the hooks.
      if (what === 'skill') return text;
      throw new Error('Waymark did not write it');
    },
    remove: (text) => (text.includes(mark) ? null : text),
  };
}
