import type { ToolCall, ToolKind } from '../protocol/tool-call.ts';
import { SHORT_FORM } from './ending.ts';
import { purposeOf } from './programs.ts';
import { splitShell } from './shell.ts';

/** Tools' names in lower case, without separators. */
const NAMES: [RegExp, ToolKind][] = [
  [
    /^(?:(?:run|exec|execute|local)?(?:in)?(?:bash|sh|zsh|shell|powershell|terminal|command|cmd)(?:command|cmd)?|exec|run)$/,
    'shell',
  ],
  [
    /^(?:(?:multi|notebook)?(?:edit|write|create|replace|patch)(?:to|in)?(?:file)?|strreplace\w*|apply(?:patch|diff))$/,
    'edit',
  ],
  [/^(?:read|view|open|notebookread)(?:many)?(?:files?)?$/, 'read'],
  [
    /^(?:grep|glob|rg|ls|find|list(?:dir|directory|files)?|(?:code|codebase|file|grep)?search(?:files?|filecontent)?)$/,
    'search',
  ],
  [/^(?:task|agent|subagent|spawnagent|delegate)$/, 'delegate'],
  [/^(?:mcp|web|todo|kill)\w*$|^\w*(?:output|fetch|skill)$/, 'other'],
];

export function kindNamed(name: string): ToolKind | undefined {
  const bare = name.toLowerCase().replace(/[_-]/g, '');
  return NAMES.find(([pattern]) => pattern.test(bare))?.[1];
}

/** In the short form, a file tool's name holds its path too, as in `edit src/main.rs`. */
export function withPathFromName(call: ToolCall): ToolCall {
  if (call.kind === 'shell' || call.command !== undefined) return call;
  const [, name, path] =
    /^(edit|write|create|read|view)(?:_?file)?[:( ]+([^\s()]+\.\w+)\)?$/i.exec(call.name.slice(0, 300)) ?? [];
  return name ? { ...call, name, path: call.path ?? path } : call;
}

/** A call's kind: the client's word for it, or else what its name and arguments suggest. */
export function kindOf(call: ToolCall): ToolKind {
  if (call.kind) return call.kind;
  const name = call.name.slice(0, 200);
  const named = kindNamed(name);
  if (named) return named;
  if (call.newText !== undefined) return 'edit';
  if (call.path !== undefined && call.command === undefined) return 'other';

  // In the short form, the name is the command.
  const [command] = splitShell(name);
  const looksRun = call.command !== undefined || call.exitCode !== undefined || SHORT_FORM.test(call.output ?? '');
  return looksRun || name.includes(' ') || (command && purposeOf(command) !== 'run') ? 'shell' : 'other';
}
