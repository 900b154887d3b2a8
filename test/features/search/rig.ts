import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import { Background } from '../../../src/base/background.ts';
import { hash } from '../../../src/base/hash.ts';
import { searchMethods } from '../../../src/features/search/api.ts';
import { Indexer } from '../../../src/features/search/indexer.ts';
import { runQuery } from '../../../src/features/search/query.ts';
import type { Models } from '../../../src/inference/types.ts';
import type { Capsule } from '../../../src/protocol/capsule.ts';
import { Workspace } from '../../../src/store/workspace.ts';

export function capsule(name: string, text: string, more: Partial<Capsule> = {}): Capsule {
  const lists = { rejected: [], nextSteps: [], questions: [], symbols: [], userSymbols: [], failureSignals: [] };
  return {
    ...lists,
    id: hash(name),
    turnKey: name,
    tsMs: Date.UTC(2026, 2, 9),
    source: 'turn',
    category: 'other',
    intent: '',
    decision: text,
    rationale: '',
    failureMode: 'none',
    extractionMode: 'none',
    userText: 'Have a look.',
    assistantText: text,
    touchedPaths: [],
    ...more,
  };
}

/** A workspace folder with its indexer, as one run of the daemon has them. `reopen` is the next run. */
export function rig(models: Models, folder = mkdtempSync(join(tmpdir(), 'waymark-index-'))) {
  const log = pino({ enabled: false });
  const aliases = { paths: [], origins: [], rootCommits: [], inodes: [] };
  const workspace = new Workspace(folder, { v: 1, id: hash(folder), name: 'shop', root: folder, ...aliases });
  const background = new Background(log);
  const indexer = new Indexer(workspace, { models, log, background });
  onTestFinished(async () => {
    await background.stop();
    rmSync(folder, { recursive: true, force: true });
  });
  return {
    workspace,
    indexer,
    background,
    capsules: workspace.capsules,
    async drain() {
      indexer.wake();
      if ((await background.drain()) > 0) throw new Error(background.problems().join(' '));
    },
    async reopen(next = models) {
      await background.stop();
      return rig(next, folder);
    },
    /** The names of the capsules found. */
    async find(text: string, params: object = {}, indexers = [indexer]) {
      const hits = await runQuery(
        { models, indexers, patient: true },
        searchMethods.query.params.parse({ text, ...params }),
      );
      return hits.map(({ turnKey }) => turnKey);
    },
  };
}
