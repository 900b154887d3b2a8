import { deliver } from '../../shims/deliver.ts';
import { newDelivery } from '../../shims/delivery.ts';
import { shortened } from '../../shims/shorten.ts';
import { HOOK_TOOL, hookIn, TOOL_TIMEOUT_SECONDS } from '../agents/hooks/mcp-route.ts';
import { type Fields, fields, parseJson } from '../agents/transcripts/fields.ts';
import type { Home } from '../base/home.ts';
import { packagePath } from '../base/package-path.ts';
import { encodeFrame } from '../client/rpc/frames.ts';

/** An answer after the client's timeout would count as heard, and not be. */
const LONGEST_WAIT_MS = TOOL_TIMEOUT_SECONDS * 1000 - 200;
const DIST = packagePath('dist');

/** The text that the client reads as the hook's output. */
async function runHook(home: Home, params: Fields): Promise<string> {
  const hook = hookIn(params);
  if (!hook || process.env.WAYMARK_DISABLE === '1') return '';
  const delivery = newDelivery(hook.agent, hook.event);
  delivery.deadlineMs = Math.min(delivery.deadlineMs, delivery.tsMs + LONGEST_WAIT_MS);
  delivery.payload = shortened(hook.payload);
  const [reply] = await deliver({ home, dist: DIST }, delivery);
  return reply ? JSON.stringify(reply) : '';
}

/**
 * Takes a message if it calls the hook tool, and answers it on `output`. The MCP library never sees such a call: it
 * would list the tool to the model, check every call twice, and end the session over a large one.
 */
export function hookTool(home: Home, output: NodeJS.WritableStream): (message: Buffer) => boolean {
  return (message) => {
    const { id, method, params } = fields(message.includes(`"${HOOK_TOOL}"`) && parseJson(message.toString()));
    if (method !== 'tools/call' || fields(params).name !== HOOK_TOOL) return false;
    const answer = (text: string): void => {
      const result = { resultType: 'complete', content: [{ type: 'text', text }] };
      output.write(encodeFrame({ jsonrpc: '2.0', id, result }, 'lines'));
    };
    runHook(home, fields(params)).then(answer, () => answer(''));
    return true;
  };
}
