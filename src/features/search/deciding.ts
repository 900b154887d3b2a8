import { oneLine } from '../../base/text.ts';
import type { Capsule } from '../../protocol/capsule.ts';
import { entryOf } from '../../store/catalog.ts';
import type { Workspace } from '../../store/workspace.ts';
import { plainCapsule } from '../capsules/plain-capsule.ts';
import type { Fact } from '../facts/api.ts';
import { bookOf, factAt, isSettled } from '../facts/book.ts';
import { type Statement, wording } from '../facts/statements.ts';
import { withReason } from '../facts/telling.ts';
import { Comparison, type Topic } from '../recall/bearing.ts';
import { successor } from '../recall/last-word.ts';
import type { Accepts } from './filters.ts';
import type { Result } from './hits.ts';

/** The passage that settles a query, in a capsule that search may or may not have found. */
export interface Deciding {
  workspace: Workspace;
  capsule: Capsule;
  text: string;
  /** The chance that it is what the query is after. */
  chance: number;
  fact?: Fact;
}

/** Below this a statement is no better a passage than the one that shares most words with the query. */
const LEAST_CHANCE = 0.1;
/** From here a capsule is a result for its statement alone. */
const FAIR_CHANCE = 0.25;
/** From here a standing fact goes before all history. Below it, the best of history is more often the answer. */
const SURE_CHANCE = 0.75;
/** A sure statement counts for about as much as the best match of keywords. */
const CHANCE_WEIGHT = 1.5;
const MOST_STATEMENTS = 12;

/** A fact that was entered has no capsule, and is shown as the note that it is. */
export function capsuleOfFact(fact: Fact): Capsule {
  const { id, tsMs, kind, text, reason, paths, origin } = fact;
  const fields = {
    intent: '',
    decision: text,
    rationale: reason,
    assistantText: withReason(fact),
    touchedPaths: paths,
  };
  return plainCapsule({ id, tsMs, source: 'note', category: kind, ...fields, origin });
}

/** A reader can take the sentence after it too, which often holds the reason. */
function passageOf(statement: Statement): string {
  const words = wording(statement);
  const after = oneLine(statement.after ?? '');
  return statement.voice === 'user' || words.includes(after) ? words : `${words} ${after}`;
}

/** For each capsule that has one, its best statement that still stands. */
export function decidingPassages(workspace: Workspace, root: string, request: Topic, accepts: Accepts): Deciding[] {
  const book = bookOf(workspace);
  const found = new Map<string, Deciding>();
  for (const bearing of new Comparison(book, request).best(() => true, 'answer').slice(0, MOST_STATEMENTS)) {
    const statement = bearing.chance >= LEAST_CHANCE ? successor(book, bearing.statement) : undefined;
    if (!statement) continue;
    const known = book.known.get(statement.id);
    const fact = known && factAt(workspace, root, known);
    const quoted = known?.distilled?.sources.at(-1)?.capsuleId ?? known?.stored?.capsuleId;
    const held = workspace.capsules.get(statement.source.id) ?? workspace.capsules.get(quoted ?? '');
    const capsule = held ?? (fact && capsuleOfFact(fact));
    if (!capsule || found.has(capsule.id) || !accepts(entryOf(capsule, { offset: 0, length: 0 }))) continue;
    const text = passageOf(statement);
    found.set(capsule.id, {
      workspace,
      capsule,
      text,
      chance: bearing.chance,
      fact: isSettled(fact) ? fact : undefined,
    });
  }
  return [...found.values()];
}

/** Moves results up by their deciding passages, and adds the capsules that only those found. */
export function withDeciding(results: Result[], passages: Deciding[]): Result[] {
  const floor = results.slice(0, MOST_STATEMENTS).at(-1)?.score ?? 0;
  const top = results[0]?.score ?? 0;
  const byId = new Map(results.map((result) => [`${result.workspace.id} ${result.entry.id}`, result]));
  for (const deciding of passages) {
    const { workspace, capsule, chance, fact } = deciding;
    const key = `${workspace.id} ${capsule.id}`;
    const found = byId.get(key);
    if (!found && chance < FAIR_CHANCE) continue;
    const entry = entryOf(capsule, { offset: 0, length: 0 });
    const result = found ?? { workspace, entry, capsule, score: floor, bm25: 0, cosines: new Map(), passages: [] };
    const base = fact && chance >= SURE_CHANCE ? top + CHANCE_WEIGHT : result.score;
    byId.set(key, { ...result, deciding, score: base + CHANCE_WEIGHT * chance });
  }
  return [...byId.values()].sort((one, other) => other.score - one.score);
}
