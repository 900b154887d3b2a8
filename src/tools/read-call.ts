import type { RecordedCall } from '../protocol/tool-call.ts';
import { type Scope, scopesOf } from './check-scope.ts';
import { readEnding } from './ending.ts';
import { isRemedy, type Purpose, purposeOf, subcommands } from './programs.ts';
import { type SimpleCommand, splitShell } from './shell.ts';
import { kindNamed } from './tool-kind.ts';

/** What a call means. */
export interface CallReading {
  commands: SimpleCommand[];
  purposes: Purpose[];
  /** What its checks ran on. */
  scopes: Scope[];
  /** Equal for two calls that ask the same thing. Empty when the client did not say what was asked. */
  fingerprint: string;
  /** What it ran that can change a result without editing a file, such as an install. */
  remedies: string[];
  /** Refused or interrupted, so it has no result. */
  stopped: boolean;
  /** It ran to its end without failing. */
  succeeded: boolean;
  /** The path it used that turned out not to exist. */
  missing?: string;
  /** Set if it committed. Git prints the branch and the sha unless told to be quiet. */
  commit?: { branch?: string; sha?: string };
  /** It threw work away wholesale. Restoring one file is ordinary tidying. */
  reverts: boolean;
}

const NOT_THERE =
  /no such file|(?:file|path|directory) (?:or directory )?(?:does not exist|doesn't exist|not found)|\bENOENT\b|cannot find the (?:file|path)|path not in the working tree/i;
/** A client's own word for it, at the start of a file tool's answer. */
const SAYS_MISSING = /does(?: not|n't) exist|^(?:\w+: )?not found/i;
/** What only trims an output, at the end of a pipe. */
const PAGER = /^(?:head|tail|cat|less|tee)$/;

function missingPath(call: RecordedCall, commands: SimpleCommand[]): string | undefined {
  const output = call.output ?? '';
  if (call.kind !== 'shell') {
    return call.failed && (NOT_THERE.test(output) || SAYS_MISSING.test(output)) ? call.path : undefined;
  }
  const lines = [...output.split('\n'), ...(call.check?.failures.map(({ message }) => message) ?? [])];
  const complaint = lines.find((line) => NOT_THERE.test(line));
  if (!complaint) return undefined;
  const paths = commands.flatMap((command) =>
    subcommands(command).filter((word) => command.words[0] === 'cd' || /^[^\s*]*[\w-][./][^\s*]+$|^\.\/\w/.test(word)),
  );
  return paths.map((path) => path.replace(/^\.\/|::.*/g, '')).find((path) => complaint.includes(path));
}

function fingerprintOf(call: RecordedCall, commands: SimpleCommand[]): string {
  if (call.kind === 'shell') {
    // A shell tool that is told by its name alone may have run anything.
    if (!call.failed && call.command === call.name && kindNamed(call.name) === 'shell') return '';
    // A clipped command ends in a hash of the whole.
    const whole = /\n#\w{16}$/.exec(call.command?.slice(-18) ?? '')?.[0];
    if (whole) return whole;
    const asked = commands.filter(({ words }, at) => !(commands[at - 1]?.joint === '|' && PAGER.test(words[0] ?? '')));
    return asked.map(({ written, writes, input = '' }) => [...written, ...writes, input].join(' ')).join(';');
  }
  const texts = [call.command, call.oldText, call.newText];
  // A path alone does not say what an edit changed or what a search looked for.
  const needsText = call.kind === 'edit' || /grep|glob|search/i.test(call.name);
  const told = texts.some((text) => text !== undefined) || (!needsText && call.path !== undefined);
  return told || call.failed ? [call.name, call.path, ...texts].join('\0') : '';
}

function commitIn(commands: SimpleCommand[], output = ''): CallReading['commit'] {
  if (!commands.some((command) => gitAction(command) === 'commit' && purposeOf(command) === 'chore')) return undefined;
  const [, branch, sha] = /^\[([^\s\]]+) (?:[^\]\n]{1,40} )?([\da-f]{7,40})\]/m.exec(output) ?? [];
  return { branch, sha };
}

function gitAction(command: SimpleCommand): string | undefined {
  return command.words[0] === 'git' ? subcommands(command)[0] : undefined;
}

function discards(command: SimpleCommand): boolean {
  const [action, { words }] = [gitAction(command), command];
  if (action === 'checkout' || action === 'restore') return words.includes('.') && !words.includes('--staged');
  return action === 'revert' || (action === 'reset' && words.includes('--hard'));
}

const readings = new WeakMap<RecordedCall, CallReading>();

/** Worked out once for each call. A new call brings its `parsed` commands, and one from the journal is parsed here. */
export function readCall(call: RecordedCall, parsed?: SimpleCommand[]): CallReading {
  const known = readings.get(call);
  if (known) return known;
  const commands = parsed ?? (call.kind === 'shell' ? splitShell(call.command ?? '') : []);
  const purposes = commands.map(purposeOf);
  const succeeded = !call.failed && !call.isError;
  const tookEffect = !call.failed || purposes.filter((purpose) => purpose !== 'inspect').length > 1;
  const reading = {
    commands,
    purposes,
    scopes: call.check ? scopesOf(commands, call.check) : [],
    fingerprint: fingerprintOf(call, commands),
    remedies: commands.filter((command) => tookEffect && isRemedy(command)).map(({ written }) => written.join(' ')),
    stopped: !call.failed && readEnding(call, commands) === 'stopped',
    succeeded,
    missing: missingPath(call, commands),
    commit: succeeded ? commitIn(commands, call.output) : undefined,
    reverts: succeeded && commands.some(discards),
  };
  readings.set(call, reading);
  return reading;
}

/** The programs that a call ran, without the filters that it piped their output through. */
export function mainCommands(call: RecordedCall): SimpleCommand[] {
  return readCall(call).commands.filter((_, at, all) => all[at - 1]?.joint !== '|');
}
