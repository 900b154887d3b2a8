import type { JSONPath } from 'jsonc-parser';
import { isMcpHandler } from '../hooks/mcp-route.ts';
import { HOME_FLAG, isOurServer } from './commands.ts';
import type { Patch } from './installer.ts';
import { END, JsonSettings } from './json-settings.ts';

type Edit = (settings: JsonSettings) => void;

function jsonPatch(path: string, what: Patch['what'], add: Edit, remove: Edit): Patch {
  return {
    path,
    what,
    apply(text, undo) {
      const settings = new JsonSettings(text, undo);
      add(settings);
      return settings.text;
    },
    remove(text, undo) {
      const settings = new JsonSettings(text, undo);
      remove(settings);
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
  return jsonPatch(path, 'hooks', add, removeHandlers);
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
