import { setTimeout as sleep } from 'node:timers/promises';
import type { Notice } from '../src/agents/hooks/adapter.ts';
import type { Invocation } from '../src/agents/setup/commands.ts';
import { findHome, type Home } from '../src/base/home.ts';
import { answerIn, DAEMON_ABSENT, failure, newDelivery } from './delivery.ts';
import { keepForLater, logFailure } from './fallback.ts';
import { DaemonChild } from './opencode/daemon-child.ts';
import { Hooks, type Safely, type Send } from './opencode/hooks.ts';
import type { BusEvent, Context, Message, MessageInfo, Part, ToolInput, ToolOutput } from './opencode/host.ts';
import { asContext, type Context2, register } from './opencode/version-2.ts';
import { patience } from './patience.ts';
import { shortened } from './shorten.ts';

/** What `waymark install` writes into the file that loads this one. */
export interface Options {
  daemon: Invocation;
  strict: boolean;
}

export interface PluginHooks {
  'chat.message'?(input: unknown, output: { message: MessageInfo; parts: Part[] }): Promise<unknown>;
  'tool.execute.before'?(input: ToolInput, output: { args: unknown }): Promise<unknown>;
  'tool.execute.after'?(input: ToolInput, output: ToolOutput): Promise<unknown>;
  'experimental.chat.messages.transform'?(input: unknown, output: { messages: Message[] }): Promise<unknown>;
  event?(input: { event: BusEvent }): Promise<unknown>;
  dispose?(): Promise<unknown>;
}

/** Each hook has its own deadline, so this only guards against OpenCode's own API hanging as it closes. */
const LAST_EVENTS_MS = 10_000;

function sender(home: Home, daemon: DaemonChild): Send {
  return async (event, payload) => {
    const delivery = newDelivery('opencode', event);
    try {
      delivery.payload = shortened(payload);
      const response = await patience(home, delivery, daemon.request('hook', delivery));
      const [notice]: Partial<Notice>[] = answerIn(response).replies;
      // A second copy in the spool is how the daemon learns that its answer was not heard.
      const missed = (): void => keepForLater(home, delivery, failure(DAEMON_ABSENT));
      return typeof notice?.note === 'string' ? { ...(notice as Notice), missed } : undefined;
    } catch (error) {
      keepForLater(home, delivery, error);
      return undefined;
    }
  };
}

function start(context: Context, options: Options): { hooks: Hooks; safely: Safely; dispose(): Promise<void> } {
  const home = findHome({ ...process.env, ...options.daemon.env });
  const daemon = new DaemonChild(options.daemon);
  const hooks = new Hooks(context, sender(home, daemon));
  const running = new Set<Promise<unknown>>();

  function safely<Result>(event: string, work: () => Promise<Result>): Promise<Result | undefined> {
    const done = new Promise<Result>((resolve) => resolve(work()))
      .catch((error) => void logFailure(home, { agent: 'opencode', event }, error))
      .finally(() => running.delete(done));
    running.add(done);
    return done;
  }

  async function dispose(): Promise<void> {
    hooks.isClosing = true;
    // `opencode run` does not wait for event handlers, and the last of them records the turn.
    await Promise.race([Promise.all(running), sleep(LAST_EVENTS_MS, undefined, { ref: false })]);
    await safely('dispose', () => hooks.end());
    await daemon.close();
  }

  return { hooks, safely, dispose };
}

/** The plugin for OpenCode 1. */
export function createHooks(context: Context, options: Options): PluginHooks {
  if (process.env.WAYMARK_DISABLE === '1') return {};
  const { hooks, safely, dispose } = start(context, options);

  async function denyIfTold(input: ToolInput, output: { args: unknown }): Promise<void> {
    const reason = await safely('tool.execute.before', () => hooks.beforeTool(input, output.args));
    if (reason) throw new Error(reason);
  }

  return {
    ...(options.strict && { 'tool.execute.before': denyIfTold }),
    'chat.message': (_, output) => safely('chat.message', () => hooks.prompt(output)),
    'tool.execute.after': (input, output) => safely('tool.execute.after', () => hooks.afterTool(input, output)),
    'experimental.chat.messages.transform': (_, output) =>
      safely('request', () => hooks.beforeRequest(output.messages)),
    event: (input) => safely('event', () => hooks.event(input.event)),
    dispose,
  };
}

/** The plugin for OpenCode 2. Gives the function that ends it. */
export async function setup(host: Partial<Context2>, options: Options): Promise<(() => Promise<void>) | undefined> {
  // Late releases of version 1 call this too, with a context that has no sessions.
  if (process.env.WAYMARK_DISABLE === '1' || !host.session?.hook) return undefined;
  const { hooks, safely, dispose } = start(asContext(host as Context2), options);
  const listening = new AbortController();
  await safely('setup', () =>
    register(host as Context2, hooks, { safely, strict: options.strict, signal: listening.signal }),
  );
  return () => {
    listening.abort();
    return dispose();
  };
}

/** Sends a test event the way that the hooks send theirs, and gives the daemon's replies. */
export async function test(payload: object, options: Options): Promise<object[]> {
  if (process.env.WAYMARK_DISABLE === '1') return [];
  const daemon = new DaemonChild(options.daemon);
  const response = daemon.request('hook', { ...newDelivery('opencode', 'chat.message'), payload });
  return answerIn(await response.finally(() => daemon.close())).replies;
}
