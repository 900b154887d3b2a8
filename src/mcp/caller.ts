import { isAbsolute, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { McpServer } from '@modelcontextprotocol/server';

/** A client that offers roots and does not list them must not hold up a tool for longer. */
const ROOTS_WAIT_MS = 3000;

const holds = (root: string, folder: string): boolean => {
  const path = relative(root, folder);
  return !isAbsolute(path) && !/^\.\.(?:$|[/\\])/.test(path);
};

/** Editors start a user's server in the home folder and name the project as a root. Agents start it in the project. */
export async function projectOf({ server }: McpServer, startedIn: string): Promise<string> {
  if (!server.getClientCapabilities()?.roots) return startedIn;
  const { roots } = await server.listRoots(undefined, { timeout: ROOTS_WAIT_MS }).catch(() => ({ roots: [] }));
  const folders = roots.flatMap(({ uri }) => (uri.startsWith('file:///') ? fileURLToPath(uri) : []));
  return folders.some((root) => holds(root, startedIn)) ? startedIn : (folders[0] ?? startedIn);
}

/** Codex names the session with each call, and Claude Code as it starts the server. */
export function sessionOf(meta: Record<string, unknown> | undefined): string | undefined {
  const id = meta?.sessionId ?? meta?.sessionID ?? process.env.CLAUDE_CODE_SESSION_ID;
  return typeof id === 'string' && id ? id : undefined;
}
