import { hash } from '../base/hash.ts';
import { oneLine } from '../base/text.ts';
import type { RecordedCall } from '../protocol/tool-call.ts';
import { linesOf } from './check.ts';
import { guessFailure } from './failures.ts';
import { isCheck, isRemedy, purposeOf, subcommands } from './programs.ts';
import type { SimpleCommand } from './shell.ts';
import { isCrash, isSpecific, toFailure } from './signature.ts';

const COMMAND_LIMIT = 200;
/** A longer argument is a script or a message. */
const WORD_LIMIT = 90;
/** A program that rejects its command line says little else. In a longer output that did not fail, such words are a file's or a log's. */
const QUIET_LINES = 40;

/** What zsh says of a word that it takes for a glob. */
export const NO_MATCH = 'no matches found';

const SHELL_PREFIX = /^(?:\S*sh|\(eval\))(?:: line \d+|: ?\d+)?: (?:\d+: )?|^E {2,}/;
/** Errors that name the word of the command that is wrong. The group is that word. */
const WRONG_WORD = [
  /^(?:command not found|permission denied): (\S+)$|^no matches found: (\S*[=(?[]\S*)$/,
  /^(?:env: )?['‘]?([^\s:'’]+)['’]?:? (?:command )?not found$|^'(\S+)' is not recognized as/,
  /^(?:\S+ ){0,3}(?:unknown|unrecognized|unrecognised|invalid|unexpected|illegal|no such|bad) (?:\w+ )?(?:flag|option|argument|switch|command|subcommand|field|task|choice)s?:? ["'`]?(-*\w[\w:.-]+)/i,
  /^flag provided but not defined: (\S+)|Failed to spawn: `(.+)`|No module named '?([\w.]+)'?$/,
  /(?:Missing script|Script not found|No rule to make target|no task|Command|packages has a):? ["'`]([\w:.-]+)["'`](?:$|\. +Stop| found| not found| script)/,
  /(?:package ID specification|no (?:test|bin|example) target named|does not contain (?:this feature:|a scheme named)|No package found with name) ["'`]?([\w@/.-]+)/,
];
/** Errors of a command that is run in the wrong folder or environment, whatever its words. */
const WRONG_PLACE =
  /No module named |does not contain main module|go\.mod file not found|cannot find main module|could not find `Cargo\.toml`|Could not read package\.json|ERR_PNPM_NO_(?:IMPORTER_MANIFEST|PKG_MANIFEST)|No projects matched the filters|no library targets found|No 'script_location' key|No config file 'alembic\.ini'|requires Xcode|no configuration file provided|no POM in this directory|MSB10(?:03|11)|No targets specified and no makefile|Could not find Package\.swift|externally-managed-environment|build constraints exclude all|matched no packages|(?:cache|go-build).*(?:operation not permitted|permission denied|read-only file system)|Unsupported engine|requires (?:Node|Python|go) /i;

/** When one of these is not found, that one call had overwritten its `PATH`. */
const ON_EVERY_MACHINE =
  /^(?:cat|head|tail|grep|sed|awk|ls|wc|sort|tr|cut|find|rm|cp|mv|mkdir|basename|dirname|date|sleep)$/;

/** A command as a note shows it: an inline script or a message is left out. */
export function shown({ written }: SimpleCommand): string {
  const words = written.map((word) =>
    word.includes('\n') || word.length > WORD_LIMIT ? '…' : /[\s|]/.test(word) ? `'${word}'` : word,
  );
  return oneLine(words.join(' '), COMMAND_LIMIT);
}

/** The word of a command that an error calls wrong. */
export function wrongWord(message: string): string | undefined {
  return WRONG_WORD.map((pattern) => pattern.exec(message)?.slice(1).find(Boolean)).find(Boolean);
}

export function holds({ written, words }: SimpleCommand, word: string): boolean {
  return [...written, ...words].some(
    (own) => own === word || own.split(/[=,]/).some((part) => part === word || part === `-${word}`),
  );
}

/** Whether a word is among what a command's program is given, and is not that program or a wrapper of it. */
export function isArgument(command: SimpleCommand, word: string): boolean {
  return holds({ ...command, written: [], words: command.words.slice(1) }, word);
}

function culpritOf(line: string, commands: SimpleCommand[]): SimpleCommand | undefined {
  const word = wrongWord(line);
  // `which` and `gh` also say "not found", of what they were asked about.
  const isProgram = /^\S+ (?:command )?not found$|^command not found/.test(line);
  const named = commands.find((command) => word && holds(command, word) && !(isProgram && isArgument(command, word)));
  if (!WRONG_PLACE.test(line)) return named;
  return commands.find(
    (command, at) => isCheck(purposeOf(command)) && !isRemedy(command) && commands[at - 1]?.joint !== '|',
  );
}

/** The error of a command that is itself wrong, even where a pipe hides its exit code. */
export function misuseIn(commands: SimpleCommand[], output: string, failed: boolean): RecordedCall['misuse'] {
  if (commands.length === 0 || (!failed && output.split('\n', QUIET_LINES + 1).length > QUIET_LINES)) return undefined;
  for (const raw of linesOf(output).slice(0, QUIET_LINES)) {
    const line = raw.replace(SHELL_PREFIX, '');
    const culprit = culpritOf(line, commands);
    // Asking whether a program is there is no mistake when it is not.
    if (!culprit || culprit.words.some((word) => /^(?:--)?version$/.test(word))) continue;
    const failure = toFailure(line);
    const word = wrongWord(line);
    if (word === culprit.words[0] && ON_EVERY_MACHINE.test(word ?? '')) return undefined;
    // What cures one unquoted pattern cures all of its shape.
    if (word && line.startsWith(NO_MATCH))
      return { ...failure, signature: hash(NO_MATCH, /^-|[(?[=]/.exec(word)?.[0]), command: shown(culprit) };
    // One flag can be wrong for one subcommand and right for another, while a missing program is missing for all.
    const [task = ''] = subcommands(culprit);
    const scope =
      word && !isArgument(culprit, word)
        ? []
        : [culprit.words[0], /^(?:git|gh|go|cargo|docker)$/.test(culprit.words[0] ?? '') && word ? task : ''];
    return { ...failure, signature: hash(failure.signature, ...scope), command: shown(culprit) };
  }
  return undefined;
}

/** Errors that say nothing of how a command was put: of the network, of git's state, or of a hook that checks the code. */
const PASSING_TROUBLE =
  /timed? ?out|connection|resolve host|network|rate limit|HTTP 5|\.lock\b|already (?:exists|in use)|conflict|no such (?:file|process)|denied|not permitted/i;

/** The error of a lone command that failed in words which no pattern knows. Only a correction shows that it was misused. */
export function complaintIn(
  { failed, check, output = '' }: RecordedCall,
  commands: SimpleCommand[],
): RecordedCall['misuse'] {
  const [command, other] = commands.filter(
    ({ words }, at) => commands[at - 1]?.joint !== '|' && !/^(?:cd|echo|export|source|set|)$/.test(words[0] ?? ''),
  );
  if (!failed || !command || other || (check && check.kind !== 'run') || command.input !== undefined) return undefined;
  const [program = ''] = command.words;
  if (program === 'git' || (purposeOf(command) === 'inspect' && !/^(?:gh|sed|find|date|stat)$/.test(program)))
    return undefined;
  const failure = guessFailure(linesOf(output));
  if (!isSpecific(failure) || isCrash(failure) || PASSING_TROUBLE.test(output) || shown(command).includes('…'))
    return undefined;
  const task = subcommands(command)[0]?.replace(/.*\//, '');
  return { ...failure, signature: hash(failure.signature, program, task), command: shown(command) };
}
