import { groupBy, uniq } from 'es-toolkit';
import { distance } from 'fastest-levenshtein';
import { hash } from '../../base/hash.ts';
import type { SessionRef } from '../../protocol/journal.ts';
import type { RecordedCall } from '../../protocol/tool-call.ts';
import { changesAnything, type Step } from '../../session/step.ts';
import { likeness } from '../../text/words.ts';
import { complaintIn, holds, isArgument, NO_MATCH, shown, wrongWord } from '../../tools/misuse.ts';
import { isCheck, purposeOf, subcommands } from '../../tools/programs.ts';
import { operands, type SimpleCommand } from '../../tools/shell.ts';
import type { FixRecord } from './api.ts';
import { code, errorText } from './phrases.ts';

/** A command that went wrong in several sessions, with what works in its place. */
export interface Trap {
  id: string;
  text: string;
  /** The wrong command, then the right one. */
  commands: string[];
  /** One for each time, oldest first. `recordId` is the record's in the fixes log. */
  sources: { quote: string; tsMs: number; by: string; recordId: string }[];
  /** When it last went wrong. */
  tsMs: number;
}

/** A correction comes at once, or after a look at the help. */
const CORRECTION_CALLS = 5;
/** The share of their words that a command and its correction have in common. */
const SAME_JOB = 0.4;
/** The share of a subcommand's letters that its right spelling may differ in. */
const RESPELLED = 0.5;
const SHOWN_COMMAND = 130;
/** A longer run of words that a command and its correction share is left out of both. */
const SHARED_LENGTH = 30;
/** Getting past a safeguard is no cure to pass on. */
const BYPASSES =
  /^(?:sudo|--(?:force\S*|no-verify|admin|insecure|break-system-packages|no-gpg-sign|dangerously\S*)|HUSKY=0|SKIP=.*)$/;
const OPENS_WITH_ERROR = /^\W*(?:[\w.-]+: )?(?:error|fatal|usage|traceback|panic)\b|"(?:ok|success)": ?false/i;
const SETS_UP = /^(?:export|source|\.|nvm|cd)$/;

const programOf = ({ words }: SimpleCommand): string => words[0]?.replace(/[\d.]+$/, '') ?? '';
const optionsOf = ({ written }: SimpleCommand): string =>
  written.flatMap((word) => /^(?:--?[\w-]+|[A-Z_]+=)/.exec(word) ?? []).join();

/** What is or may be wrong with a call's command. */
export function mistakeIn({ call, commands }: Step): RecordedCall['misuse'] {
  return call.misuse ?? complaintIn(call, commands);
}

/** A pipe or a wrapper may hide that a command failed, so one whose output opens with an error cures nothing. */
function complains({ call }: Step): boolean {
  return call.check?.passed !== true && OPENS_WITH_ERROR.test(call.output ?? '');
}

/** What a command is run through or after: its variables, its wrappers and the shell's set-up. */
function leadOf(command: SimpleCommand, { commands }: Step, withFolder: boolean): string[] {
  const before = commands.slice(0, commands.indexOf(command));
  return before
    .filter(({ words: [program = ''] }) => SETS_UP.test(program) && (withFolder || program !== 'cd'))
    .map(shown);
}

/** The command of a later call that did the job of one that was wrong, as it is to be typed. */
function correctionIn(step: Step, failed: Step): string | undefined {
  const { message = '', command } = mistakeIn(failed) ?? {};
  const wrong = failed.commands.find((candidate) => shown(candidate) === command);
  if (!wrong || step.call.failed || step.call.misuse || step.stopped || complains(step)) return undefined;
  const word = wrongWord(message);
  const start = (own: SimpleCommand, its: Step): string =>
    [
      ...leadOf(own, its, word === undefined),
      ...own.written.slice(0, own.written.length - own.words.length + 1),
    ].join();
  // The shell took the word for a glob, so a call that got by with it had it in quotes.
  const needsQuotes = message.startsWith(NO_MATCH);
  const [purpose, [task]] = [purposeOf(wrong), subcommands(wrong)];
  const right = step.commands.find((other) => {
    if (purposeOf(other) !== purpose || other.words.includes('--help')) return false;
    const isAlike = likeness(new Set(wrong.written), new Set(other.written)) >= SAME_JOB;
    const isSameTool = programOf(other) === programOf(wrong);
    if (other.written.some((own) => BYPASSES.test(own) && !wrong.written.includes(own))) return false;
    // With no known error to go by, only the very same job with other options is a correction.
    if (!failed.call.misuse) {
      const keepsOperands = operands(wrong).every((own) => other.words.includes(own));
      return isSameTool && isAlike && keepsOperands && optionsOf(other) !== optionsOf(wrong);
    }
    if (word !== undefined && isArgument(wrong, word)) {
      if (needsQuotes) return isSameTool && holds(other, word);
      // In place of a subcommand that does not exist, an unlike one is a guess at something else.
      const [its = ''] = subcommands(other);
      const isSameTask =
        task === word ? distance(word, its) <= Math.max(word.length, its.length) * RESPELLED : task === its;
      const isSameCheck = isCheck(purpose) && purpose !== 'run' && !word.startsWith('-');
      return !holds(other, word) && ((isSameTool && isAlike && isSameTask) || isSameCheck);
    }
    const keepsArguments = wrong.words.length > 1 && wrong.words.slice(1).every((own) => other.written.includes(own));
    if (!isSameTool) return keepsArguments && task !== undefined;
    const addsOptions = keepsArguments && other.words.length > wrong.words.length && word === undefined;
    return (start(other, step) !== start(wrong, failed) && (word !== undefined || isAlike)) || addsOptions;
  });
  if (!right) return undefined;
  // Any other chore on the way may be what helped.
  const known = new Set(failed.commands.map(shown));
  const isNewChore = (other: SimpleCommand, at: number): boolean =>
    step.purposes[at] === 'chore' && !SETS_UP.test(other.words[0] ?? '') && !known.has(shown(other));
  if (step.commands.slice(0, step.commands.indexOf(right)).some(isNewChore)) return undefined;
  if (needsQuotes) return `${right.words[0]} … '${word}'`;
  return [...leadOf(right, step, word === undefined), shown(right)].join(' && ');
}

/** What the latest of an agent's calls teaches: that its command is wrong, or that it corrects one that was. */
export function misuses(ref: SessionRef, window: Step[], root: string): FixRecord[] {
  const recent = window
    .filter(({ call }) => call.kind === 'shell' || call.kind === 'edit')
    .slice(-CORRECTION_CALLS - 1);
  const last = window.at(-1);
  return recent.flatMap((failed, at) => {
    const mistake = mistakeIn(failed);
    if (!mistake || !last || last !== recent.at(-1)) return [];
    const between = recent.slice(at + 1, -1);
    const isOver = between.some((step) => changesAnything(step) || correctionIn(step, failed));
    const right =
      isOver || failed === last
        ? undefined
        : correctionIn(last, failed)?.replaceAll(`${root}/`, '').replaceAll(root, '.');
    if (!right && (failed !== last || !failed.call.misuse)) return [];
    const { command, ...error } = mistake;
    return {
      id: hash('fix', ref.agentKind, ref.agentSessionId, failed.seq, error.signature),
      agentKind: ref.agentKind,
      agentSessionId: ref.agentSessionId,
      sinceTsMs: failed.tsMs,
      tsMs: last.tsMs,
      command: command.replaceAll(`${root}/`, ''),
      error,
      failed: [],
      fix: right ? { print: hash(right), summary: right, files: [] } : undefined,
      isMisuse: true,
    };
  });
}

/** A command without the long arguments that the other has too, so that what differs is never cut off. */
function gist(command: string, other: string): string {
  const others = new Set(other.split(' '));
  const words = command.split(' ');
  const isLeftOut = (word: string, at: number): boolean => at > 2 && others.has(word) && word.length > SHARED_LENGTH;
  return words
    .map((word, at) => (isLeftOut(word, at) ? '…' : word))
    .join(' ')
    .replace(/…(?: …)+/g, '…');
}

export function describeTrap({ command, error, fix }: FixRecord): string {
  const right = fix?.summary ?? '';
  if (error.message.startsWith(NO_MATCH))
    return `The shell takes ${code(wrongWord(error.message) ?? '')} for a glob and fails with "${NO_MATCH}". What worked: quoting it, as in ${code(right, SHOWN_COMMAND)}.`;
  return `${code(gist(command, right), SHOWN_COMMAND)} failed with: ${errorText(error.message)}. What worked: ${code(gist(right, command), SHOWN_COMMAND)}.`;
}

/** The corrected commands that went wrong in more than one session, the commonest first. */
export function recurringTraps(records: FixRecord[]): Trap[] {
  const wrong = records.filter(({ isMisuse }) => isMisuse).sort((a, b) => a.tsMs - b.tsMs);
  const traps = Object.values(groupBy(wrong, ({ error }) => error.signature)).flatMap((group) => {
    const cured = group.findLast(({ fix, origin }) => fix && !origin) ?? group.findLast(({ fix }) => fix);
    if (!cured?.fix || uniq(group.map(({ agentSessionId }) => agentSessionId)).length < 2) return [];
    const by = cured.origin ? ` (from ${errorText(cured.origin.author)}, a teammate)` : '';
    return {
      id: hash('trap', cured.error.signature),
      text: describeTrap(cured) + by,
      commands: [cured.command, cured.fix.summary],
      sources: group.map(({ id, error, tsMs, origin, agentKind }) => ({
        quote: error.message,
        tsMs,
        by: origin?.author ?? agentKind,
        recordId: id,
      })),
      tsMs: (group.at(-1) as FixRecord).tsMs,
    };
  });
  return traps.sort((a, b) => b.sources.length - a.sources.length || b.tsMs - a.tsMs);
}
