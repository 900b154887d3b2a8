import type { Command } from 'commander';
import { oneLine } from '../../base/text.ts';
import { command, daemon, type ScopeOptions, scopeOf, withScope } from '../../cli/action.ts';
import { print, when } from '../../cli/output.ts';
import type { Closure, Pause } from '../../protocol/pause.ts';
import type { Recording } from './api.ts';

export const CLOSURES: Record<Closure, string> = {
  excluded: 'nothing is recorded or said: the `exclude` setting covers this folder',
  paused: 'nothing is recorded or said during a pause',
  unreadable: 'nothing is recorded or said until a file is corrected; `waymark doctor` names it',
};

export function describePause({ folders, fromMs }: Pause): string {
  return `paused ${folders ? `in ${oneLine(folders[0] ?? '')}` : 'everywhere'} (${when(fromMs)})`;
}

export function howToResume({ folders }: Pause): string {
  return folders ? '`waymark resume` there ends it.' : '`waymark resume --all` ends it.';
}

const pauseLines = ({ pauses }: Recording): string[] =>
  pauses.map((pause) => `Waymark is ${describePause(pause)}. ${howToResume(pause)}`);

export function addPauseCommands(program: Command): void {
  withScope(command(program, 'pause', 'stop all recording and notes in this workspace', 'pause', 'pause --all')).action(
    async (options: ScopeOptions) => {
      print(options, await daemon.request('pause', scopeOf(options)), (state) => pauseLines(state).join('\n'));
    },
  );
  withScope(
    command(program, 'resume', 'record again; what happened in the pause stays out', 'resume', 'resume --all'),
  ).action(async (options: ScopeOptions) => {
    print(options, await daemon.request('resume', scopeOf(options)), (state) =>
      [state.closed ? `Still, ${CLOSURES[state.closed]}.` : 'Recording is on.', ...pauseLines(state)].join('\n'),
    );
  });
}
