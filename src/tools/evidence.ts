import { difference } from 'es-toolkit';
import { hash } from '../base/hash.ts';
import { truncate } from '../base/text.ts';
import type { Evidence, ToolCall } from '../protocol/tool-call.ts';
import { passagesOf, sentencesOf } from '../text/passages.ts';
import { subcommands } from './programs.ts';
import type { SimpleCommand } from './shell.ts';

/** A memory file or a pull request seldom runs longer, and a plan states its decisions first. */
const TEXT_LIMIT = 6000;
const ABOUT_LIMIT = 400;
/** A shorter sentence may stand in several places of one file. */
const SHORTEST_KEYED = 20;
const KEY_LENGTH = 8;

/** What agents keep for their own later sessions, and the instruction files that they are asked to add to. */
const MEMORY_FILE =
  /[/\\]\.(?:claude|codex|gemini|copilot)[^/\\]*[/\\].*memor(?:y|ies)[/\\].+\.md$|(?:^|[/\\])(?:CLAUDE|AGENTS|GEMINI)(?:\.local)?\.md$/;
/** An index of the other files, which repeats their first lines. */
const MEMORY_INDEX = /^- \[[^\]]+\]\([^)]+\.md\).*$/gm;

export function isMemoryFile(path: string): boolean {
  return MEMORY_FILE.test(path);
}

/** Stands for the sentences of a memory file, so that their removal is known without keeping them. */
export function sentenceKeys(text: string): string[] {
  return passagesOf(text, 'record')
    .flatMap((passage) => sentencesOf(passage.text))
    .flatMap((sentence) => (sentence.length < SHORTEST_KEYED ? [] : hash(sentence).slice(0, KEY_LENGTH)));
}

function memorised({ name, oldText = '', newText = '' }: ToolCall, path: string | undefined): Evidence {
  const old = new Set(oldText.split('\n'));
  const added = newText.split('\n').filter((line) => !line.trim() || !old.has(line));
  const dropped = oldText ? difference(sentenceKeys(oldText), sentenceKeys(newText)) : [];
  const isWhole = /^(?:write|create)/i.test(name) && !oldText && newText.length <= TEXT_LIMIT;
  return {
    kind: 'memory',
    about: path,
    text: added.join('\n').replace(MEMORY_INDEX, '').trim(),
    dropped: dropped.length > 0 ? dropped : undefined,
    isWhole: isWhole || undefined,
  };
}

/** The values of a command's message options, one of which is usually a here-document. */
function messageOf(command: SimpleCommand, options: RegExp, before: SimpleCommand | undefined): string {
  const values = command.words.filter((_, at) => options.test(command.words[at - 1] ?? ''));
  const texts = values.map((value) => (value.startsWith('$(') ? (before?.input ?? '') : value));
  return [...texts, command.input ?? ''].join('\n\n').trim();
}

function written(command: SimpleCommand, before: SimpleCommand | undefined): Evidence[] {
  const name = [command.words[0], ...subcommands(command)].slice(0, 3).join(' ');
  if (/^git commit\b/.test(name))
    return [{ kind: 'commit', text: messageOf(command, /^(?:-\w*m|--message)$/, before) }];
  if (!/^(?:gh pr|glab mr) create$/.test(name)) return [];
  return [{ kind: 'pull-request', text: messageOf(command, /^(?:-b|--body|--description)$/, before) }];
}

/** What a call says for the future: the client's own evidence, and what it wrote to memory, a commit or a pull request. */
export function evidenceIn(
  call: ToolCall,
  commands: SimpleCommand[],
  tookEffect: boolean,
  inProject = call.path,
): Evidence[] | undefined {
  const found: Evidence[] = [...(call.evidence ?? [])];
  if (tookEffect) found.push(...commands.flatMap((command, at) => written(command, commands[at - 1])));
  if (tookEffect && call.newText !== undefined && isMemoryFile(call.path ?? '')) found.push(memorised(call, inProject));
  const kept = found
    .filter(({ text, dropped, isWhole }) => text || dropped || isWhole)
    .map(({ text, about, ...rest }) => ({
      ...rest,
      text: truncate(text, TEXT_LIMIT),
      about: about && truncate(about, ABOUT_LIMIT),
    }));
  return kept.length > 0 ? kept : undefined;
}
