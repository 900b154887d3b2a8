import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { connect, type Table } from '@lancedb/lancedb';
import type { Row } from '../../../src/features/sync/format.ts';
import type { Capsule } from '../../../src/protocol/capsule.ts';
import type { ToolCall } from '../../../src/protocol/tool-call.ts';
import type { Sandbox } from '../../support/sandbox.ts';
import { edit, failing, passing } from '../guard/play.ts';

export const A_FIX = [failing(), edit('src/model.ts', 'total', 'get zebraTotal()'), passing()];

/** Makes every home's project a clone of the first's, and names their users dev0, dev1 and so on. */
export function asTeam<Homes extends Sandbox[]>(...homes: Homes): Homes {
  for (const [index, home] of homes.entries()) {
    if (index > 0) {
      rmSync(home.project, { recursive: true });
      home.git(['clone', '-q', homes[0]?.project ?? '', home.project], home.root);
    }
    home.git(['config', 'user.name', `dev${index}`]);
  }
  return homes;
}

export const note = (home: Sandbox, text: string) => home.request('note', { directory: home.project, text });

/** Plays calls in a session, and returns the notes that they got. */
export async function play(home: Sandbox, session: string, calls: ToolCall[]) {
  const verdicts = [];
  for (const call of calls) verdicts.push(await home.request('recordTool', { ...home.session(session), call }));
  return verdicts.filter((verdict) => verdict.note);
}

/** A home's capsules, but for commits, which each home reads from git. */
export async function memoryOf(home: Sandbox): Promise<Capsule[]> {
  return ((await home.capsules()) as Capsule[]).filter(({ source }) => source !== 'git');
}

/** The table of the one repository in a store. */
export async function tableIn(uri: string, storageOptions: Record<string, string> = {}): Promise<Table> {
  const database = await connect(uri, { storageOptions });
  const names = await database.tableNames();
  return database.openTable(names.find((name) => name !== 'waymark_projects') ?? '');
}

export async function rowsIn(...store: Parameters<typeof tableIn>): Promise<Row[]> {
  return (await (await tableIn(...store)).query().toArray()).map((row) => row.toJSON());
}

export function filesIn(folder: string): string[] {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
}

/** LanceDB leaves a small file's text uncompressed. A test shows that by finding the text before it is erased. */
export function filesHolding(folder: string, text: string): string[] {
  return filesIn(folder).filter((file) => readFileSync(file).includes(text));
}
