import { posix } from 'node:path';
import type { RecordedCall } from '../../protocol/tool-call.ts';
import { foldersOf } from '../../tools/folders.ts';
import { isCheck, purposeOf, subcommands } from '../../tools/programs.ts';
import { mainCommands } from '../../tools/read-call.ts';
import type { SimpleCommand } from '../../tools/shell.ts';

/** Something a call did that could be part of a procedure. */
export interface Action {
  /** What it is, without what varies: `npm version`, `git tag`, `edit CHANGELOG.md`. */
  key: string;
  /** `routine` is everyday git, which every agent knows and which makes no procedure by itself. */
  kind: 'command' | 'check' | 'routine' | 'edit';
  words: string[];
  /** Where it ran, if not in the project's root. */
  folder?: string;
}

const oneOf = (words: string): RegExp => new RegExp(`^(?:${words.trim().split(/\s+/).join('|')})$`);

/** Housekeeping that says nothing of what was being done. */
const TRIVIA = oneOf(
  'rm rmdir mkdir mktemp mv touch chmod kill pkill killall export unset source open exit clear perl patch apply_patch tmux foreach',
);
/** Leaves out variables, PowerShell's cmdlets and pieces of scripts. */
const PROGRAM = /^(?![A-Z][a-z]+-[A-Z]\w+$)\w[\w.+-]{0,60}$/;
const ROUTINE_GIT = oneOf('add commit push pull fetch checkout switch stash restore reset rm mv');
const GIT_ACTS = oneOf('tag merge rebase cherry-pick clone init submodule worktree subtree archive lfs flow');
const GH_ACTS = oneOf('create merge ready edit close comment review upload run rerun');
/** Subcommands that only look, in tools that the table of programs does not know. */
const LOOKS = oneOf('status list search show get describe count whoami diff');
const INTERPRETER = oneOf('python[\\d.]* py node tsx ts-node ruby php (?:ba|z)?sh pwsh');
/** `npm run test` and `npm test` are one step. */
const RUNS_SCRIPTS = oneOf('npm pnpm yarn bun mise');
/** Programs whose subcommands come in pairs, and subcommands that need the next word to mean anything. */
const TWO_LEVELS = oneOf('gh aws az gcloud prisma supabase');
const LEADS_ON = oneOf('run task compose buildx tool mod pip db submodule worktree rollout');
/** Programs that take files or hosts, never a subcommand. */
const NO_SUBCOMMAND = oneOf(
  'cp ln tar zip unzip rsync scp ssh pytest mypy pyright eslint black isort jest tsc psql pg_dump',
);
/** A word that can be a subcommand, where a version, a path or an id cannot. */
const PLAIN_WORD = /^[a-z][a-z:_-]{0,40}(?:2e|18n|3|8s)?$/i;
/** An edit to program code is the task itself; one to a changelog, manifest or schema can be a step around it. */
const PROGRAM_CODE = /\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|rb|php|cs|swift|[ch](?:pp)?|cc|vue|svelte|s?css|html|sh)$/;

/** Whether a step says something of the project, as edits and everyday git do not. */
export function isNotable({ kind }: Pick<Action, 'kind'>): boolean {
  return kind === 'command' || kind === 'check';
}

export function isProgramCode(path: string): boolean {
  return PROGRAM_CODE.test(path) && !/version/i.test(posix.basename(path));
}

function acts(command: SimpleCommand): boolean {
  const [program = ''] = command.words;
  const [first = '', second = ''] = subcommands(command);
  if (!PROGRAM.test(program) || TRIVIA.test(program) || LOOKS.test(first) || second === 'list') return false;
  if (program === 'gh') return GH_ACTS.test(second);
  if (program === 'git') {
    const lists = first === 'tag' && (second === '' || command.words.some((word) => /^(?:-l|--list)$/.test(word)));
    return ROUTINE_GIT.test(first) || (GIT_ACTS.test(first) && !lists);
  }
  // `npm version` alone asks; with an argument it bumps, as the two release tools always do.
  if (first === 'version' && (second !== '' || program === 'changeset' || program === 'lerna')) return true;
  return !['inspect', 'wait'].includes(purposeOf(command));
}

function keyOf(command: SimpleCommand): string | undefined {
  const [program = '', option] = command.words;
  const [first = '', second = ''] = subcommands(command);
  if (INTERPRETER.test(program)) {
    if (option === '--test') return `${program} --test`;
    // An inline script is written for the occasion.
    if (command.input !== undefined || !/^[\w./-]+$/.test(first)) return undefined;
    const script = posix.basename(first);
    return script === 'manage.py' ? `${script} ${second}` : script;
  }
  if (program === 'manage.py') return `${program} ${first}`;
  if (program.includes('.') || NO_SUBCOMMAND.test(program) || !PLAIN_WORD.test(first)) return program;
  if (first === 'run' && RUNS_SCRIPTS.test(program)) return `${program} ${second}`.trim();
  const paired = (TWO_LEVELS.test(program) || LEADS_ON.test(first)) && PLAIN_WORD.test(second);
  return paired ? `${program} ${first} ${second}` : `${program} ${first}`;
}

function kindOf(command: SimpleCommand): Action['kind'] {
  if (command.words[0] === 'git' && ROUTINE_GIT.test(subcommands(command)[0] ?? '')) return 'routine';
  const purpose = purposeOf(command);
  return isCheck(purpose) && purpose !== 'run' ? 'check' : 'command';
}

/** A call without `folders` went nowhere but to the root, or was recorded before calls had them. */
const unlessAbsolute = (folder: string): string => (posix.isAbsolute(folder) ? '.' : folder);

/** What a call did, without reads and trivia. */
export function actionsOf(call: RecordedCall): Action[] {
  const actions: Action[] = [];
  const folders = [...(call.folders ?? foldersOf(call.command ?? '', mainCommands(call)).map(unlessAbsolute))];
  for (const command of mainCommands(call)) {
    if (command.words[0] === 'cd') folders.shift();
    const folder = folders[0] === '.' ? undefined : folders[0];
    const key = acts(command) ? keyOf(command) : undefined;
    // Output kept in the project is the step's product; anywhere else it is a log.
    const products = command.writes.filter((path) => /^\w/.test(path)).flatMap((path) => ['>', path]);
    if (key) actions.push({ key, kind: kindOf(command), words: [...command.written, ...products], folder });
  }
  // A command such as `cp` is a step already, and its edit is not a second one.
  if (actions.some(({ key }) => /^(?:cp|git (?:checkout|restore))$/.test(key))) return actions;
  const edits = call.editedPaths
    .filter((path) => !posix.isAbsolute(path) && !isProgramCode(path))
    .map((path): Action => ({ key: `edit ${path}`, kind: 'edit', words: ['edit', path] }));
  return [...edits, ...actions];
}
