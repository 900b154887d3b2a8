import { join } from 'node:path';
import { startMcp } from './hooks.ts';
import { nodeStart, type Row, race, timed } from './measure.ts';
import type { Stage } from './stage.ts';

const ROUNDS = 5;
const SLOW_MS = 3000;
const QUESTION = 'why did the release build fail';

const OF_ONE = [['--version'], ['config'], ['workspaces'], ['brief'], ['handoff'], ['trace', 'README.md'], ['export']];
/** These are timed with `--all` too. */
const OF_ANY = [
  ['query', QUESTION],
  ...['facts', 'rules', 'list', 'notes', 'fixes', 'sessions', 'insights', 'cost', 'workflows'].map((name) => [name]),
];

/** The commands, the MCP tools, and the methods behind the dashboard's views that no command calls. */
export async function* asking(stage: Stage): AsyncGenerator<Row> {
  const mcp = await startMcp(stage);
  const { directory, client } = stage;
  const [capsule] = await client.request('list', { directory, source: 'turn', limit: 1 });
  const { id = '', workspaceId = '', agentKind = '', agentSessionId = '' } = capsule ?? {};
  const note = await client.request('note', { directory, text: 'The nightly build has a mirror of its own.' });
  const several = (await client.request('workspaces', {})).length > 1;
  const commands = [
    ...OF_ONE,
    ...OF_ANY,
    ['show', id],
    ['forget', note.id, '--dry-run'],
    ['report', '--out', join(stage.root, 'report.html')],
    ...(several ? OF_ANY.map((args) => [...args, '--all']) : []),
  ];
  const nameOf = (args: string[]): string => `\`${args[0]}${args.includes('--all') ? ' --all' : ''}\``;
  let notes = 0;
  const actions: Record<string, () => unknown> = {
    ...Object.fromEntries(commands.map((args) => [nameOf(args), () => stage.cli(args)])),
    'MCP `search`': () => mcp.call('search', { query: QUESTION }),
    'MCP `get_capsule`': () => mcp.call('get_capsule', { id }),
    'MCP `trace`': () => mcp.call('trace', { target: 'README.md' }),
    'MCP `brief`': () => mcp.call('brief', {}),
    'MCP `handoff`': () => mcp.call('handoff', {}),
    'Method `revision`': () => client.request('revision', { directory }),
    'Method `memorySummary`': () => client.request('memorySummary', { directory }),
    'Method `recall`': () => client.request('recall', { directory, text: QUESTION }),
    'Method `sessionStory`': () => client.request('sessionStory', { directory, agentSessionId }),
    'Method `timeline`': () => client.request('timeline', { workspaceId, agentKind, agentSessionId }),
    'MCP `remember`': () =>
      mcp.call('remember', { text: `Job ${++notes} of the nightly build runs on its own runner.` }),
    '`note`': () => stage.cli(['note', `Mirror ${++notes} is only for the nightly build.`]),
  };
  try {
    for (const [what, ours] of Object.entries(actions)) {
      const first = await timed(ours);
      yield { what, first, ...(await race(first > SLOW_MS ? 1 : ROUNDS, { ours, baseline: nodeStart })), unit: 'ms' };
    }
  } finally {
    mcp.close();
  }
}
