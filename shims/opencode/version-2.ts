import { asVersion1, endedCommand } from '../../src/agents/opencode/version-2.ts';
import type { Fields } from '../../src/agents/transcripts/fields.ts';
import type { Hooks, Safely } from './hooks.ts';
import type { Context, Message } from './host.ts';

// The little of OpenCode 2's plugin API that Waymark uses, and how it stands in for version 1's.

interface InSession {
  sessionID: string;
}

interface ToolEvent extends InSession {
  tool: string;
  id: string;
  input: unknown;
  result?: { content?: string | object[]; metadata?: object };
  error?: { message?: string };
}

interface BusEvent {
  type: string;
  data?: Partial<InSession> & { item?: { type: string; payload: Fields } };
}

export interface Context2 {
  location: { directory: string };
  session: {
    hook(name: 'prompt', run: (event: InSession & { messageID: string; prompt: { text: string } }) => unknown): unknown;
    hook(name: 'experimental.idle', run: (event: InSession) => unknown): unknown;
    get(
      session: InSession,
    ): Promise<{ parentID?: string; location?: { directory: string }; tokens?: { input: number } }>;
    /** The messages since the last compaction. */
    context(session: InSession): Promise<Fields[]>;
    /** Adds a message that the model reads and that is not the user's. `resume` wakes an idle session. */
    synthetic(message: InSession & { text: string; description: string; resume: boolean }): Promise<unknown>;
  };
  tool: { hook(name: 'execute.before' | 'execute.after', run: (event: ToolEvent) => unknown): unknown };
  event: { subscribe(options: { signal: AbortSignal }): AsyncIterable<BusEvent> };
}

const EXECUTION_END = /^session\.execution\.(?:succeeded|failed|interrupted)$/;

async function addNote(
  { session }: Context2,
  sessionID: string,
  text: string | undefined,
  resume = false,
): Promise<void> {
  if (text) await session.synthetic({ sessionID, text, description: 'Waymark', resume });
}

export function asContext(host: Context2): Context {
  return {
    directory: host.location.directory,
    client: {
      session: {
        async get({ path }) {
          const { parentID, location, tokens } = await host.session.get({ sessionID: path.id });
          return { data: { parentID, directory: location?.directory, isUnused: tokens?.input === 0 } };
        },
        async messages({ path }) {
          const messages = await host.session.context({ sessionID: path.id });
          return { data: messages.flatMap(asVersion1) as unknown as Message[] };
        },
        async promptAsync({ path, body }) {
          await addNote(host, path.id, body.parts[0]?.text, true);
          return {};
        },
      },
      // A server's plugin cannot reach the terminal.
      tui: { showToast: async () => {} },
    },
  };
}

async function afterTool(host: Context2, hooks: Hooks, event: ToolEvent): Promise<void> {
  const { sessionID, tool, id: callID, input: args, result, error } = event;
  const state = result
    ? { content: result.content, metadata: result.metadata }
    : { status: 'error', error: error?.message };
  const note = await hooks.toolNote({ sessionID, tool, callID, args }, state);
  if (!note || !Array.isArray(result?.content)) return addNote(host, sessionID, note);
  event.result = { ...result, content: [...result.content, { type: 'text', text: note }] };
}

/** The bus also carries the sessions of other folders, which have plugins of their own. */
async function onEvent(
  host: Context2,
  hooks: Hooks,
  { type, data: { sessionID, item } = {} }: BusEvent,
): Promise<void> {
  if (!sessionID || !hooks.knows(sessionID)) return;
  const ended = type === 'session.inbox.enqueued' && item?.type === 'synthetic' && endedCommand(item.payload);
  if (ended) await addNote(host, sessionID, await hooks.toolNote({ sessionID, tool: 'shell', callID: '' }, ended));
  else if (type === 'session.execution.started') hooks.resumed(sessionID);
  else if (EXECUTION_END.test(type)) await hooks.idle(sessionID);
  else if (type === 'session.compaction.ended')
    await hooks.event({ type: 'session.compacted', properties: { sessionID } });
}

/** Registers the hooks, which OpenCode itself takes back. The signal ends the listening to its events. */
export async function register(
  host: Context2,
  hooks: Hooks,
  { safely, strict, signal }: { safely: Safely; strict: boolean; signal: AbortSignal },
): Promise<void> {
  await host.session.hook('prompt', ({ sessionID, messageID: id, prompt }) =>
    safely('prompt', async () =>
      addNote(host, sessionID, await hooks.promptNote({ id, sessionID, role: 'user' }, prompt.text)),
    ),
  );
  await host.tool.hook('execute.after', (event) => safely('execute.after', () => afterTool(host, hooks, event)));
  if (strict)
    await host.tool.hook('execute.before', async ({ sessionID, tool, id: callID, input }) => {
      const reason = await safely('execute.before', () => hooks.beforeTool({ sessionID, tool, callID }, input));
      if (reason) throw new Error(reason);
    });
  // This hook can send a false "done" back before the run ends. Without it, the event of the end does so afterwards.
  await safely('setup', async () =>
    host.session.hook('experimental.idle', ({ sessionID }) => safely('idle', () => hooks.idle(sessionID))),
  );
  void safely('events', async () => {
    try {
      for await (const event of host.event.subscribe({ signal }))
        void safely('event', () => onEvent(host, hooks, event));
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  });
}
