import { z } from 'zod';
import { ONLY_ADDS, type ToolContext, textResult } from '../../mcp/tool.ts';
import { FACT_LIMIT } from './api.ts';
import { shortId } from './present.ts';

const text = z.string().trim().min(1).max(FACT_LIMIT);
const id = z.string().trim().min(1).max(64).describe('The id beside the fact in a [waymark] note or a search result');

export function addFactTools({ server, daemon, project }: ToolContext): void {
  const asAgent = async (): Promise<{ directory: string; by: 'agent' }> => ({
    directory: await project(),
    by: 'agent',
  });
  server.registerTool(
    'remember',
    {
      description:
        'Save a lasting fact for later sessions and other agents: a decision, a trap that cost time, or how something ' +
        'is done here. Use it when the user asks, or for what the code does not show. Never for a summary of your work.',
      inputSchema: z.object({
        text: text.describe('One fact that stands alone, with exact names'),
        kind: z.enum(['decision', 'trap', 'howto']).optional(),
        reason: text.optional(),
        paths: z
          .array(z.string().min(1).max(1024))
          .max(20)
          .optional()
          .describe("The files it is about, from the project's root"),
      }),
      annotations: ONLY_ADDS,
    },
    async (fact) =>
      textResult(`Saved as fact ${shortId((await daemon.request('addFact', { ...(await asAgent()), ...fact })).id)}.`),
  );

  server.registerTool(
    'correct_fact',
    {
      description:
        'Replace a fact that you found to be wrong or outdated. One that the user confirmed cannot be changed.',
      inputSchema: z.object({ id, text: text.describe('What is true now') }),
      annotations: ONLY_ADDS,
    },
    async (change) =>
      textResult(
        `Replaced by fact ${shortId((await daemon.request('correctFact', { ...(await asAgent()), ...change })).id)}.`,
      ),
  );

  server.registerTool(
    'retract_fact',
    {
      description: 'Retire a fact that no longer holds. One that the user confirmed cannot be retracted.',
      inputSchema: z.object({ id }),
      annotations: ONLY_ADDS,
    },
    async (asked) =>
      textResult(
        `Retracted fact ${shortId((await daemon.request('retractFact', { ...(await asAgent()), ...asked })).id)}.`,
      ),
  );
}
