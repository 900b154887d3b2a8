import { oneLine } from '../../base/text.ts';
import { sessionOf } from '../../mcp/caller.ts';
import { ONLY_ADDS, type ToolContext, textResult } from '../../mcp/tool.ts';
import { analysisSchema, resultSchema } from './api.ts';

export function addOutcomeTools({ server, daemon, project }: ToolContext): void {
  server.registerTool(
    'record_outcome',
    {
      description:
        "Record the user's verdict on this session, with your analysis of it. Use it only when the user asks, " +
        'as with /outcome: it counts as their word.',
      inputSchema: analysisSchema.extend({ result: resultSchema.describe("The user's verdict") }),
      annotations: ONLY_ADDS,
    },
    async (outcome, { mcpReq }) => {
      const from = { directory: await project(), callerId: sessionOf(mcpReq._meta) };
      const { result, agentSessionId } = await daemon.request('recordOutcome', { ...from, ...outcome });
      return textResult(`Recorded ${result} for session ${oneLine(agentSessionId)}.`);
    },
  );
}
