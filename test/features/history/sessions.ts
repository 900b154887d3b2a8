import { type Digest, digestSession } from '../../../src/features/history/digest.ts';
import type { EventBody, JournalEvent } from '../../../src/protocol/journal.ts';
import type { ToolCall } from '../../../src/protocol/tool-call.ts';
import type { Usage } from '../../../src/protocol/usage.ts';
import type { Cause } from '../../../src/protocol/verdict.ts';
import { SessionModel } from '../../../src/session/model.ts';
import { digestCall } from '../../../src/tools/digest-call.ts';

/** An event without its place and time, or a call as a client reports it. */
export type Move = (EventBody | ToolCall) & { agentId?: string };

const START_MS = Date.UTC(2026, 2, 9, 12);
const PLACE = { directory: '/project', root: '/project' };

export const run = (command: string, output = ''): ToolCall => ({
  name: 'Bash',
  kind: 'shell',
  command,
  output,
  exitCode: 0,
});
export const fail = (command: string, output = 'Error: no'): ToolCall => ({ ...run(command, output), exitCode: 1 });
export const edit = (path: string, newText = 'b'): ToolCall => ({
  name: 'Edit',
  kind: 'edit',
  path,
  oldText: 'a',
  newText,
  output: '',
});
export const read = (path: string, chars = 300): ToolCall => ({
  name: 'Read',
  kind: 'read',
  path,
  output: path.padEnd(chars, '.'),
});
export const delegate = (): ToolCall => ({
  name: 'Task',
  kind: 'delegate',
  command: 'Find it',
  output: 'It is in cart.ts.',
});
export const red = (): ToolCall => fail('npm test', 'TypeError: cart.total is not a function\n1 failed');
export const green = (): ToolCall => run('npm test', '4 passed');

export const ask = (text: string, pushback?: boolean): Move => ({ type: 'prompt', text, pushback });
export const request = (id: string, usage: Usage): Move => ({ type: 'request', id, usage });

export function note(cause: Cause): Move {
  return {
    type: 'note',
    id: cause,
    delivered: true,
    note: { text: '', causes: [cause], keys: [], evidence: [], capsuleIds: [] },
  };
}

export function turn(turnKey: string, more: Partial<Extract<EventBody, { type: 'turn' }>> = {}): Move {
  const quiet = { touchedPaths: [], toolOutcomes: [], toolCallCount: 0, failureSignals: [] };
  return { type: 'turn', turnKey, userText: '', assistantText: 'Done.', failureMode: 'none', ...quiet, ...more };
}

/** A journal with one event a second, its calls read as the daemon reads them. */
export function journal(...moves: Move[]): JournalEvent[] {
  return moves.map(({ agentId, ...move }, at) => ({
    ...('type' in move ? move : { type: 'tool', call: digestCall(move, PLACE) }),
    seq: at + 1,
    tsMs: START_MS + at * 1000,
    agentId,
  }));
}

export function digest(...moves: Move[]): Digest {
  return digestSession({ agentKind: 'claude', agentSessionId: 'one' }, modelOf(journal(...moves))) as Digest;
}

/** Reads of distinct files, about 2,000 tokens each. */
export function exploration(calls: number, from = 0): ToolCall[] {
  return Array.from({ length: calls }, (_, at) => read(`src/part${from + at}.ts`, 6000));
}

/** A release, with reads and other noise between its steps. */
export function release(version: string, last = run('npm publish')): ToolCall[] {
  return [
    read('package.json'),
    green(),
    run('git status && ls dist'),
    edit('CHANGELOG.md', version),
    run(`node scripts/look-${version}.js`),
    run(`npm version ${version} --no-git-tag-version`),
    fail('grep -r TODO src', ''),
    run('npm run build 2>&1 | tail -5'),
    run(`git commit -am "Release ${version}" && git tag v${version}`),
    last,
  ];
}

export const RELEASE_STEPS = [
  'npm test',
  'edit CHANGELOG.md',
  'npm version <version> --no-git-tag-version',
  'npm run build',
  'git commit -am "Release <version>"',
  'git tag v<version>',
  'npm publish',
];

export function modelOf(events: JournalEvent[]) {
  const model = new SessionModel(true);
  for (const event of events) model.observe(event);
  return model;
}
