import { posix } from 'node:path';
import { subcommands } from './programs.ts';
import { operands, type SimpleCommand } from './shell.ts';

/** Programs whose redirected output is a file's new content, where another program's would be a log. */
const WRITES_CONTENT = /^(?:cat|echo|printf|sed|awk|head|tail|jq|)$/;
const PATCH_TARGET = /^(?:\+\+\+ (?:b\/)?|\*\*\* (?:Add|Update|Delete) File: )(\S+)/gm;
const SCRIPT_WRITES = /open\([^()\n]{1,200}, ?['"][wa]b?['"]|\.write_text\(|writeFile(?:Sync)?\(/;
const SCRIPT_PATH =
  /(?:open\(|Path\(|writeFile(?:Sync)?\(|(?:path|file|name|\b[pf]) ?= ?)['"]([\w./-]{1,200}\.\w{1,5})['"]/g;

function captures(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].map((match) => match[1] ?? '');
}

/** The files of `sed -i` or `perl -pi`: every operand that is not the script. */
function editedInPlace(command: SimpleCommand): string[] {
  const { words } = command;
  if (!words.some((word) => /^(?:-[Enprw0]*i|--in-place)/.test(word))) return [];
  const isScriptOption = (word = ''): boolean => /^-[a-z0]*[ef]$/.test(word);
  const files = words.filter((word, at) => at > 0 && word && !word.startsWith('-') && !isScriptOption(words[at - 1]));
  return words.some(isScriptOption) ? files : files.slice(1);
}

function editedBy(command: SimpleCommand, previous: SimpleCommand | undefined): string[] {
  const [program = ''] = command.words;
  const piped = previous?.joint === '|' ? previous : undefined;
  const text = (): string => command.input ?? piped?.input ?? command.words.join(' ');
  if (program === 'sed' || program === 'perl') return editedInPlace(command);
  if (program === 'tee') return !piped || WRITES_CONTENT.test(piped.words[0] ?? '') ? operands(command) : [];
  if (program === 'mv' || program === 'touch') return operands(command);
  if (program === 'cp') return operands(command).slice(-1);
  if (program === 'rm') return command.words.some((word) => /^-\w*r/i.test(word)) ? [] : operands(command);
  if (program === 'patch' || program === 'apply_patch') return captures(text(), PATCH_TARGET);
  if (program === 'git') {
    const [action, ...rest] = subcommands(command);
    if (action === 'apply') return captures(text(), PATCH_TARGET);
    const restores = action === 'checkout' || (action === 'restore' && !command.words.includes('--staged'));
    return restores ? rest.filter((word) => /\.[a-z]+$/i.test(word)) : [];
  }
  return /^(?:python[\d.]*|node)$/.test(program) && SCRIPT_WRITES.test(text()) ? captures(text(), SCRIPT_PATH) : [];
}

/** The files that a command line changes, relative to where it started. Globs and variables are left out. */
export function shellEdits(commands: SimpleCommand[]): string[] {
  let folder = '.';
  const from = (path: string): string => (posix.isAbsolute(path) ? path : posix.join(folder, path));
  return commands.flatMap((command, at) => {
    const [program = '', target] = command.words;
    if (program === 'cd' && target && folder.length < 4096) folder = from(target);
    const previous = commands[at - 1];
    const filtersOutput = previous?.joint === '|' && !WRITES_CONTENT.test(previous.words[0] ?? '');
    const redirected = WRITES_CONTENT.test(program) && !filtersOutput ? command.writes : [];
    return [...redirected, ...editedBy(command, previous)]
      .map(from)
      .filter((path) => !/[*?$`{~]|^\/dev\/|^\.$/.test(path));
  });
}
