import { isAbsolute, relative, resolve, sep } from 'node:path';
import { crc32 } from 'node:zlib';
import { hash } from '../base/hash.ts';
import { clip, truncate } from '../base/text.ts';
import type { RecordedCall, ToolCall, ToolKind } from '../protocol/tool-call.ts';
import { readCheck } from './check.ts';
import { readEnding, SHORT_FORM } from './ending.ts';
import { evidenceIn } from './evidence.ts';
import { foldersOf } from './folders.ts';
import { misuseIn } from './misuse.ts';
import { readCall } from './read-call.ts';
import { splitShell } from './shell.ts';
import { shellEdits } from './shell-edits.ts';
import { steady } from './signature.ts';
import { kindOf, withPathFromName } from './tool-kind.ts';

/** Room for a commit message or a short inline script. */
const COMMAND_LIMIT = 1500;
/** Room to show what an edit changed. */
const EDIT_LIMIT = 500;
/** Room for the error itself; a check's failures are kept apart from this. */
const FAILED_OUTPUT_LIMIT = 500;
/** Room for what a command made, such as a commit's id. What was read is in the project, so none of it is kept. */
const OUTPUT_LIMITS: Record<ToolKind, number> = { shell: 240, delegate: 240, other: 120, edit: 0, read: 0, search: 0 };
/** A longer output of something that is no check is a file or a listing, with no timings to look for. */
const LISTING_CHARS = 2000;
const PATH_LIMIT = 1024;

export interface Place {
  /** The agent's working folder, and the root of its checkout. */
  directory: string;
  root: string;
  /** Where the agent's shell is, if not in `directory`, with the root that this path is under. */
  shell?: Place;
}

/** Relative to the project's root if it is inside, and absolute otherwise. */
export function projectPath(path: string, { directory, root }: Place): string {
  const absolute = resolve(directory, truncate(path, PATH_LIMIT));
  const inside = relative(root, absolute);
  return inside.split(sep)[0] === '..' || isAbsolute(inside) ? absolute : inside.replaceAll(sep, '/') || '.';
}

/** Clips a text and appends a hash of the whole, so that two clipped texts are equal only if the texts were. */
function abridge(text: string | undefined, limit: number): string | undefined {
  return text === undefined || text.length <= limit ? text : `${clip(text, limit)}\n#${hash(text)}`;
}

/** A long edit loses the lines that its two sides share at either end, so that clipping keeps the change. */
function changedPart({ oldText, newText }: ToolCall): [string | undefined, string | undefined] {
  if (!oldText || !newText || Math.max(oldText.length, newText.length) <= EDIT_LIMIT) return [oldText, newText];
  const before = oldText.split('\n');
  const after = newText.split('\n');
  // One shared line stays, to tell where the change is.
  const most = Math.min(before.length, after.length) - 1;
  let head = 0;
  let tail = 0;
  while (head < most && before[head] === after[head] && before[head + 1] === after[head + 1]) head += 1;
  while (head + tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail += 1;
  return [before.slice(head, before.length - tail).join('\n'), after.slice(head, after.length - tail).join('\n')];
}

/** Reads a redacted call whole, and keeps what the journal needs of it. */
export function digestCall(given: ToolCall, place: Place): RecordedCall {
  const call = withPathFromName(given);
  const kind = kindOf(call);
  const output = call.output ?? '';
  const command = kind === 'shell' ? (call.command ?? call.name) : call.command;
  const commands = kind === 'shell' ? splitShell(command ?? '') : [];
  const ending = readEnding(call, commands);
  const hasResult = call.output !== undefined || ending !== 'unknown';
  const check = hasResult
    ? readCheck(commands, { output: output.replace(SHORT_FORM, ''), ending, partial: call.partial })
    : undefined;
  const failed = ending === 'failed' || check?.passed === false;

  // A command line that got as far as its check has made its edits, whatever the check then said.
  const tookEffect = ending !== 'stopped' && (!failed || check !== undefined);
  const targets = kind === 'edit' ? (call.paths ?? (call.path ? [call.path] : [])) : shellEdits(commands);
  const edited = tookEffect ? targets.map((path) => projectPath(path, place)) : [];

  const inProject = (path: string): string => projectPath(path, place.shell ?? place);
  const folders = kind === 'shell' ? foldersOf(command ?? '', commands, inProject('.'), inProject) : [];
  const [oldText, newText] = changedPart(call);
  const mayVary = check !== undefined || failed || (kind !== 'read' && output.length < LISTING_CHARS);
  const outputLimit = failed || ending === 'stopped' ? FAILED_OUTPUT_LIMIT : OUTPUT_LIMITS[kind];
  const path = call.path ? projectPath(call.path, place) : undefined;
  const recorded: RecordedCall = {
    name: truncate(call.name, COMMAND_LIMIT),
    id: call.id,
    kind,
    // Two edits that are alike in the part that is kept still differ in this.
    command: abridge(command, COMMAND_LIMIT) ?? (oldText === call.oldText ? undefined : `#${hash(call.oldText)}`),
    path,
    oldText: abridge(oldText, EDIT_LIMIT),
    newText: abridge(newText, EDIT_LIMIT),
    output: outputLimit > 0 && call.output !== undefined ? clip(output, outputLimit) : undefined,
    exitCode: call.exitCode,
    isError: call.isError,
    unfinished: call.unfinished,
    failed,
    editedPaths: [...new Set(edited)],
    folders: folders.some((folder) => folder !== '.') ? folders : undefined,
    outputChars: output.length,
    outputHash: crc32(mayVary ? steady(output) : output).toString(16),
    check,
    misuse: ending === 'stopped' || check?.passed ? undefined : misuseIn(commands, output, failed),
    evidence: evidenceIn(call, commands, tookEffect && !failed, path),
  };
  readCall(recorded, commands);
  return recorded;
}
