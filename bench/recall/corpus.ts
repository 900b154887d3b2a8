import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { pino } from 'pino';
import { hash } from '../../src/base/hash.ts';
import type { Home } from '../../src/base/home.ts';
import { turnCapsule } from '../../src/features/capsules/turn-capsule.ts';
import { Indexer } from '../../src/features/search/indexer.ts';
import type { Models } from '../../src/inference/types.ts';
import type { Capsule } from '../../src/protocol/capsule.ts';
import { keywordsOf } from '../../src/store/index/keyword-index.ts';
import { passagesOf } from '../../src/store/index/passages.ts';
import type { Embedded } from '../../src/store/index/sketches.ts';
import type { Workspace } from '../../src/store/workspace.ts';
import { Workspaces } from '../../src/store/workspaces.ts';
import type { Exchange } from './real-turns.ts';
import { cachedVectors, defaultModels } from './vector-cache.ts';

export interface CorpusOptions {
  /** The text, such as `realExchanges` gives. */
  exchanges: Exchange[];
  /** No daemon may be running on it. */
  home: Home;
  /** Where the projects' folders are made. */
  projects: string;
  capsules: number;
  workspaces?: number;
  /** How many capsules have their own text and vectors. The rest are perturbed copies of these. */
  real?: number;
}

export interface Corpus {
  /** A project folder for each workspace. Capsules are dealt to them in turn. */
  directories: string[];
  /** Asked in `directories[0]` in a new session, it gets a `rediscovery` note at any size. */
  recalledPrompt: string;
}

interface Original {
  capsule: Capsule;
  terms: string[];
  passages: Embedded['passages'];
}

const DECISION: Exchange = {
  userText: 'Which database should the invoice ledger use?',
  assistantText: 'We will use SQLite rather than Postgres for the invoice ledger, because it must work offline.',
};
const START_MS = Date.UTC(2025, 0, 1);
const TURNS_PER_SESSION = 10;
const BATCH = 2500;
/** Leaves a copy's passages at a cosine of about 0.9 to their originals, as a paraphrase would be. */
const NOISE = 0.085;
const NEUTRAL = { label: 'neutral', valence: 0, intensity: 0, confidence: 1 } as const;

function capsuleOf(exchange: Exchange): Capsule {
  const event = { type: 'turn' as const, seq: 1, tsMs: START_MS, turnKey: 'turn', failureMode: 'none' as const };
  const turn = { ...event, ...exchange, failureSignals: [], touchedPaths: [], toolOutcomes: [], toolCallCount: 0 };
  const capsule = turnCapsule({ session: { agentKind: 'claude', agentSessionId: 'corpus' }, turn }, {});
  return { ...capsule, userEmotion: NEUTRAL, assistantEmotion: NEUTRAL, pushback: false };
}

async function originals(models: Models, exchanges: Exchange[], count: number): Promise<Original[]> {
  const capsules = [DECISION, ...exchanges].slice(0, count).map(capsuleOf);
  const texts = capsules.map((capsule) => passagesOf(capsule).map(({ text }) => text));
  const vectors = await cachedVectors(models, texts.flat());
  return capsules.map((capsule, index) => ({
    capsule,
    terms: keywordsOf(capsule),
    passages: (texts[index] ?? []).map((text) => ({ vector: vectors.get(text) as Float32Array, length: text.length })),
  }));
}

/** Moves all of a capsule's passages the same way, by an amount that `seed` decides. */
function perturbed(passages: Embedded['passages'], seed: number): Embedded['passages'] {
  let state = Number.parseInt(hash(seed).slice(0, 8), 16);
  const noise = passages[0]?.vector.map(() => {
    state = Math.imul(state, 1664525) + 1013904223;
    return ((state >>> 0) / 2 ** 32 - 0.5) * NOISE;
  });
  return passages.map(({ vector, length }) => {
    const moved = vector.map((value, index) => value + (noise?.[index] ?? 0));
    const norm = Math.sqrt(moved.reduce((sum, value) => sum + value * value, 0));
    return { vector: moved.map((value) => value / norm), length };
  });
}

/** An indexer that does nothing by itself. */
export function idleIndexer(workspace: Workspace, models: Models): Indexer {
  const background = { run() {}, stopping: new AbortController().signal };
  return new Indexer(workspace, { models, background, log: pino({ enabled: false }) });
}

async function fill(indexer: Indexer, numbers: number[], real: Original[]): Promise<void> {
  const { capsules } = indexer.workspace;
  for (let start = 0; start < numbers.length; start += BATCH) {
    const batch = numbers.slice(start, start + BATCH).map((number) => {
      const { capsule, terms, passages } = real[number % real.length] as Original;
      const agentSessionId = `corpus-${indexer.workspace.id}-${Math.floor(number / TURNS_PER_SESSION)}`;
      return {
        capsule: { ...capsule, id: hash('corpus', number), tsMs: START_MS + number * 60_000, agentSessionId },
        terms,
        passages: number < real.length ? passages : perturbed(passages, number),
      };
    });
    capsules.put(...batch.map(({ capsule }) => capsule));
    const rows = batch.map(({ capsule: { id }, ...row }) => ({
      ...row,
      id,
      textHash: capsules.entries.get(id)?.textHash ?? '',
    }));
    await Promise.all([indexer.keywordIndex.add(rows), indexer.vectorIndex.add(rows)]);
  }
  for (const follower of [indexer.keywords, indexer.vectors]) {
    if ((await follower.step()) !== 'level') throw new Error('The index was left unfinished.');
    await follower.tidy();
  }
  capsules.saveCatalog();
}

/** Fills a data home with capsules and a finished index, far sooner than an import would. */
export async function fillCorpus(options: CorpusOptions): Promise<Corpus> {
  const { exchanges, home, projects, capsules, workspaces = 1, real = 10_000 } = options;
  const models = defaultModels();
  const store = new Workspaces(home.workspaces);
  const directories = Array.from({ length: workspaces }, (_, index) => join(projects, `project-${index + 1}`));
  try {
    const pool = await originals(models, exchanges, Math.min(capsules, real));
    for (const [index, directory] of directories.entries()) {
      mkdirSync(directory, { recursive: true });
      const numbers = [...Array(capsules).keys()].filter((number) => number % workspaces === index);
      await fill(idleIndexer((await store.open(directory)).workspace, models), numbers, pool);
    }
  } finally {
    await models.close();
  }
  return { directories, recalledPrompt: 'Why does the invoice ledger use SQLite?' };
}
