import { startMcp } from './hooks.ts';
import { nodeStart, type Row, race } from './measure.ts';
import type { Stage } from './stage.ts';

const ROUNDS = 10;
const QUESTION = 'why did the release build fail';

const COMMANDS = [
  ['--version'],
  ['query', QUESTION],
  ['trace', 'README.md'],
  ...['brief', 'facts', 'list', 'notes', 'fixes', 'sessions', 'insights', 'cost', 'workflows'].map((name) => [name]),
];

/** All that only reads: the commands, the MCP tools, and the methods that only the dashboard calls. */
export async function* asking(stage: Stage): AsyncGenerator<Row> {
  const mcp = await startMcp(stage);
  const { directory, client } = stage;
  const actions: Record<string, () => unknown> = {
    ...Object.fromEntries(COMMANDS.map((args) => [`\`waymark ${args[0]}\``, () => stage.cli(args)])),
    'MCP `search`': () => mcp.call('search', { query: QUESTION }),
    'MCP `trace`': () => mcp.call('trace', { target: 'README.md' }),
    'MCP `brief`': () => mcp.call('brief', {}),
    'Method `memorySummary`': () => client.request('memorySummary', { directory }),
    'Method `recall`': () => client.request('recall', { directory, text: QUESTION }),
  };
  try {
    for (const [what, ours] of Object.entries(actions))
      yield { what, ...(await race(ROUNDS, { ours, baseline: nodeStart })), unit: 'ms' };
  } finally {
    mcp.close();
  }
}
