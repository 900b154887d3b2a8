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

const TOKEN = new RegExp(
  [
    String.raw`(?<skip>[ \t\r]+|\\\r?\n|#.*|\d?[<>]&[\d-]+|[()])`,
    String.raw`(?<redirect><<<|<<-?|[\d&]?>>?\|?|<)`,
    String.raw`(?<joint>&&|\|\||\|&?|[;&\n])`,
    String.raw`(?<word>(?:[^\s'"\\|&;()<>$]+|'[^']*'?|"(?:[^"\\]+|\\[\s\S]?)*"?|\\[\s\S]?|\$(?:\([^()]*\))?)+)`,
    String.raw`\s`,
  ].join('|'),
  'y',
);
const QUOTED = /'([^']*)'?|"((?:[^"\\]+|\\[\s\S]?)*)"?|\\([\s'"\\$|&;()<>])/g;
const KEYWORD = /^(?:[{}!]|if|then|else|elif|fi|do|done|while|until)$/;
const ASSIGNMENT = /^[A-Za-z_]\w*=/;
const WRAPPER = /^(?:sudo|env|time|timeout|nice|nohup|exec|command|stdbuf|xvfb-run|npx|bunx|pnpx|uvx|cross-env)$/;
const WRAPPER_PAIR =
  /^(?:(?:uv|poetry|pipenv|pdm|hatch|rye|conda|pipx|coverage) run|(?:bundle|npm|pnpm|yarn|mise) (?:exec|dlx)|bun x|(?:python[\d.]*|py) -m)$/;
/** A wrapper's options that are followed by a value. */
const VALUE_OPTION = /^(?:-[nu]|--(?:with|python|project|directory|extra|group|package|from|name))$/;

function unquote(word: string): string {
  return word.replace(QUOTED, (_, single?: string, double?: string, escaped?: string) => {
    return single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? escaped ?? '';
  });
}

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

/** The body of a here-document that starts at `from`, and where the command line goes on. */
function hereDocument(line: string, from: number, delimiter: string): { body: string; end: number } {
  for (let start = from; start < line.length; ) {
    const end = line.indexOf('\n', start) + 1 || line.length;
    if (line.slice(start, end).trim() === delimiter) return { body: line.slice(from, start), end };
    start = end;
  }
  return { body: line.slice(from), end: line.length };
}

function tokenize(line: string): SimpleCommand[] {
  const blank = (): SimpleCommand => ({ words: [], written: [], writes: [], joint: '' });
  let current = blank();
  const commands = [current];
  const awaitingInput: [SimpleCommand, string][] = [];
  let redirection = '';
  TOKEN.lastIndex = 0;
  for (let token = TOKEN.exec(line); token && commands.length <= COMMAND_LIMIT; token = TOKEN.exec(line)) {
    const { redirect, joint, word } = token.groups ?? {};
    if (redirect) redirection = redirect;
    if (word) {
      const text = unquote(word);
      if (/^<<-?$/.test(redirection)) awaitingInput.push([current, text]);
      else if (redirection.includes('>')) current.writes.push(text);
      else if (!redirection && (current.written.length > 0 || !KEYWORD.test(word))) current.written.push(text);
      redirection = '';
    }
    if (joint === '\n') {
      for (const [command, delimiter] of awaitingInput.splice(0)) {
        const { body, end } = hereDocument(line, TOKEN.lastIndex, delimiter);
        command.input = body;
        TOKEN.lastIndex = end;
      }
    }
    if (joint && current.written.length + current.writes.length > 0) {
      current.joint = joint === '\n' ? ';' : joint === '|&' ? '|' : (joint as SimpleCommand['joint']);
      current = blank();
      commands.push(current);
    }
  }
  return commands.filter(({ written, writes }) => written.length + writes.length > 0);
}

/**
 * The programs that a command line runs, in order. It reads the line and never expands or runs it.
 * Here-documents and line breaks are why this is not left to a quoting library.
 */
export function splitShell(line: string, depth = 0): SimpleCommand[] {
  const commands = tokenize(line.slice(0, LINE_LIMIT)).flatMap((command) => {
    command.words = unwrap(command.written);
    const [program = '', option = '', script] = command.words;
    if (!script || depth >= NESTING_LIMIT || !/^(?:ba|z|da)?sh -l?c$/.test(`${program} ${option}`)) return command;
    const inner = splitShell(script, depth + 1);
    return inner.map((part) => (part === inner.at(-1) ? { ...part, joint: command.joint } : part));
  });
  const last = commands.at(-1);
  if (last?.joint === ';') last.joint = '';
  return commands;
}

/** A command's arguments that are not options. */
export function operands({ words }: SimpleCommand): string[] {
  return words.slice(1).filter((word) => !word.startsWith('-'));
}
