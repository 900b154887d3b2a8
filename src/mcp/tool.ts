import type { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';
import type { Client } from '../client/client.ts';
import { ConnectionLost } from '../client/connection.ts';

/** What a file of tools is given. */
export interface ToolContext {
  server: McpServer;
  daemon: Pick<Client, 'request'>;
  /** The folder of the project that the client is in. */
  project(): Promise<string>;
}

export const READS_ONLY = { readOnlyHint: true, openWorldHint: false };
export const ONLY_ADDS = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };

/** A tool's answer. An error that a tool throws becomes an error result with its message. */
export function textResult(text: string): { content: [{ type: 'text'; text: string }] } {
  return { content: [{ type: 'text', text }] };
}

/** Asks a new daemon if the one that was asked stopped before it answered. Only for requests that change nothing. */
export function retried<T>(ask: () => Promise<T>): Promise<T> {
  return ask().catch((error: unknown) => {
    if (error instanceof ConnectionLost) return ask();
    throw error;
  });
}

/** Past this, a list costs an agent more context than asking again in other words. */
const MOST_RESULTS = 20;

export const words = (meaning: string): z.ZodString => z.string().trim().min(1).max(4096).describe(meaning);
export const limit = (usual: number): z.ZodDefault<z.ZodNumber> =>
  z.number().int().min(1).max(MOST_RESULTS).default(usual);
