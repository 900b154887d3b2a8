import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { ErrorCodes, type Message, type ResponseMessage } from 'vscode-jsonrpc/node';
import { openChannel } from './channel.ts';
import { encodeFrame, type Frame, FrameReader, type Framing, MAX_MESSAGE_BYTES } from './frames.ts';
import { blankTooDeep, isTooDeep, MAX_CONTAINERS, MAX_DEPTH } from './nesting.ts';

export type Handle = (method: string, params: unknown, cancelled: AbortSignal) => Promise<unknown>;

type Id = string | number | null;
interface RpcRequest {
  id?: Id;
  method: string;
  params?: object;
}

/** Past either of these, a connection's input is not read until some of its requests are answered. */
const MAX_IN_FLIGHT = 128;
const MAX_IN_FLIGHT_BYTES = 2 * MAX_MESSAGE_BYTES;
const MAX_BATCH = 1000;

function failure(id: Id, code: number, message: string): ResponseMessage {
  return { jsonrpc: '2.0', id, error: { code, message } };
}

function isId(id: unknown): id is Id {
  return id === null || typeof id === 'string' || typeof id === 'number';
}

function faultIn({ jsonrpc, id, method, params }: Record<string, unknown>): string | undefined {
  if (jsonrpc !== '2.0') return 'expected an object with "jsonrpc": "2.0"';
  if (typeof method !== 'string') return 'method: expected a string';
  if (id !== undefined && !isId(id)) return 'id: expected a string or a number';
  if (params !== undefined && typeof params !== 'object') return 'params: expected an object';
  return isTooDeep(params) ? `params: nested more than ${MAX_DEPTH} deep` : undefined;
}

/** Answers requests through one vscode-jsonrpc connection, under ids of its own so that callers' ids may clash. */
class Responder {
  private readonly waiting = new Map<number, { callerId?: Id; resolve(response: ResponseMessage): void }>();
  private readonly channel = openChannel((message) => this.settle(message as ResponseMessage));
  private lastId = 0;

  constructor(handle: Handle) {
    this.channel.connection.onRequest((method, params, token) => {
      const cancel = new AbortController();
      token.onCancellationRequested(() => cancel.abort());
      const isAbsent = !params || (Array.isArray(params) && params.length === 0);
      return handle(method, isAbsent ? {} : params, cancel.signal);
    });
    this.channel.connection.listen();
  }

  /** The reply to a frame: a response, a batch of them, or nothing. */
  async reply(frame: Frame): Promise<unknown> {
    if ('fault' in frame) {
      return failure(
        null,
        frame.fault === 'oversized' ? ErrorCodes.InvalidRequest : ErrorCodes.ParseError,
        frame.reason,
      );
    }
    if (blankTooDeep(frame.body) > MAX_CONTAINERS) {
      return failure(
        null,
        ErrorCodes.InvalidRequest,
        `a message may have at most ${MAX_CONTAINERS} arrays and objects`,
      );
    }
    let message: unknown;
    try {
      message = JSON.parse(frame.body.toString().trim());
    } catch {
      return failure(null, ErrorCodes.ParseError, 'the message is not JSON');
    }
    if (!Array.isArray(message)) return this.respond(message);
    if (message.length === 0 || message.length > MAX_BATCH) {
      return failure(null, ErrorCodes.InvalidRequest, `a batch holds 1 to ${MAX_BATCH} requests`);
    }
    const responses = (await Promise.all(message.map((request) => this.respond(request)))).filter(Boolean);
    return responses.length > 0 ? responses : undefined;
  }

  close(): void {
    this.channel.connection.dispose();
  }

  private async respond(message: unknown): Promise<ResponseMessage | undefined> {
    const fields: Record<string, unknown> = Object(message);
    const fault = faultIn(fields);
    if (fault) return failure(isId(fields.id) ? fields.id : null, ErrorCodes.InvalidRequest, fault);
    const { id: callerId, method, params } = message as RpcRequest;
    if (method === '$/cancelRequest') return this.cancel(Object(params).id);
    const id = ++this.lastId;
    const response = await new Promise<ResponseMessage>((resolve) => {
      this.waiting.set(id, { callerId, resolve });
      this.channel.receive({ jsonrpc: '2.0', id, method, params } as Message);
    });
    return callerId === undefined ? undefined : { ...response, id: callerId };
  }

  private cancel(target: unknown): undefined {
    for (const [id, { callerId }] of this.waiting) {
      if (callerId === target)
        this.channel.receive({ jsonrpc: '2.0', method: '$/cancelRequest', params: { id } } as Message);
    }
  }

  private settle(response: ResponseMessage): void {
    this.waiting.get(response.id as number)?.resolve(response);
    this.waiting.delete(response.id as number);
  }
}

/** Serves JSON-RPC 2.0 on a pair of streams. Resolves when the input has ended and every request is answered. */
export async function serve(input: Readable, output: Writable, framing: Framing, handle: Handle): Promise<void> {
  const responder = new Responder(handle);
  const frames = new FrameReader(framing);
  const inFlight = new Set<Promise<void>>();
  let inFlightBytes = 0;

  async function take(frame: Frame): Promise<void> {
    const bytes = 'body' in frame ? frame.body.length : 0;
    const replied = responder.reply(frame).then((reply) => {
      if (reply !== undefined && output.writable) output.write(encodeFrame(reply, framing));
      inFlight.delete(replied);
      inFlightBytes -= bytes;
    });
    inFlight.add(replied);
    inFlightBytes += bytes;
    while (inFlight.size >= MAX_IN_FLIGHT || inFlightBytes >= MAX_IN_FLIGHT_BYTES) await Promise.race(inFlight);
    if (output.writableNeedDrain) await drained(output);
  }

  // A caller that has gone cannot be answered, but what it sent is still carried out.
  output.on('error', () => {});
  try {
    for await (const chunk of input.iterator({ destroyOnReturn: false })) {
      for (const frame of frames.push(chunk)) await take(frame);
    }
    for (const frame of frames.end()) await take(frame);
  } finally {
    await Promise.all(inFlight);
    responder.close();
  }
}

async function drained(output: Writable): Promise<void> {
  const done = new AbortController();
  await Promise.race(['drain', 'close'].map((name) => once(output, name, { signal: done.signal }).catch(() => {})));
  done.abort();
}
