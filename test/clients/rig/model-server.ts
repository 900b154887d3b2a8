import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { text } from 'node:stream/consumers';
import { type Reply, WIRE_FORMATS } from './wire-formats.ts';

/** What a client asked of the model, whatever its wire format. */
export interface ModelRequest {
  /** The system prompt and the tools, as JSON. */
  preamble: string;
  /** Each message, as JSON. */
  messages: string[];
  /** All of it. */
  text: string;
}

export type Answer = Pick<Reply, 'text' | 'calls'> | 'error' | { status: number; message: string };
export type Respond = (request: ModelRequest) => Answer | Promise<Answer>;

/** A scripted model on a Unix socket. Requests without tools, such as for a title, reach only `respondBare`. */
export async function startModelServer(
  socket: string,
  respond: Respond,
  respondBare: Respond = () => ({ text: 'Side reply', calls: [] }),
): Promise<Server> {
  let n = 0;
  const server = createServer(async (request, response) => {
    const raw = await text(request);
    const json = (status: number, body: object) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    const url = request.url ?? '';
    if (/count_?tokens/i.test(url)) return json(200, { input_tokens: 100, totalTokens: 100 });
    const format = request.method === 'POST' && WIRE_FORMATS.find(({ route }) => route.test(url));
    if (!format) return json(404, { error: { message: 'not found' } });

    const body = JSON.parse(raw);
    const all: object[] = body.messages ?? body.input ?? body.contents;
    const system = body.system ?? body.instructions ?? body.systemInstruction ?? all.shift();
    const preamble = JSON.stringify([system, body.tools]);
    const messages = all.map((message) => JSON.stringify(message));
    // Codex's default model is given its tools as the first item of the input.
    const hasTools = body.tools?.length || system?.tools?.length;
    const reply = await (hasTools ? respond : respondBare)({ preamble, messages, text: raw });
    if (reply === 'error') return json(400, { error: { type: 'invalid_request_error', message: 'scripted failure' } });
    if ('status' in reply) return json(reply.status, { error: { code: reply.status, message: reply.message } });

    const { whole, stream } = format.encode({ ...reply, n: ++n, model: body.model });
    if (!body.stream && !url.includes('stream')) return json(200, whole);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const { event, data } of stream) {
      const line = `data: ${typeof data === 'string' ? data : JSON.stringify(data)}\n\n`;
      response.write(event ? `event: ${event}\n${line}` : line);
    }
    return response.end();
  });
  await once(server.listen(socket), 'listening');
  return server;
}
