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
import type { Exchange } from '../recall/real-turns.ts';
import { cachedVectors, defaultModels } from './vector-cache.ts';

export interface CorpusOptions {
  /** The text, such as `realExchanges` gives. */
  exchanges: Exchange[];
  /** No daemon may be running on it. */
  home: Home;
  /** The project's folder. */
  directory: string;
  /** Those beyond the number of exchanges are perturbed copies. */
  capsules: number;
}

interface Original {
  capsule: Capsule;
  terms: string[];
  passages: Embedded['passages'];
}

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
  const capsules = exchanges.slice(0, count).map(capsuleOf);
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
function idleIndexer(workspace: Workspace, models: Models): Indexer {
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
export async function fillCorpus({ exchanges, home, directory, capsules }: CorpusOptions): Promise<void> {
  const models = defaultModels();
  try {
    const { workspace } = await new Workspaces(home.workspaces).open(directory);
    await fill(
      idleIndexer(workspace, models),
      [...Array(capsules).keys()],
      await originals(models, exchanges, capsules),
    );
  } finally {
    await models.close();
  }
}
