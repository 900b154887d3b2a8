import type { RecordedCall } from '../../protocol/tool-call.ts';
import { subcommands } from '../../tools/programs.ts';
import { type SimpleCommand, splitShell } from '../../tools/shell.ts';

const split = new WeakMap<RecordedCall, SimpleCommand[]>();

/** The programs that a shell call ran, without the filters that it piped their output through. */
export function commandsOf(call: RecordedCall): SimpleCommand[] {
  if (call.kind !== 'shell') return [];
  const commands = split.get(call) ?? splitShell(call.command ?? '').filter((_, at, all) => all[at - 1]?.joint !== '|');
  split.set(call, commands);
  return commands;
}

/** Whether the call ran to its end without failing. A refused or interrupted call did not. */
export function succeeded({ failed, isError }: RecordedCall): boolean {
  return !failed && !isError;
}

function gitCommands(call: RecordedCall): SimpleCommand[] {
  return succeeded(call) ? commandsOf(call).filter(({ words }) => words[0] === 'git') : [];
}

export function commits(call: RecordedCall): boolean {
  return gitCommands(call).some((command) => subcommands(command)[0] === 'commit');
}

/** Whether it threw work away wholesale. Restoring one file is ordinary tidying. */
export function reverts(call: RecordedCall): boolean {
  return gitCommands(call).some((command) => {
    const [action, ...targets] = subcommands(command);
    if (action === 'reset') return command.words.includes('--hard');
    if (action === 'checkout' || action === 'restore')
      return targets.includes('.') && !command.words.includes('--staged');
    return action === 'revert';
  });
}

export function readsFile(call: RecordedCall): boolean {
  return (
    call.kind === 'read' || commandsOf(call).some(({ words }) => /^(?:cat|sed|head|tail|nl)$/.test(words[0] ?? ''))
  );
}
