import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { Settings } from '../../src/protocol/settings.ts';

export interface LlmCall {
  path: string;
  headers: IncomingHttpHeaders;
  /** The request exactly as it left Waymark. */
  body: string;
  tsMs: number;
}

/** An answer, sent as JSON unless it is a string; an HTTP error; or no reply at all. */
export type LlmReply =
  | { answer: unknown; cutShort?: boolean; tokens?: { input: number; output: number } }
  | { status: number; message?: string; headers?: Record<string, string> }
  | 'hang';

export interface LlmServer {
  url: string;
  /** The `llm` settings that point at this server. */
  settings: Partial<Settings['llm']>;
  calls: LlmCall[];
  close(): Promise<void>;
}

function completion(call: LlmCall, { answer, tokens, cutShort }: Extract<LlmReply, { answer: unknown }>): object {
  const { input, output } = tokens ?? { input: 100, output: 20 };
  const content = typeof answer === 'string' ? answer : JSON.stringify(answer);
  if (call.path.endsWith('/chat/completions')) {
    return {
      choices: [{ index: 0, message: { role: 'assistant', content }, finish_reason: cutShort ? 'length' : 'stop' }],
      usage: { prompt_tokens: input, completion_tokens: output },
    };
  }
  const tool: string | undefined = JSON.parse(call.body).tools?.[0]?.name;
  return {
    type: 'message',
    content: [tool ? { type: 'tool_use', id: 'call', name: tool, input: answer } : { type: 'text', text: content }],
    stop_reason: cutShort ? 'max_tokens' : tool ? 'tool_use' : 'end_turn',
    usage: { input_tokens: input, output_tokens: output },
  };
}

function send(response: ServerResponse, status: number, body: object, headers = {}): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

/** A scripted model on loopback that speaks both Anthropic's and OpenAI's format. A list's last reply repeats. */
export async function startLlmServer(
  script: LlmReply[] | ((call: LlmCall) => LlmReply | Promise<LlmReply>),
): Promise<LlmServer> {
  const calls: LlmCall[] = [];
  const server = createServer(async (request, response) => {
    const call = { path: request.url ?? '', headers: request.headers, body: await text(request), tsMs: Date.now() };
    const coming = Array.isArray(script) ? (script[calls.length] ?? script.at(-1)) : script(call);
    calls.push(call);
    const reply = await coming;
    if (reply === undefined || reply === 'hang') return;
    if ('answer' in reply) return send(response, 200, completion(call, reply));
    const error = { type: 'api_error', message: reply.message ?? 'scripted failure' };
    send(response, reply.status, { type: 'error', error }, reply.headers);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return {
    url,
    settings: { provider: 'openai-compatible', model: 'scripted', baseUrl: url },
    calls,
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
