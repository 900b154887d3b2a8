import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { writeJson, writeText } from './files.ts';

interface ChatRequest {
  messages: { role: string; content: string }[];
  response_format: { json_schema: { schema: object } };
}

/** A request to the LLM. Its files are named by a hash of its words, so an answer serves no other request. */
export interface Request {
  name: string;
  instructions: string;
  schema: object;
  prompt: string;
}

/** No model counts the tokens here. */
const BYTES_PER_TOKEN = 3.5;

const tokensIn = (...texts: string[]): number => Math.ceil(Buffer.byteLength(texts.join('')) / BYTES_PER_TOKEN);

export const answerPath = (folder: string, name: string): string => join(folder, `${name}.answer.json`);

/** The request at which distilling last stopped, unless it has been answered since. */
export function waitingIn(folder: string): Request | undefined {
  const marker = join(folder, 'waiting');
  const name = existsSync(marker) ? readFileSync(marker, 'utf8') : undefined;
  if (!name || existsSync(answerPath(folder, name))) return undefined;
  return JSON.parse(readFileSync(join(folder, `${name}.request.json`), 'utf8')) as Request;
}

/** Serves the answer that `folder` holds for each request. Any other it writes there and refuses, at no charge. */
export async function withAnswerServer<T>(folder: string, use: (baseUrl: string) => Promise<T>): Promise<T> {
  rmSync(join(folder, 'waiting'), { force: true });
  const server = createServer(async (request, response) => {
    const reply = (status: number, body: object): void =>
      void response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    const { messages, response_format } = JSON.parse(await text(request)) as ChatRequest;
    const [instructions = '', prompt = ''] = messages.map(({ content }) => content);
    const { schema } = response_format.json_schema;
    const name = createHash('sha256').update(`${instructions}\n${prompt}`).digest('hex').slice(0, 16);
    if (!existsSync(answerPath(folder, name))) {
      writeJson(join(folder, `${name}.request.json`), { name, instructions, schema, prompt } satisfies Request);
      writeText(join(folder, 'waiting'), name);
      return reply(404, { error: { message: 'There is no answer yet' } });
    }
    const content = readFileSync(answerPath(folder, name), 'utf8');
    const usage = {
      prompt_tokens: tokensIn(instructions, JSON.stringify(schema), prompt),
      completion_tokens: tokensIn(content),
    };
    reply(200, { choices: [{ message: { role: 'assistant', content }, finish_reason: 'stop' }], usage });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    return await use(`http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`);
  } finally {
    server.close().closeAllConnections();
  }
}
