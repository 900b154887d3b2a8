import type { CheckResult } from '../protocol/tool-call.ts';
import { isCheck, purposeOf, subcommands } from './programs.ts';
import { type SimpleCommand, splitShell } from './shell.ts';

/** One check of a command line: its kind, and the names that narrow it to part of the project. */
export interface Scope {
  kind: CheckResult['kind'];
  targets: string[];
  /** The program that ran it. */
  tool: string;
}

/** Words that name the task and not what it is run on. */
const TASK_WORD = /^(?:run|tests?|build|check|lint|clippy|vet|typecheck|types|clean|verify|\d+|)$/;

/** The target of every script given on the command line itself. */
export const INLINE = '(inline)';

/** Maven's and Gradle's full builds run the tests too, unless told not to. */
const BUILDS_AND_TESTS = /^(?!.*(?:skip| -x ))(?:mvnw? .*\b(?:package|install)|gradlew? .*\bbuild)(?: |$)/;

/** A call that runs several checks goes by the one that proves most. */
const KINDS: CheckResult['kind'][] = ['test', 'types', 'lint', 'build', 'run'];

/** The checks on a command line. Scripts and installs beside a proper check only prepare for it. */
export function checksIn(
  commands: SimpleCommand[],
): { kind: CheckResult['kind']; checks: SimpleCommand[] } | undefined {
  const purposes = commands.map((command, at) => {
    const purpose = purposeOf(command);
    const isFilter = purpose === 'run' && commands[at - 1]?.joint === '|';
    return isFilter || command.joint === '&' ? 'chore' : purpose;
  });
  const kind = KINDS.find((candidate) => purposes.includes(candidate));
  const counts = purposes.map((purpose) => isCheck(purpose) && (purpose !== 'run' || kind === 'run'));
  return kind && { kind, checks: commands.filter((_, at) => counts[at]) };
}

/** The journal may have clipped the check out of a long command line, and then its own command is read. */
export function scopesOf(commands: SimpleCommand[], { command, kind }: Pick<CheckResult, 'command' | 'kind'>): Scope[] {
  const found = checksIn(commands);
  return (
    found?.kind === kind ? found.checks : commands.length > 0 && kind === 'run' ? commands : splitShell(command)
  ).flatMap((simple): Scope | Scope[] => {
    const [tool = '', option] = simple.words;
    if (BUILDS_AND_TESTS.test(simple.words.join(' ')))
      return (['build', 'test'] as const).map((both) => ({ kind: both, targets: [], tool }));
    const purpose = purposeOf(simple);
    const names = subcommands(simple).flatMap((word) =>
      word.split('::').map((name) => name.replace(/\/?\.\.\.$|\/$/, '')),
    );
    const targets = names
      .map((name) => name.slice(name.lastIndexOf('/') + 1))
      .filter((name) => !TASK_WORD.test(name) && name !== '.');
    if (kind !== 'run') return { kind: isCheck(purpose) ? purpose : kind, targets, tool };
    const inline = /^(?:python|node|ruby)/.test(tool) && (option === undefined || /^-[cep]?$/.test(option));
    return { kind, targets: inline ? [INLINE] : [tool.replace(/[\d.]+$/, ''), ...targets], tool };
  });
}

/** Whether a run of `wide` runs at least one of the checks of `narrow` in full. */
export function covers(wide: Scope[], narrow: Scope[]): boolean {
  return wide.some((a) => narrow.some((b) => a.kind === b.kind && a.targets.every((name) => b.targets.includes(name))));
}

export function overlaps(a: Scope[], b: Scope[]): boolean {
  return covers(a, b) || covers(b, a);
}
