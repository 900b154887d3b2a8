import { z } from 'zod';
import { renderList, renderWhole } from '../../mcp/render.ts';
import { limit, ONLY_ADDS, READS_ONLY, retried, type ToolContext, textResult, words } from '../../mcp/tool.ts';
import { capsuleMethods } from '../capsules/api.ts';

export function addSearchTools({ server, daemon, project }: ToolContext): void {
  server.registerTool(
    'search',
    {
      description:
        "Search this project's memory of past sessions with every coding agent: what was decided and why, what was " +
        'tried, and how errors were fixed. Use it before reopening a design choice, when an error may have been ' +
        'seen before, or when the user refers to earlier work. Gives the best matches, each with an id.',
      inputSchema: z.object({
        query: words('A question, keywords, an identifier or an error message'),
        limit: limit(5),
        symbol: words('Only work that named or changed this file, folder or identifier').optional(),
        all: z.boolean().optional().describe("Search the user's other projects too"),
      }),
      annotations: READS_ONLY,
    },
    async ({ query, ...narrowing }, { mcpReq }) => {
      const directory = await project();
      const hits = await retried(() =>
        daemon.request('query', { directory, text: query, ...narrowing }, mcpReq.signal),
      );
      return textResult(hits.length > 0 ? renderList(hits, narrowing.all) : 'Nothing in memory matches.');
    },
  );

  server.registerTool(
    'get_capsule',
    {
      description: 'Read one memory in full: the prompt, the reply, rejected options, checks and next steps.',
      inputSchema: z.object({ id: words('An id that search or trace gave') }),
      annotations: READS_ONLY,
    },
    async ({ id }) => textResult(renderWhole(await retried(() => daemon.request('show', { id })))),
  );

  server.registerTool(
    'add_note',
    {
      description:
        'Save a fact for later sessions and other agents, when the user asks you to remember it or you found ' +
        'something that the code does not show. Turns are recorded by themselves, so do not save summaries of them.',
      inputSchema: z.object({
        text: capsuleMethods.note.params.shape.text.describe('One fact or decision that stands alone, with its reason'),
      }),
      annotations: ONLY_ADDS,
    },
    async ({ text }) =>
      textResult(
        `Saved as ${(await daemon.request('note', { directory: await project(), text, agentKind: 'agent' })).id}.`,
      ),
  );
}
