import { z } from 'zod';
import { renderList } from '../../mcp/render.ts';
import { limit, READS_ONLY, retried, type ToolContext, textResult, words } from '../../mcp/tool.ts';

export function addBriefTools({ server, daemon, project }: ToolContext): void {
  server.registerTool(
    'trace',
    {
      description: 'List the decisions on a file, folder or topic, oldest first. Use it to learn why code is as it is.',
      inputSchema: z.object({ target: words('A path in the project, or a topic'), limit: limit(10) }),
      annotations: READS_ONLY,
    },
    async (asked, { mcpReq }) => {
      const directory = await project();
      const capsules = await retried(() => daemon.request('trace', { directory, ...asked }, mcpReq.signal));
      return textResult(capsules.length > 0 ? renderList(capsules) : 'No decisions on that are in memory.');
    },
  );

  server.registerTool(
    'brief',
    {
      description:
        "Get the project's standing rules, where the last session ended, failing checks, open next steps and recent " +
        'decisions. Use it to pick up work when no [waymark] brief is in the conversation, or before work in one area.',
      inputSchema: z.object({ path: words('Only what concerns this file or folder').optional() }),
      annotations: READS_ONLY,
    },
    async ({ path }) => {
      const directory = await project();
      const { text } = await retried(() => daemon.request('brief', { directory, path }));
      return textResult(text ?? 'There is nothing to brief you on yet.');
    },
  );

  server.registerTool(
    'handoff',
    {
      description:
        "Get another agent's latest work in this project: the request, the files changed, what was tried, the failing " +
        'check and what is left. Use it when the user asks you to carry on with work that is not in this conversation.',
      inputSchema: z.object({
        session: words('The id of a session; by default the latest with work in it').optional(),
      }),
      annotations: READS_ONLY,
    },
    async ({ session }) => {
      const directory = await project();
      const handoff = await retried(() => daemon.request('handoff', { directory, agentSessionId: session }));
      return textResult(handoff?.text ?? 'There is no session to carry on from.');
    },
  );
}
