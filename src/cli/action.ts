import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { UsageError } from '../base/errors.ts';
import { Client } from '../client/client.ts';
import type { Scope } from '../protocol/method.ts';

/** The CLI's way to the daemon. It connects on first use and never holds the process open. */
export const daemon = new Client();

export interface OutputOptions {
  json?: boolean;
}

export interface ScopeOptions extends OutputOptions {
  all?: boolean;
  in?: string;
}

/** Adds a command that takes `--json` and whose help ends with examples, given without the leading "waymark". */
export function command(parent: Command, usage: string, description: string, ...examples: string[]): Command {
  const lines = examples.map((example) => `  waymark ${example}`).join('\n');
  return parent
    .command(usage)
    .description(description)
    .option('--json', 'print one JSON value')
    .addHelpText('after', `\n${examples.length > 1 ? 'Examples' : 'Example'}:\n${lines}`);
}

/** Lets a command act on another workspace than the current folder's or, unless `all` is false, on every one. */
export function withScope(target: Command, { all = true } = {}): Command {
  target.option('--in <workspace>', 'act on the workspace with this id (see `waymark workspaces`)');
  return all ? target.option('--all', 'span all workspaces') : target;
}

export function scopeOf(options: ScopeOptions): Scope & { directory: string } {
  return { directory: process.cwd(), all: options.all, workspaceId: options.in };
}

/** Parses an option such as `--limit`. */
export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('Expected a whole number.');
  return Number(text);
}

/** Makes Ctrl-C an orderly exit, which removes the command's temporary files. */
export function exitOnSignals(): void {
  for (const [signal, code] of Object.entries({ SIGINT: 130, SIGTERM: 143 }))
    process.once(signal, () => process.exit(code));
}

/** The folder that `--workspace` names. */
export function chosenFolder(given: string | undefined): string | undefined {
  if (given === undefined) return undefined;
  if (statSync(given, { throwIfNoEntry: false })?.isDirectory()) return resolve(given);
  throw new UsageError(`--workspace needs a project's folder, and ${given} is not a folder.`);
}
