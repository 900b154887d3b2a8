import { truncate } from '../base/text.ts';
import type { Evidence, ToolCall } from '../protocol/tool-call.ts';
import { subcommands } from './programs.ts';
import type { SimpleCommand } from './shell.ts';

/** A memory file or a pull request seldom runs longer, and a plan states its decisions first. */
const TEXT_LIMIT = 6000;
const ABOUT_LIMIT = 400;

/** What agents keep for their own later sessions, and the instruction files that they are asked to add to. */
const MEMORY_FILE =
  /[/\\]\.(?:claude|codex|gemini|copilot)[^/\\]*[/\\].*memor(?:y|ies)[/\\].+\.md$|(?:^|[/\\])(?:CLAUDE|AGENTS|GEMINI)(?:\.local)?\.md$/;
/** An index of the other files, which repeats their first lines. */
const MEMORY_INDEX = /^- \[[^\]]+\]\([^)]+\.md\).*$/gm;

export function isMemoryFile(path: string): boolean {
  return MEMORY_FILE.test(path);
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
export function evidenceIn(call: ToolCall, commands: SimpleCommand[], tookEffect: boolean): Evidence[] | undefined {
  const found = [...(call.evidence ?? [])];
  if (tookEffect) found.push(...commands.flatMap((command, at) => written(command, commands[at - 1])));
  if (tookEffect && call.newText && isMemoryFile(call.path ?? '')) {
    const old = new Set(call.oldText?.split('\n'));
    const added = call.newText.split('\n').filter((line) => !line.trim() || !old.has(line));
    found.push({ kind: 'memory', about: call.path, text: added.join('\n').replace(MEMORY_INDEX, '').trim() });
  }
  const kept = found
    .filter(({ text }) => text)
    .map(({ kind, text, about }) => ({
      kind,
      text: truncate(text, TEXT_LIMIT),
      about: about && truncate(about, ABOUT_LIMIT),
    }));
  return kept.length > 0 ? kept : undefined;
}
