import type { JournalEventOf } from '../protocol/journal.ts';
import type { RecordedCall } from '../protocol/tool-call.ts';
import { readEnding } from '../tools/ending.ts';
import { isCheck, isRemedy, type Purpose, purposeOf, subcommands } from '../tools/programs.ts';
import { type SimpleCommand, splitShell } from '../tools/shell.ts';
import { kindNamed } from '../tools/tool-kind.ts';

/** A tool call, with what the detectors compare worked out once. */
export interface Step {
  seq: number;
  tsMs: number;
  call: RecordedCall;
  commands: SimpleCommand[];
  purposes: Purpose[];
  /** Equal for two calls that ask the same thing. Empty when the client did not say what was asked. */
  print: string;
  /** What it ran that can change a result without editing a file, such as an install. */
  remedies: string[];
  /** Refused or interrupted, so it has no result. */
  stopped: boolean;
  /** The path it used that turned out not to exist. */
  missing?: string;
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

function printOf(call: RecordedCall, commands: SimpleCommand[]): string {
  if (call.kind === 'shell') {
    // A shell tool that is told by its name alone may have run anything.
    if (!call.failed && call.command === call.name && kindNamed(call.name) === 'shell') return '';
    const asked = commands.filter(({ words }, at) => !(commands[at - 1]?.joint === '|' && PAGER.test(words[0] ?? '')));
    // A clipped command ends in a hash of the whole, which the shell reads as a comment.
    const whole = /\n#\w{16}$/.exec(call.command?.slice(-18) ?? '') ?? '';
    return asked.map(({ written, writes, input = '' }) => [...written, ...writes, input].join(' ')).join(';') + whole;
  }
  const texts = [call.command, call.oldText, call.newText];
  // A path alone does not say what an edit changed or what a search looked for.
  const needsText = call.kind === 'edit' || /grep|glob|search/i.test(call.name);
  const told = texts.some((text) => text !== undefined) || (!needsText && call.path !== undefined);
  return told || call.failed ? [call.name, call.path, ...texts].join('\0') : '';
}

export function toStep({ seq, tsMs, call }: JournalEventOf<'tool' | 'before-tool'>): Step {
  const commands = call.kind === 'shell' ? splitShell(call.command ?? '') : [];
  const purposes = commands.map(purposeOf);
  const tookEffect = !call.failed || purposes.filter((purpose) => purpose !== 'inspect').length > 1;
  const remedies = commands
    .filter((command) => tookEffect && isRemedy(command))
    .map(({ written }) => written.join(' '));
  return {
    seq,
    tsMs,
    call,
    commands,
    purposes,
    remedies,
    print: printOf(call, commands),
    stopped: !call.failed && readEnding(call, commands) === 'stopped',
    missing: missingPath(call, commands),
  };
}

export function changesAnything({ call, remedies }: Step): boolean {
  return call.editedPaths.length > 0 || remedies.length > 0 || (call.kind === 'edit' && !call.failed);
}

/** Commits, to-do lists and the like repeat in any healthy session, so the window leaves them out. */
export function isBookkeeping({ call, commands, purposes }: Step): boolean {
  if (call.failed) return false;
  if (call.kind !== 'shell') return /todo|^task(?:create|update|list)|plan|waymark|report_intent/i.test(call.name);
  const commits = commands.some((command) => command.words[0] === 'git' && subcommands(command)[0] === 'commit');
  return commits && !purposes.some(isCheck);
}
