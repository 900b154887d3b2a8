import { truncate } from '../../base/text.ts';
import type { ToolCall, ToolKind } from '../../protocol/tool-call.ts';
import { type Fields, fields, objects, text } from './fields.ts';
import { readPatch } from './patch.ts';

/** A call in a client's own terms, from a hook or a transcript. Before it has run there is no `result`. */
export interface ClientCall {
  name: string;
  id?: string | undefined;
  input: unknown;
  result?: unknown;
  isError?: boolean | undefined;
}

export type ToolKinds = ReadonlyMap<string, ToolKind>;

/** Enough to tell two calls apart, without keeping a whole document that was passed as an argument. */
const ARGUMENTS_LIMIT = 500;
/** Arguments nest a few levels at most; the bound keeps odd input from exhausting the stack. */
const ARGUMENTS_DEPTH = 4;

// The clients copied each other's tools, and differ in how they spell the arguments.
const PATH_NAMES = ['file_path', 'filePath', 'path', 'notebook_path', 'absolute_path', 'dir_path', 'target_directory'];
const FOLDER_NAMES = ['workdir', 'dir_path', 'directory', 'working_directory', 'cwd'];
const OLD_TEXT_NAMES = ['old_string', 'oldString', 'old_str'];
const NEW_TEXT_NAMES = ['new_string', 'newString', 'new_str', 'content', 'contents', 'file_text', 'new_source'];
const PATCH_NAMES = ['patchText', 'patch', 'input', 'command'];
const SUBJECT_NAMES = ['pattern', 'glob_pattern', 'query', 'url'];

export function toolKinds(namesByKind: Partial<Record<ToolKind, string[]>>): ToolKinds {
  const entries = Object.entries(namesByKind) as [ToolKind, string[]][];
  return new Map(entries.flatMap(([kind, names]) => names.map((name) => [name, kind] as const)));
}

function firstText(input: Fields, names: string[]): string | undefined {
  return names.map((name) => text(input[name])).find((value) => value !== undefined);
}

/** Keys are sorted, because a hook and the transcript list them in different orders. */
function spell(value: unknown, depth: number): string {
  if (typeof value !== 'object' || value === null) return truncate(String(value), ARGUMENTS_LIMIT);
  if (depth === 0) return '…';
  if (Array.isArray(value)) return `[${value.map((item) => spell(item, depth - 1)).join(',')}]`;
  return `{${spellFields(fields(value), [], depth - 1).join(' ')}}`;
}

function spellFields(input: Fields, without: string[], depth: number): string[] {
  const names = Object.keys(input).filter((name) => !without.includes(name));
  return names.sort().map((name) => `${name}=${spell(input[name], depth)}`);
}

/** Such as `TODO glob=*.ts`: what is looked for, then the other arguments. */
function distinguishing(input: Fields): string | undefined {
  const subject = firstText(input, SUBJECT_NAMES);
  const others = spellFields(input, [...PATH_NAMES, ...(subject ? SUBJECT_NAMES : [])], ARGUMENTS_DEPTH);
  return truncate([...(subject ? [subject] : []), ...others].join(' '), ARGUMENTS_LIMIT) || undefined;
}

function editArguments(given: unknown): Partial<ToolCall> {
  const input = fields(given);
  const [replacement] = objects(input.replacements);
  if (replacement) {
    const paths = objects(input.replacements).flatMap((one) => firstText(one, PATH_NAMES) ?? []);
    return { ...editArguments({ filePath: paths[0], edits: input.replacements }), paths };
  }
  const path = firstText(input, PATH_NAMES);
  if (path === undefined) return readPatch(text(given) ?? firstText(input, PATCH_NAMES) ?? '');
  const edits = Array.isArray(input.edits) ? objects(input.edits) : [input];
  const joined = (names: string[]): string | undefined => {
    const texts = edits.flatMap((edit) => firstText(edit, names) ?? []);
    return texts.length > 0 ? texts.join('\n') : undefined;
  };
  return { path, oldText: joined(OLD_TEXT_NAMES), newText: joined(NEW_TEXT_NAMES) };
}

/** What a call asks for, without its outcome. */
export function requestOf({ name, id, input: given }: ClientCall, kinds: ToolKinds): ToolCall {
  const kind = kinds.get(name) ?? 'other';
  const input = fields(given);
  switch (kind) {
    case 'shell': {
      // The folder that it runs in may be an excluded one.
      const folder = firstText(input, FOLDER_NAMES);
      return { name, id, kind, command: text(input.command), paths: folder ? [folder] : undefined };
    }
    case 'edit':
      return { name, id, kind, ...editArguments(given) };
    case 'delegate':
      return { name, id, kind, command: text(input.description) ?? distinguishing(input) };
    default:
      return { name, id, kind, command: distinguishing(input), path: firstText(input, PATH_NAMES) };
  }
}

export function hasRun(call: ClientCall): boolean {
  return call.result !== undefined || call.isError !== undefined;
}
