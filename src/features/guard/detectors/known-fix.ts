import { posix } from 'node:path';
import { difference } from 'es-toolkit';
import { day } from '../../../base/text.ts';
import type { Failure } from '../../../protocol/tool-call.ts';
import { firstLineOf, isSourceFile, isTestFile } from '../../../session/change.ts';
import { inert } from '../../../text/note-text.ts';
import { checksIn } from '../../../tools/check-scope.ts';
import { NO_MATCH, wrongWord } from '../../../tools/misuse.ts';
import { splitShell } from '../../../tools/shell.ts';
import { isCommonplace, isSpecific } from '../../../tools/signature.ts';
import { episodeKey } from '../keys.ts';
import { errorText, latest } from '../phrases.ts';
import type { Detector, PastFix, ProjectFiles, Scene } from '../scene.ts';
import { lastRun } from '../state/fix-tracker.ts';
import { describeTrap, mistakeIn } from '../traps.ts';

const FIX_LIMIT = 170;
const FAILED_LIMIT = 140;
const NAME_LIMIT = 30;
const JOB_WORDS = 3;
/** An unquoted pattern, and a name that the program answers with the list of those that it takes. */
const NAMES_ITS_CURE = /^no matches found|\b(?:unknown|invalid) (?:\w+ )?(?:field|choice)/i;

/** A command's program and task, as in `gh pr view` or `python3 -m pytest`. */
const jobOf = (command: string): string =>
  command
    .split(' ')
    .slice(0, JOB_WORDS)
    .filter((word, at) => at === 0 || /^-?[a-z:]+$/.test(word))
    .join(' ');

function source({ tsMs, agentKind, origin, project }: PastFix): string {
  const who = origin ? `${inert(origin.author, NAME_LIMIT)}'s ` : '';
  const where = project ? ` in the project ${inert(project, NAME_LIMIT)}` : '';
  return `on ${day(tsMs)} by ${who}${inert(agentKind, NAME_LIMIT)}${where}`;
}

/** The errors that a check has just shown, or that the user has pasted. */
function errorsIn({ event, agent, session }: Scene): Failure[] {
  if (event.type === 'prompt') return session.turn.seq === event.seq ? session.turn.pasted : [];
  return event.type === 'tool' && agent.fixes.failed ? lastRun(agent.fixes.failed).check.failures : [];
}

/** A compiler, a linter or an assertion says where a slip is, and the next one like it will need another edit. */
function isSlip({ command, error, fix }: PastFix): boolean {
  if (!fix || fix.files.length === 0) return false;
  const isNamed = (file: string): boolean => `${command} ${error.message}`.includes(posix.basename(file));
  if (!fix.files.every(isSourceFile)) return fix.files.every(isNamed) || /^\d+:\d+ /.test(error.message);
  if (fix.files.every((file) => isTestFile(file) || file.startsWith('/'))) return true;
  const isStatic = /^(?:lint|types|build)$/.test(checksIn(splitShell(command))?.kind ?? '');
  return (
    isStatic ||
    /^(?:(?:TS|CS|E)\d+|TestFailure|AssertionError|NameError)$/.test(error.type) ||
    /^(?:\S+: )?\S*:\d+|^error: /.test(error.message)
  );
}

/** A command that already has all that a cure added fails for another reason. */
function isTaken(wrong: string, right: string, command: string): boolean {
  const added = difference(right.split(' '), [...wrong.split(' '), '…']);
  return added.length > 0 && difference(added, command.split(/\s+/)).length === 0;
}

/** An error that shows although the edit that once fixed it is still there has another cause. */
function isInPlace({ fix }: PastFix, files: ProjectFiles): boolean {
  const line = fix && firstLineOf(fix);
  return line !== undefined && fix?.files.some((file) => files.holds(file, line)) === true;
}

/** A command is wrong in a way that another session corrected. */
export const knownTrap: Detector = ({ event, agent, session, pastFixes, capsulesOfFixes }) => {
  const { step } = session;
  const error = event.type === 'tool' && step ? mistakeIn(step) : undefined;
  if (!step || !error) return undefined;
  // What cured another job's command is seldom this one's cure, unless the shell's own quoting is at fault.
  const isAlike = ({ command }: PastFix): boolean =>
    error.message.startsWith(NO_MATCH) || jobOf(command) === jobOf(error.command);
  const cured = pastFixes(error.signature).findLast((past) => past.fix && past.isMisuse && isAlike(past));
  if (!cured?.fix || isTaken(cured.command, cured.fix.summary, step.call.command ?? '')) return undefined;
  // An agent mends an argument that the error names by itself, so it is told only when it has not.
  const isPlain = wrongWord(error.message)?.startsWith('-') || NAMES_ITS_CURE.test(error.message);
  const isRepeated = agent.window.some((other) => other !== step && mistakeIn(other)?.signature === error.signature);
  if (isPlain && !isRepeated) return undefined;
  return {
    cause: 'known_fix',
    key: episodeKey('known', error.signature, event.agentId),
    text: `This error was met before, ${source(cured)}. ${describeTrap(cured)}`,
    evidence: [error.message, `fixed by: ${cured.fix?.summary}`],
    capsuleIds: capsulesOfFixes([cured]),
    recordIds: [cured.id],
  };
};

/** An error is back that another session fixed. */
export const knownFix: Detector = (scene) => {
  const { event, agent, pastFixes, capsulesOfFixes } = scene;
  for (const error of errorsIn(scene).filter(isSpecific)) {
    const command = event.type === 'tool' && agent.fixes.failed ? lastRun(agent.fixes.failed).check.command : '';
    const past = pastFixes(error.signature).filter(
      (record) => !record.isMisuse && !isSlip(record) && (!isCommonplace(error) || record.command === command),
    );
    const fixed =
      past.findLast(({ fix, origin, project }) => fix && !origin && !project) ?? past.findLast(({ fix }) => fix);
    if (!fixed?.fix || isInPlace(fixed, scene.files)) continue;
    const { summary, print } = fixed.fix;
    const misses = past.flatMap(({ failed, origin }) => {
      const by = origin && origin.member !== fixed.origin?.member ? `by ${inert(origin.author, NAME_LIMIT)}, ` : '';
      return failed
        .filter((attempt) => attempt.print !== print)
        .map((attempt) => by + inert(attempt.summary, FIX_LIMIT));
    });
    const failed = [...new Set(misses)];
    const quoted = past.filter((record) => record === fixed || record.failed.length > 0);
    const didNot = failed.length > 0 ? ` What did not: ${latest(failed, FAILED_LIMIT)}.` : '';
    return {
      cause: 'known_fix',
      key: episodeKey('known', error.signature, event.agentId),
      text: `This error was fixed before, ${source(fixed)}: ${errorText(error.message)}. What fixed it: ${inert(summary, FIX_LIMIT)}.${didNot}`,
      evidence: [error.message, `fixed by: ${summary}`, ...failed.slice(-5).map((attempt) => `failed: ${attempt}`)],
      capsuleIds: capsulesOfFixes(quoted),
      recordIds: quoted.map(({ id }) => id),
    };
  }
  return undefined;
};
