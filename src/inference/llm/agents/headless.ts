import { existsSync, linkSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { parse } from 'jsonc-parser';
import type { z } from 'zod';
import type { Output, RunOptions } from '../run-program.ts';

export interface Job {
  instructions: string;
  prompt: string;
  /** The user's choice. */
  model: string | undefined;
  /** Whether to pick a small model when the user chose none. False once the client has refused it. */
  small: boolean;
  /** A private folder, removed after the call. The client runs in an empty folder inside it. */
  scratch: string;
  run(args: string[], options?: Partial<Pick<RunOptions, 'env' | 'input' | 'stopIf'>>): Promise<Output>;
}

/** With no `text`, the call failed: `error` says why, or else the client's standard error does. */
export interface Reply {
  output: Output;
  text?: string;
  error?: string;
  tokens?: number;
}

/** Puts one question to a client, with no tools, hooks, MCP servers or saved session. */
export type Headless = (job: Job) => Promise<Reply>;

export const SIGNED_OUT =
  /\b401\b|unauthori[sz]ed|authenticat|authorization is required|auth method|\b(?:log|sign)(?:ged|ed)?[ -]?(?:in|out)\b|api.?key/i;
export const RATE_LIMITED =
  /\b(?:429|402)\b|too many requests|quota|(?:rate|usage|hit your[\w ]*).?limit|credit balance/i;

export const modelFlag = (model: string | undefined | false): string[] => (model ? [`--model=${model}`] : []);

/** The lines of JSON that have this form. */
export function rowsOf<Row>(text: string, schema: z.ZodType<Row>): Row[] {
  return text.split('\n').flatMap((line) => (line.startsWith('{') && schema.safeParse(parse(line)).data) || []);
}

/** What a preparing command printed. Without it the call could not be made safely. */
export function printed({ ok, stdout, stderr }: Output): string {
  if (!ok) throw new Error(stderr);
  return stdout;
}

export const textIfAny = (path: string): string => (existsSync(path) ? readFileSync(path, 'utf8') : '');

export function put(path: string, content: string | object): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
  return path;
}

/** Lets a client find its sign-in from a scratch home. The file is neither read nor copied. */
export function lend(file: string, link: string): void {
  if (!existsSync(file)) return;
  mkdirSync(dirname(link), { recursive: true });
  // A symbolic link takes a privilege on Windows.
  (process.platform === 'win32' ? linkSync : symlinkSync)(file, link);
}
