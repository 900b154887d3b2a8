import { type Command, parse, type Redirection, type SyntaxNode, type WordPart } from 'unbash';
import { rememberingLast } from '../base/remember-last.ts';

/** One program's run within a shell command line. */
export interface SimpleCommand {
  /** The program's name, without its folder, then its arguments: unquoted, and without wrappers such as `npx`. */
  words: string[];
  /** The words as they were written, wrappers included, but for quotes and redirections. */
  written: string[];
  /** The files that its output is redirected to. */
  writes: string[];
  /** The text of its here-document. */
  input?: string;
  /** What joins it to the next command. A line break is `;`, and the last command has none. */
  joint: '&&' | '||' | '|' | ';' | '&' | '';
}

/** A command line longer than this, in characters or commands, is a script or a file's content, and its start says what it does. */
const LINE_LIMIT = 100_000;
const COMMAND_LIMIT = 200;
/** `bash -c "sh -c '…'"` is as deep as real commands nest. */
const NESTING_LIMIT = 2;

const ASSIGNMENT = /^[A-Za-z_]\w*=/;
const WRAPPER = /^(?:sudo|env|time|timeout|nice|nohup|exec|command|stdbuf|xvfb-run|npx|bunx|pnpx|uvx|cross-env)$/;
const WRAPPER_PAIR =
  /^(?:(?:uv|poetry|pipenv|pdm|hatch|rye|conda|pipx|coverage) run|(?:bundle|npm|pnpm|yarn|mise) (?:exec|dlx)|bun x|(?:python[\d.]*|py) -m)$/;
/** A wrapper's options that are followed by a value. */
const VALUE_OPTION = /^(?:-[nu]|--(?:with|python|project|directory|extra|group|package|from|name))$/;

function programName(word = ''): string {
  return word.slice(Math.max(word.lastIndexOf('/'), word.lastIndexOf('\\')) + 1).replace(/\.(?:exe|cmd)$/, '');
}

function unwrap(words: string[]): string[] {
  let at = 0;
  for (let word = words[0]; word !== undefined; word = words[at]) {
    const program = programName(word);
    if (VALUE_OPTION.test(word) || WRAPPER_PAIR.test(`${program} ${words[at + 1]}`)) at += 2;
    else if (WRAPPER.test(program) || ASSIGNMENT.test(word) || /^(?:-|\d+[smh]?$)/.test(word)) at += 1;
    else return [program, ...words.slice(at + 1)];
  }
  return [];
}

/** The commands that run to give a word its value, as in `x=$(npm install)`. */
function substitutions(parts: readonly WordPart[] = []): SimpleCommand[] {
  return parts.flatMap((part) => {
    if (part.type === 'DoubleQuoted') return substitutions(part.parts);
    const runs = part.type === 'CommandExpansion' || part.type === 'ProcessSubstitution';
    return runs && part.script ? joined(commandsIn(part.script), ';') : [];
  });
}

function redirected(command: SimpleCommand, redirects: readonly Redirection[]): SimpleCommand {
  for (const redirect of redirects) {
    if (redirect.type === 'HereDoc') command.input = redirect.body.text;
    else if (/^&?>[>|]?$/.test(redirect.operator) && redirect.target) command.writes.push(redirect.target.value);
  }
  return command;
}

function simple({ name, prefix, args, redirects }: Command): SimpleCommand[] {
  const words = [...prefix.filter((word) => word.type === 'Assignment'), ...(name ? [name] : []), ...args];
  const values = words.map((word) => (word.type === 'Word' ? word : word.value));
  const written = words.map((word, at) => {
    const value = values[at];
    if (value?.type !== 'Word') return word.text;
    // A backslash before a letter is far more often a Windows path than an escape.
    const text = /^[^'"]*\\\w/.test(value.text) ? value.text : value.value;
    return word.type === 'Word' ? text : `${word.name}=${text}`;
  });
  const inner = values.flatMap((value) =>
    value.type === 'Word' && /[`(]/.test(value.text) ? substitutions(value.parts) : [],
  );
  return [...inner, redirected({ words: unwrap(written), written, writes: [], joint: '' }, redirects)];
}

function joined(commands: SimpleCommand[], joint: SimpleCommand['joint']): SimpleCommand[] {
  const last = commands.at(-1);
  if (last) last.joint = joint;
  return commands;
}

function commandsIn(node: SyntaxNode | undefined): SimpleCommand[] {
  const inTurn = (...nodes: (SyntaxNode | undefined)[]): SimpleCommand[] =>
    nodes.flatMap((child) => joined(commandsIn(child), ';'));
  switch (node?.type) {
    case 'Command':
      return simple(node);
    case 'Script':
    case 'CompoundList':
      return node.commands.flatMap(({ command, background }) => joined(commandsIn(command), background ? '&' : ';'));
    case 'AndOr':
    case 'Pipeline':
      return node.commands.flatMap((child, at) =>
        joined(commandsIn(child), node.type === 'AndOr' ? (node.operators[at] ?? '') : '|'),
      );
    case 'Redirected': {
      const commands = commandsIn(node.command);
      return commands.map((command) => (command === commands.at(-1) ? redirected(command, node.redirects) : command));
    }
    case 'If':
      return inTurn(node.clause, node.then, ...node.elif, node.else);
    case 'Elif':
      return inTurn(node.clause, node.then);
    case 'While':
      return inTurn(node.clause, node.body);
    case 'Case':
      return inTurn(...node.items.map(({ body }) => body));
    case 'For':
    case 'ArithmeticFor':
    case 'Subshell':
    case 'BraceGroup':
      return commandsIn(node.body);
    default:
      return [];
  }
}

function split(line: string, depth: number): SimpleCommand[] {
  const commands = commandsIn(parse(line.slice(0, LINE_LIMIT).replaceAll('\r\n', '\n')))
    .slice(0, COMMAND_LIMIT)
    .flatMap((command) => {
      const [program = '', option = '', script] = command.words;
      if (!script || depth >= NESTING_LIMIT || !/^(?:ba|z|da)?sh -l?c$/.test(`${program} ${option}`)) return command;
      return joined(split(script, depth + 1), command.joint);
    });
  return commands.at(-1)?.joint === ';' ? joined(commands, '') : commands;
}

/** The programs that a command line runs, in order. It reads the line and never expands or runs it. */
export const splitShell = rememberingLast((line) => split(line, 0));

/** A command's arguments that are not options. */
export function operands({ words }: SimpleCommand): string[] {
  return words.slice(1).filter((word) => !word.startsWith('-'));
}
