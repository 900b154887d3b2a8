import type { RecordedCall } from '../../protocol/tool-call.ts';
import { purposeOf } from '../../tools/programs.ts';
import { mainCommands } from '../../tools/read-call.ts';
import type { SimpleCommand } from '../../tools/shell.ts';
import type { Activity } from './api.ts';

/** A command line that does several things counts as the first of these. */
const PRECEDENCE: Activity[] = ['testing', 'git', 'implementation', 'other', 'exploration'];
const SETS_THE_SCENE = /^(?:cd|pushd|popd|echo|printf|export|source|set|true|sleep|for|\.|)$/;
const LOOKS_UP = /fetch|search/i;

function activityOfCommand(command: SimpleCommand): Activity | undefined {
  const [program = ''] = command.words;
  if (SETS_THE_SCENE.test(program)) return undefined;
  if (program === 'git' || program === 'gh') return 'git';
  const purpose = purposeOf(command);
  if (purpose === 'inspect') return 'exploration';
  if (purpose === 'chore') return 'implementation';
  return purpose === 'run' || purpose === 'wait' ? 'other' : 'testing';
}

export function activityOf(call: RecordedCall): Activity {
  switch (call.kind) {
    case 'read':
    case 'search':
      return 'exploration';
    case 'edit':
      return 'implementation';
    case 'delegate':
      return 'delegation';
    case 'other':
      return LOOKS_UP.test(call.name) ? 'exploration' : 'other';
    case 'shell': {
      const done = mainCommands(call).map(activityOfCommand);
      if (call.editedPaths.length > 0) done.push('implementation');
      return PRECEDENCE.find((activity) => done.includes(activity)) ?? 'other';
    }
  }
}
