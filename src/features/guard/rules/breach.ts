import picomatch from 'picomatch';
import type { RecordedCall } from '../../../protocol/tool-call.ts';
import { isProseFile } from '../../../session/change.ts';
import { purposeOf, subcommands } from '../../../tools/programs.ts';
import { readCall } from '../../../tools/read-call.ts';
import { type SimpleCommand, splitShell } from '../../../tools/shell.ts';
import type { Constraint, GitAction } from './constraints.ts';
import { toolName } from './tools.ts';

/** What a call is judged in. */
export interface Situation {
  /** The branch checked out; asked only when a call commits or pushes. */
  branch(): string | undefined;
  /** The session's commands since its last edit. */
  ranSinceEdit(): SimpleCommand[];
}

/** A command of a call, in the state that the commands before it leave. */
interface Step {
  command: SimpleCommand;
  branch(): string | undefined;
  ran(): SimpleCommand[];
}

const INSTALLER = /^(?:npm|pnpm|yarn|bun|pip3?|uv|poetry|pipenv|pdm|conda|cargo|go|gem|bundle|dotnet)$/;
/** Options with two spellings, by the one that rules are compared in. */
const SPELLINGS = new Map([
  ['--force', '-f'],
  ['--recursive', '-r'],
  ['--all', '-a'],
]);

function stepsOf(call: RecordedCall, situation: Situation): Step[] {
  const { commands } = readCall(call);
  let { branch } = situation;
  return commands.map((current, at) => {
    const ran = (): SimpleCommand[] => [...situation.ranSinceEdit(), ...commands.slice(0, at)];
    const step = { command: current, branch: current.words.includes('-C') ? () => undefined : branch, ran };
    const [action, target] = subcommands(current);
    const switches = current.words[0] === 'git' && /^(?:checkout|switch)$/.test(action ?? '');
    if (switches && !current.words.includes('--')) branch = () => target;
    // Outside the project, the branch of its checkout says nothing.
    if (current.words[0] === 'cd' && /^(?:\.\.|~|\/tmp\b|\$)/.test(action ?? '')) branch = () => undefined;
    return step;
  });
}

function does(command: SimpleCommand, action: GitAction): boolean {
  return command.words[0] === 'git' && subcommands(command)[0] === action && !command.words.includes('--dry-run');
}

function targetsOf({ command, branch }: Step, action: GitAction): (string | undefined)[] {
  const refspecs = action === 'push' ? subcommands(command).slice(2) : [];
  const targets = refspecs.map((refspec) => refspec.replace(/^.*:|^\+/, '').replace('refs/heads/', ''));
  if (targets.length === 0) return command.words.includes('--tags') ? [] : [branch()];
  return targets.map((target) => (target === 'HEAD' ? branch() : target));
}

/** A command's words, with `-rf` as `-r` and `-f`. */
function spelledOut(words: string[]): string[] {
  return words.flatMap((word) =>
    /^-[a-zA-Z]+$/.test(word)
      ? [...word.slice(1)].map((letter) => `-${letter.toLowerCase()}`)
      : (SPELLINGS.get(word) ?? word),
  );
}

function hasWords({ words, written }: SimpleCommand, wanted: string[]): boolean {
  const given = spelledOut([...written, ...words]);
  const looks = words[0] === 'git' && wanted[1] === 'stash' && /^(?:list|show|pop|apply)$/.test(words[2] ?? '');
  return (
    !looks && [words[0], written[0]].includes(wanted[0]) && spelledOut(wanted).every((word) => given.includes(word))
  );
}

/** The packages that a command adds to the project, without their versions. */
export function packagesAdded(command: SimpleCommand): string[] {
  const words = subcommands(command);
  const verb = words.findIndex((word) => /^(?:i|install|add|get)$/.test(word));
  if (verb < 0 || !INSTALLER.test(command.words[0] ?? '')) return [];
  return words.slice(verb + 1).map((name) => name.toLowerCase().replace(/(?!^)[@=<>~[].*/, ''));
}

function usesTool(command: SimpleCommand, name: string): boolean {
  const { words, written } = command;
  if (packagesAdded(command).includes(name)) return true;
  const runs = [words[0], written[0]].some((program = '') => toolName(program) === name);
  // Asking a tool something, or installing another one globally with it, is not using it for the project.
  const incidental = words.some((word) => /^(?:-g|--global|-v|--version|--help|view|info)$/.test(word));
  return runs && !incidental;
}

function breachIn(step: Step, constraint: Constraint): string | undefined {
  const { command, ran } = step;
  switch (constraint.kind) {
    case 'tool': {
      const installsTheRightOne = packagesAdded(command).includes(constraint.instead ?? '');
      return usesTool(command, constraint.name) && !installsTheRightOne ? `uses ${constraint.name}` : undefined;
    }
    case 'command':
      return hasWords(command, constraint.words) ? 'is a forbidden command' : undefined;
    case 'branch': {
      const { action, branch } = constraint;
      const hits = does(command, action) && targetsOf(step, action).includes(branch);
      return hits ? `${action === 'push' ? 'pushes' : 'commits'} to ${branch}` : undefined;
    }
    case 'check-first': {
      const { action, check } = constraint;
      if (!does(command, action) || ran().some((earlier) => satisfies(earlier, check))) return undefined;
      return `comes with no ${typeof check === 'string' ? `${check} check` : `\`${check.command}\``} since the last edit`;
    }
    case 'check':
      return purposeOf(command) === constraint.check ? `runs a ${constraint.check} check` : undefined;
    case 'only':
    case 'path':
    case 'code':
      return undefined;
  }
}

function satisfies(command: SimpleCommand, check: Extract<Constraint, { kind: 'check-first' }>['check']): boolean {
  if (typeof check !== 'string') {
    const wanted =
      splitShell(check.command)
        .at(-1)
        ?.words.filter((word) => word !== 'run') ?? [];
    return wanted.every((word) => command.words.includes(word));
  }
  // A task called "check" or "ci" may run any of them.
  return (
    purposeOf(command) === check ||
    subcommands(command).some((task) => /^(?:check|ci|validate|verify|precommit)$/.test(task))
  );
}

/** A plain name fits a file or folder at any depth. A glob that names a folder starts at the project's root. */
export function pathFits(path: string, pattern: string): boolean {
  const name = pattern.replace(/^\/|\/\**$/g, '');
  if (name === '') return false;
  if (`/${path}/`.includes(`/${name}/`)) return true;
  const glob = name.includes('/') ? name : `**/${name}`;
  return picomatch.isMatch(path, [glob, `${glob}/**/*`], { dot: true });
}

/** A function that says how a call goes against a constraint, as in "`npm i` uses npm". */
export function breachesOf(call: RecordedCall, situation: Situation): (constraint: Constraint) => string | undefined {
  const steps = stepsOf(call, situation);
  return (constraint) => {
    if (constraint.kind === 'path') {
      const path = call.editedPaths.find((edited) => pathFits(edited, constraint.pattern));
      return path && `This call changes ${path}`;
    }
    if (constraint.kind === 'only') {
      // A plan, a report or a scratch file outside the project is no change to it.
      const changed = call.editedPaths.filter((path) => !isProseFile(path) && !path.startsWith('/'));
      const path = changed.find((edited) => !constraint.patterns.some((pattern) => pathFits(edited, pattern)));
      return path && `This call changes ${path}`;
    }
    if (constraint.kind === 'code') {
      const { newText = '', oldText = '', path = '' } = call;
      const adds = newText.includes(constraint.text) && !oldText.includes(constraint.text) && !path.endsWith('.md');
      return adds ? `This edit adds \`${constraint.text}\`` : undefined;
    }
    for (const step of steps) {
      const breach = breachIn(step, constraint);
      if (breach) return `\`${step.command.written.slice(0, 6).join(' ').slice(0, 80)}\` ${breach}`;
    }
    return undefined;
  };
}
