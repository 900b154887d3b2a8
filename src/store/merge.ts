import { readdirSync } from 'node:fs';
import { chunk, union } from 'es-toolkit';
import { LogFile } from './log-file.ts';
import type { Workspace } from './workspace.ts';

/** Capsules copied with one fsync. */
const BATCH = 500;

/** Copies all of `from` into `into`. Repeating it after a crash does no harm. Nothing else may be using either. */
export function mergeInto(into: Workspace, from: Workspace): void {
  for (const session of from.journal.sessions()) {
    const held = [...into.journal.read(session)];
    const seen = new Set(held.map(({ seq: _, ...event }) => JSON.stringify(event)));
    const added = [...from.journal.read(session)].filter(({ seq: _, ...event }) => !seen.has(JSON.stringify(event)));
    const lastSeq = held.at(-1)?.seq ?? 0;
    into.journal.append(
      session,
      added.map((event) => ({ ...event, seq: lastSeq + event.seq })),
    );
  }

  for (const ids of chunk([...from.capsules.entries.keys()], BATCH))
    into.capsules.put(...ids.flatMap((id) => from.capsules.get(id) ?? []));
  if (from.capsules.forgotten.size > 0) into.capsules.erase([...from.capsules.forgotten]);

  // Every other log is keyed by id, so appending one to another merges them.
  for (const name of readdirSync(from.folder).filter((name) => name.endsWith('.jsonl') && name !== 'capsules.jsonl')) {
    new LogFile(into.path(name)).append([...new LogFile(from.path(name)).scan()].map(({ record }) => record));
  }

  const both = (kind: 'paths' | 'origins' | 'rootCommits' | 'inodes'): string[] =>
    union(into.manifest[kind], from.manifest[kind]);
  into.saveManifest({
    ...into.manifest,
    paths: both('paths'),
    origins: both('origins'),
    rootCommits: both('rootCommits'),
    inodes: both('inodes'),
  });
}
