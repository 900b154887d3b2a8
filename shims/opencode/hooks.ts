import type { Notice } from '../../src/agents/hooks/adapter.ts';
import { NOTE_MARK } from '../../src/text/note-text.ts';
import type { BusEvent, Context, Message, MessageInfo, Part, ToolInput, ToolOutput } from './host.ts';
import { type Address, Sessions } from './sessions.ts';

/** `missed` takes back a note that could not be given after all. */
export type Told = Notice & { missed(): void };

/** Resolves within its deadline, and never rejects. */
export type Send = (event: string, payload: Address & Record<string, unknown>) => Promise<Told | undefined>;

/** Runs a hook's work and logs its failure, since an exception would fail the user's prompt or tool call. */
export type Safely = <Result>(event: string, work: () => Promise<Result>) => Promise<Result | undefined>;

/** Enough for every failed call that is still in a model's context. */
const FAILED_CALLS_LIMIT = 500;

/** What Waymark does at each of OpenCode's hooks. */
export class Hooks {
  /** Once set, nothing is sent to OpenCode, which would start up again to take it. */
  isClosing = false;
  readonly #client: Context['client'];
  readonly #sessions: Sessions;
  readonly #send: Send;
  /** The note for each failed call, by the id of its part. */
  readonly #failedCalls = new Map<string, Promise<Notice | undefined>>();

  constructor(context: Context, send: Send) {
    this.#client = context.client;
    this.#sessions = new Sessions(context);
    this.#send = send;
  }

  /** Whether a prompt of the session has come through this plugin. */
  knows(sessionID: string): boolean {
    return this.#sessions.prompted().includes(sessionID);
  }

  /** The session works again with no new prompt, as when a background command has ended. */
  resumed(sessionID: string): void {
    this.#sessions.get(sessionID).isBusy = true;
  }

  async promptNote(message: MessageInfo, text: string): Promise<string> {
    const { id: messageID, sessionID } = message;
    const session = this.#sessions.get(sessionID);
    const isFirst = !session.prompt;
    // A false "done" that was sent back arrives as a prompt, and belongs to the turn before.
    const isOurs = text.startsWith(NOTE_MARK);
    if (!session.isBusy && !isOurs) session.prompt = { time: { created: Date.now() }, ...message, text };
    session.isBusy = true;
    if (isOurs) return '';
    const { agentID } = await session.address;
    const notices = await Promise.all([
      isFirst ? this.#tell(sessionID, 'session.start', { reason: session.isNew ? 'new' : 'resume' }) : undefined,
      agentID ? undefined : this.#tell(sessionID, 'chat.message', { messageID, text }),
    ]);
    return notices.flatMap((notice) => notice?.note ?? []).join('\n\n');
  }

  async prompt({ message, parts }: { message: MessageInfo; parts: Part[] }): Promise<void> {
    const { id: messageID, sessionID } = message;
    const typed = parts.filter((part) => part.type === 'text' && !part.synthetic);
    const note = await this.promptNote(message, typed.map((part) => part.text).join('\n'));
    const last = parts.at(-1);
    // Parts are ordered by id, and one without its ids fails the whole prompt.
    if (note && last)
      parts.push({ id: `${last.id}w`, messageID, sessionID, type: 'text', text: note, synthetic: true });
  }

  /** The reason to deny the call, if there is one. */
  async beforeTool({ sessionID, tool, callID }: ToolInput, args: unknown): Promise<string | undefined> {
    const notice = await this.#tell(sessionID, 'tool.execute.before', { tool, callID, args });
    return notice?.deny ? notice.note : undefined;
  }

  async toolNote({ sessionID, tool, callID, args }: ToolInput, result: object): Promise<string | undefined> {
    return (await this.#tell(sessionID, 'tool.execute.after', { tool, callID, args, result }))?.note;
  }

  async afterTool(input: ToolInput, output: ToolOutput): Promise<void> {
    const result = { output: output.output, content: output.content, metadata: { exit: output.metadata?.exit } };
    const note = await this.toolNote(input, result);
    if (!note) return;
    if (output.content) output.content.push({ type: 'text', text: `\n${note}` });
    else output.output = `${output.output ?? ''}\n\n${note}`;
  }

  /** A failed call's result cannot be changed, so its note is added to every request, alike each time for the cache. */
  async beforeRequest(messages: Message[]): Promise<void> {
    for (const part of messages.flatMap(({ parts }) => parts)) {
      const notice = await this.#failedCalls.get(part.id);
      if (notice && part.state && !part.state.error?.endsWith(notice.note)) {
        part.state = { ...part.state, error: `${part.state.error}\n\n${notice.note}` };
      }
    }
  }

  async event({ type, properties: { sessionID, info, part } }: BusEvent): Promise<void> {
    if (type === 'session.created' && info) this.#sessions.get(info.id).isNew = true;
    else if (type === 'message.part.updated' && part?.state?.status === 'error') await this.#failedTool(part);
    else if (type === 'session.compacted' && sessionID) await this.#tell(sessionID, type, { reason: 'compact' });
    else if (type === 'session.idle' && sessionID) await this.idle(sessionID);
  }

  async end(): Promise<void> {
    await Promise.all(this.#sessions.prompted().map((id) => this.#tell(id, 'session.end', {})));
  }

  async #failedTool({ id, sessionID, tool, callID, state }: Part): Promise<void> {
    if (this.#failedCalls.has(id)) return;
    const told = this.#tell(sessionID, 'tool.error', { tool, callID, args: state?.input, result: state });
    this.#failedCalls.set(id, told);
    const [oldest = id] = this.#failedCalls.keys();
    if (this.#failedCalls.size > FAILED_CALLS_LIMIT) this.#failedCalls.delete(oldest);
    await told;
  }

  async idle(id: string): Promise<void> {
    const session = this.#sessions.get(id);
    // After an error or an interrupt, the event comes twice.
    if (!session.isBusy) return;
    session.isBusy = false;
    const notice = await this.#tell(id, 'session.idle', { messages: await this.#sessions.latestMessages(id) });
    if (!notice) return;
    if (session.isBusy || this.isClosing) return notice.missed();
    // A stop cannot be blocked, but a prompt makes an interactive session go on.
    const { agent, model } = session.prompt ?? {};
    const body = { agent, model, parts: [{ type: 'text', text: notice.note }] };
    session.isBusy = true;
    await this.#client.session.promptAsync({ path: { id }, body });
  }

  async #tell(id: string, event: string, details: object): Promise<Told | undefined> {
    const notice = await this.#send(event, { ...(await this.#sessions.get(id).address), ...details });
    if (notice?.line)
      this.#client.tui.showToast({ body: { message: notice.line, variant: 'warning' } }).catch(() => {});
    return notice;
  }
}
