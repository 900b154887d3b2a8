import { cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hash } from '../../src/base/hash.ts';
import { MANIFEST, type Manifest } from '../../src/store/workspace.ts';
import type { Stage } from './stage.ts';

/**
 * Puts the workspaces that `bench:projects --keep` left in a folder into one home, so many times over. Requests are then
 * about the largest.
 */
export function gather(stage: Stage, kept: string, times: number): void {
  const sizeOf = (folder: string): number => statSync(join(folder, 'capsules.jsonl')).size;
  const folders = readdirSync(kept)
    .map((project) => join(kept, project, 'home', 'workspaces'))
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder).map((id) => join(folder, id)))
    .sort((one, other) => sizeOf(one) - sizeOf(other));
  if (folders.length === 0)
    throw new Error(`--homes: expected what bench:projects --keep leaves, but ${kept} has none`);
  for (const folder of folders) {
    const manifest: Manifest = JSON.parse(readFileSync(join(folder, MANIFEST), 'utf8'));
    for (let copy = 0; copy < times; copy++) {
      const id = hash(folder, copy).slice(0, manifest.id.length);
      const target = join(stage.home.workspaces, id);
      cpSync(folder, target, { recursive: true, preserveTimestamps: true });
      const aliases = copy === 0 ? {} : { paths: [], origins: [], rootCommits: [], inodes: [] };
      writeFileSync(join(target, MANIFEST), JSON.stringify({ ...manifest, id, ...aliases }));
    }
    stage.directory = manifest.root;
  }
}
