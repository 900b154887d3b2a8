import { LRUCache } from 'lru-cache';
import { UserError } from '../../base/errors.ts';
import { oneLine } from '../../base/text.ts';
import { perWorkspace, type Workspace } from '../../store/workspace.ts';
import { redact } from '../../text/redact.ts';
import { RULE_LIMIT, type StoredFact } from './api.ts';
import { bookOf, type Known } from './book.ts';
import { idOfWords } from './remarks.ts';
import { addRule, confirmRule, rulesLog } from './rules/rulebook.ts';

type Actor = 'user' | 'agent';
type Entry = Pick<StoredFact, 'text' | 'kind' | 'reason' | 'paths' | 'covers' | 'pinned'>;
export type Enacted = StoredFact & { replaced: StoredFact[] };

/** More than an agent can have reason to enter, and few enough that a runaway one cannot drown the rest. */
const MOST_BY_AGENTS = 500;

/** For each fact that was changed, the records as they were before; undefined for one that was not there. */
const undoable = perWorkspace(() => new LRUCache<string, Map<string, StoredFact | undefined>>({ max: 100 }));

/** The fact that has, or once had, an id that starts with `prefix`. */
export function findFact(workspace: Workspace, prefix: string, noun = 'fact'): Known {
  const { facts, known } = bookOf(workspace);
  const own = facts.filter(({ fact }) => fact.id.startsWith(prefix));
  const [found, another] =
    own.length > 0 ? own : new Set([...known].flatMap(([id, one]) => (id.startsWith(prefix) ? one : [])));
  if (!found) throw new UserError(`There is no ${noun} ${oneLine(prefix)}. \`waymark ${noun}s\` lists them.`);
  if (another) throw new UserError(`More than one ${noun} starts with ${oneLine(prefix)}. Give more of the id.`);
  return found;
}

export function findRule(workspace: Workspace, prefix: string): Known {
  const known = findFact(workspace, prefix, 'rule');
  if (known.fact.kind === 'rule' && known.fact.status !== 'retired') return known;
  throw new UserError(`There is no rule ${oneLine(prefix)}. \`waymark rules\` lists them.`);
}

/** The record that holds a verdict on a fact, which may so far have been only derived. */
export function storedFormOf({ fact, ids, stored }: Known): StoredFact {
  const { id, kind, text, reason, paths, tsMs, origin, sources } = fact;
  const capsuleId = (sources.find((source) => source.tsMs === tsMs) ?? sources[0])?.capsuleId;
  const derived: StoredFact = {
    id,
    kind,
    text,
    reason,
    paths,
    tsMs,
    origin,
    capsuleId,
    source: 'learned',
    confirmed: false,
  };
  const covers = ids.filter((other) => other !== id);
  return { ...(stored ?? derived), covers: covers.length > 0 ? covers : undefined };
}

function recorded<Result extends StoredFact>(workspace: Workspace, change: () => Result): Result {
  const log = rulesLog.of(workspace);
  const before = new Map(log.all().map((fact) => [fact.id, fact]));
  const result = change();
  const changed = log.all().filter((fact) => before.get(fact.id) !== fact);
  const earlier = new Map(changed.map(({ id }) => [id, before.get(id)]));
  for (const { id } of changed) undoable(workspace).set(id, earlier);
  return result;
}

function ensureMayChange({ fact }: Known, by: Actor): void {
  if (by === 'agent' && (fact.status === 'confirmed' || fact.origin))
    throw new UserError(
      `Fact ${fact.id.slice(0, 8)} is ${fact.origin ? "a teammate's" : 'confirmed'}, so only the user can change it.`,
    );
}

function enact(workspace: Workspace, fact: StoredFact): Enacted {
  const inForce = { ...fact, retiredTsMs: undefined, replacedBy: undefined };
  if (fact.confirmed && (fact.kind ?? 'rule') === 'rule')
    return confirmRule(rulesLog.of(workspace), inForce, Date.now());
  rulesLog.of(workspace).put(inForce);
  return { ...inForce, replaced: [] };
}

function enter(workspace: Workspace, entry: Entry, by: Actor): Enacted {
  const log = rulesLog.of(workspace);
  const [text = '', reason] = [entry.text, entry.reason].map((words) => words && oneLine(redact(words)));
  if (text === '') throw new UserError('There is nothing to remember in that, once its private parts are left out.');
  const paths = entry.paths?.map(redact);
  const fact = { ...entry, id: idOfWords(text), text, reason, paths, tsMs: Date.now() };
  if (by === 'user') {
    if (entry.kind !== 'rule') return enact(workspace, { ...fact, source: 'added', confirmed: true });
    if (text.length > 2 * RULE_LIMIT) throw new UserError(`A rule has at most ${RULE_LIMIT} characters.`);
    return addRule(log, text, fact.tsMs, { ...fact, kind: undefined });
  }
  const held = log.get(fact.id);
  if (held && held.source !== 'agent' && held.retiredTsMs !== undefined)
    throw new UserError(`That was retracted as fact ${fact.id.slice(0, 8)}, so only the user can add it again.`);
  if (held && (held.confirmed || held.source !== 'agent')) return { ...held, replaced: [] };
  if (log.all().filter(({ source, retiredTsMs }) => source === 'agent' && !retiredTsMs).length >= MOST_BY_AGENTS)
    throw new UserError(`Agents have entered ${MOST_BY_AGENTS} facts here, which is the limit. Retract one first.`);
  // Only the user makes rules.
  return enact(workspace, {
    ...fact,
    kind: entry.kind === 'rule' ? 'howto' : entry.kind,
    source: 'agent',
    confirmed: false,
  });
}

export function addFact(workspace: Workspace, entry: Entry, by: Actor): Enacted {
  return recorded(workspace, () => enter(workspace, entry, by));
}

export function confirmFact(workspace: Workspace, known: Known, pinned = known.fact.pinned): Enacted {
  const fact = { ...storedFormOf(known), confirmed: true, origin: undefined, pinned: pinned || undefined };
  return recorded(workspace, () => enact(workspace, fact));
}

export function retractFact(workspace: Workspace, known: Known, by: Actor): StoredFact {
  ensureMayChange(known, by);
  const fact = { ...storedFormOf(known), retiredTsMs: known.stored?.retiredTsMs ?? Date.now() };
  return recorded(workspace, () => {
    rulesLog.of(workspace).put(fact);
    return fact;
  });
}

export function correctFact(workspace: Workspace, known: Known, text: string, by: Actor): StoredFact {
  ensureMayChange(known, by);
  const { kind, paths, pinned } = known.fact;
  return recorded(workspace, () => {
    const next = enter(workspace, { text, kind, paths, pinned }, by);
    const old = { ...storedFormOf(known), retiredTsMs: Date.now(), replacedBy: next.id };
    if (next.id !== old.id) rulesLog.of(workspace).put({ ...old, covers: old.covers?.filter((id) => id !== next.id) });
    return next;
  });
}

export function undoChange(workspace: Workspace, factId: string): void {
  const earlier = undoable(workspace).get(factId);
  if (!earlier) throw new UserError(`There is no change to fact ${factId.slice(0, 8)} to undo.`);
  const log = rulesLog.of(workspace);
  for (const id of earlier.keys()) undoable(workspace).delete(id);
  log.put(...[...earlier.values()].flatMap((record) => record ?? []));
  log.erase(({ id }) => earlier.has(id) && earlier.get(id) === undefined);
}

/** What was forgotten must not come back through an undo. */
export function forgetChanges(workspace: Workspace): void {
  undoable(workspace).clear();
}
