import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, UserError } from '../../base/errors.ts';
import { readText, replaceFile } from '../../base/files.ts';
import type { Home } from '../../base/home.ts';
import type { AgentName } from '../../protocol/hooks.ts';
import type { Place, Runtime, Undo } from './installer.ts';

/** One agent set up in one place, with what it takes to leave no trace. */
export interface Receipt {
  agent: AgentName;
  place: Place;
  runtime: Runtime;
  /** Whether the user lets the agent read the memory unasked. */
  allowsTools?: boolean;
  /** By file. */
  undo: Record<string, Undo>;
  createdFolders: string[];
}

const FORMAT = 1;
const fileOf = (home: Home): string => join(home.root, 'installs.json');

export function readReceipts(home: Home): Receipt[] {
  const path = fileOf(home);
  if (!existsSync(path)) return [];
  try {
    const { format, installs } = JSON.parse(readText(path));
    if (format !== FORMAT || !Array.isArray(installs))
      throw new Error('it has a format that this version does not know');
    return installs;
  } catch (error) {
    const remedy = 'Delete it and run `waymark install` again';
    throw new UserError(`Cannot read ${path}: ${messageOf(error)}. ${remedy}.`, { cause: error });
  }
}

export function writeReceipts(home: Home, installs: Receipt[]): void {
  replaceFile(fileOf(home), `${JSON.stringify({ format: FORMAT, installs }, null, 2)}\n`);
}

export function isFor(receipt: Receipt, agent: AgentName, place: Place): boolean {
  return receipt.agent === agent && (receipt.place.project ?? receipt.place.folder) === (place.project ?? place.folder);
}
