// The little of OpenCode 1's plugin API that Waymark uses.

export interface Part {
  id: string;
  sessionID: string;
  messageID: string;
  type: string;
  text?: string;
  synthetic?: boolean;
  tool?: string;
  callID?: string;
  state?: { status: string; input?: unknown; error?: string };
}

export interface MessageInfo {
  id: string;
  sessionID: string;
  role: string;
  time?: { created: number };
  agent?: string;
  model?: object;
  summary?: unknown;
}

export interface Message {
  info: MessageInfo;
  parts: Part[];
}

export interface ToolInput {
  tool: string;
  sessionID: string;
  callID: string;
  args?: unknown;
}

/** An MCP tool has `content` in place of `output`. */
export interface ToolOutput {
  output?: string;
  content?: { type: string; text?: string }[];
  metadata?: { exit?: unknown };
}

export interface BusEvent {
  type: string;
  properties: { sessionID?: string; info?: { id: string }; part?: Part };
}

type Call<Data, Request = object> = (request: { path: { id: string } } & Request) => Promise<{ data?: Data }>;

export interface Context {
  directory: string;
  client: {
    session: {
      get: Call<{ directory?: string; parentID?: string; isUnused?: boolean }>;
      messages: Call<Message[]>;
      promptAsync: Call<unknown, { body: { parts: { text: string }[] } }>;
    };
    tui: { showToast(request: { body: { message: string; variant: 'warning' } }): Promise<unknown> };
  };
}
