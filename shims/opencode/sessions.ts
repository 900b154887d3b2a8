import { setTimeout as sleep } from 'node:timers/promises';
import type { Context, Message, MessageInfo, Part } from './host.ts';

/** More sessions and sub-agents than one OpenCode has in use at a time. */
const SESSIONS_LIMIT = 200;
/** The lookup is answered inside the same process, so this only guards against a hang. */
const LOOKUP_MS = 1000;
/** The daemon has had the tool calls one by one, and these are the other parts that it reads. */
const TURN_PARTS = new Set(['text', 'patch', 'compaction']);

/** How the daemon is told which session a hook is about. */
export interface Address {
  cwd: string;
  /** For a sub-agent, the session that the user is in. */
  sessionID: string;
  agentID?: string;
}

export interface Session {
  address: Promise<Address>;
  /** False for one that is being resumed. */
  isNew: boolean;
  /** The first of the user's messages since the session was last idle. */
  prompt?: MessageInfo & { text: string };
  isBusy: boolean;
}

export class Sessions {
  readonly #context: Context;
  readonly #known = new Map<string, Session>();

  constructor(context: Context) {
    this.#context = context;
  }

  get(id: string): Session {
    const session = this.#known.get(id) ?? { address: this.#lookUp(id), isNew: false, isBusy: false };
    this.#known.delete(id);
    this.#known.set(id, session);
    for (const oldest of this.#known.keys()) {
      if (this.#known.size <= SESSIONS_LIMIT) break;
      this.#known.delete(oldest);
    }
    return session;
  }

  /** The sessions in which the user has written. */
  prompted(): string[] {
    return [...this.#known].filter(([, session]) => session.prompt).map(([id]) => id);
  }

  /** The messages from the session's prompt on, without the bulk that the daemon does not need. */
  async latestMessages(id: string): Promise<Message[]> {
    const { prompt } = this.get(id);
    if (!prompt) return [];
    const { data: messages = [] } = await this.#context.client.session.messages({ path: { id } });
    const start = messages.findIndex(({ info }) => info.id === prompt.id);
    const isCompacted = messages[0]?.parts.some(({ type }) => type === 'compaction');
    // Version 2 leaves out what came before a compaction, and that may include the prompt.
    const opening = { info: prompt, parts: [{ type: 'text', text: prompt.text } as Part] };
    const latest = start >= 0 ? messages.slice(start) : isCompacted ? [opening, ...messages] : [];
    return latest.map(({ info, parts }) => ({
      info: { ...info, summary: info.summary === true },
      parts: parts.filter(({ type }) => TURN_PARTS.has(type)),
    }));
  }

  async #lookUp(id: string): Promise<Address> {
    const { client, directory } = this.#context;
    const tooLate = sleep(LOOKUP_MS, undefined, { ref: false });
    const found = await Promise.race([client.session.get({ path: { id } }), tooLate]).catch(() => undefined);
    const { parentID, directory: cwd = directory, isUnused } = found?.data ?? {};
    if (isUnused) this.get(id).isNew = true;
    return parentID ? { ...(await this.get(parentID).address), agentID: id } : { cwd, sessionID: id };
  }
}
