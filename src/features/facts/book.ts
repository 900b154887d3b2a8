import { uniq, uniqBy } from 'es-toolkit';
import { hash } from '../../base/hash.ts';
import { perWorkspace, type Workspace } from '../../store/workspace.ts';
import { oldestFirst } from '../capsules/entries.ts';
import { fixesLog, MISUSE } from '../guard/fixes-log.ts';
import type { Fact, FactKind, FactSource } from './api.ts';
import { distilledLog, receiptsLog, wasDistilled } from './distilled-log.ts';
import { isGone } from './gone.ts';
import { corrections, type Matter, mattersOf, turnsBefore } from './matters.ts';
import { type ReadSource, readLog } from './read-log.ts';
import { unrevised } from './revisions.ts';
import { rulesLog } from './rules/rulebook.ts';
import { SUGGESTED, stands, usersSessions } from './standing.ts';
import { type Statement, speakerOf, statementsOf, wording } from './statements.ts';
import { commandsIn, type Written, writtenFacts } from './written.ts';

/** A fact with what it rests on. */
export interface Known extends Written {
  /** From 0 to 1: how sure it is that a later agent should be told. */
  strength: number;
  /** Absent until the reader has been through its words. */
  matter?: Matter;
}

/** All that a workspace knows, as of one moment. */
export interface Book {
  /** Strongest first, the retired ones included. */
  facts: Known[];
  /** All that the reader kept, whether or not it made a fact. */
  statements: Statement[];
  /** By the id of a fact, or of any of its wordings. */
  known: Map<string, Known>;
  matters: Map<string, Matter>;
  /** For a turn, the one before it in its session, and the next if the user pushed back in that. */
  before: Map<ReadSource, ReadSource>;
  corrected: Map<ReadSource, ReadSource>;
}

const MOST_SOURCES = 8;
/** A turn or commit that changed more files than this says nothing about any one of them. */
const MOST_IMPLIED_PATHS = 3;

/** Words that the user chose on purpose are always worth a look. */
function isDeliberate({ channel, isChoice }: Statement): boolean {
  return channel === 'refusal' || (isChoice ? channel === 'prompt' || channel === 'doc' : channel === 'answer');
}

/** Only the user makes rules, and makes one of whatever they have to say again. */
function kindOf(matter: Matter): FactKind {
  const sessions = usersSessions(matter);
  if (sessions >= 3) return 'rule';
  return matter.leader.kind === 'rule' && sessions === 0 ? 'howto' : matter.leader.kind;
}

function quotationsIn(statements: Statement[]): FactSource[] {
  return statements
    .filter(({ channel }) => channel !== 'entry')
    .map((said) => ({ quote: said.text, tsMs: said.source.tsMs, by: speakerOf(said), capsuleId: said.source.id }));
}

function withSources(fact: Fact, more: FactSource[]): void {
  const sources = uniqBy([...fact.sources, ...more], ({ capsuleId, tsMs }) => capsuleId ?? tsMs).sort(oldestFirst);
  // The first shows where it began, and the rest that it still holds.
  fact.sources = sources.length > MOST_SOURCES ? sources.toSpliced(1, sources.length - MOST_SOURCES) : sources;
}

function learnedFrom(matter: Matter, isStanding: boolean): Known {
  const { leader, statements, strength } = matter;
  const { touched } = leader.source;
  const text = wording(leader);
  const named = uniq(statements.flatMap(({ paths }) => paths));
  const fact: Fact = {
    id: leader.id,
    kind: kindOf(matter),
    text,
    status: isStanding ? 'standing' : 'suggested',
    paths: named.length > 0 || touched.length > MOST_IMPLIED_PATHS ? named : touched,
    commands: commandsIn(text),
    sources: [],
    tsMs: leader.source.tsMs,
    by: speakerOf(leader),
  };
  withSources(fact, quotationsIn(statements));
  return { fact, ids: uniq(statements.map(({ id }) => id)), strength, matter };
}

/** Nothing inferred overturns what the user confirmed, or what a teammate shared. */
function retire({ fact }: Known, replacedBy: string | undefined): void {
  if (fact.status === 'confirmed' || fact.status === 'retired' || fact.origin || fact.id === replacedBy) return;
  Object.assign(fact, { status: 'retired', replacedBy, retiredBecause: replacedBy ? 'replaced' : 'retracted' });
}

/** The sentence from which a rule was picked up, which holds more words than the rule. */
function sentenceOf({ stored }: Written, statements: Statement[]): string[] {
  if (stored?.source !== 'prompt' || stored.origin) return [];
  const isIt = ({ source, text }: Statement): boolean =>
    source.agentSessionId === stored.agentSessionId && text.includes(stored.text);
  return statements.filter(isIt).map(({ id }) => id);
}

function addWritten(book: Book, written: Written): void {
  const all = [...written.ids, ...sentenceOf(written, book.statements)];
  const twin = written.stored ? undefined : all.map((id) => book.known.get(id)).find(Boolean);
  // One thing may be written any number of times, so a twin costs only what it adds.
  const ids = twin ? all.filter((id) => book.known.get(id) !== twin) : all;
  const matters = written.fact.origin ? [] : uniq(ids.flatMap((id) => book.matters.get(id) ?? []));
  const statements = matters.flatMap((matter) => matter.statements);
  const known = twin ?? {
    ...written,
    ids: [],
    strength: 1,
    matter: book.matters.get(written.ids[1] ?? '') ?? matters[0],
  };
  withSources(known.fact, [...written.fact.sources, ...quotationsIn(statements)]);
  for (const id of new Set([...ids, ...statements.map((statement) => statement.id)])) {
    known.ids.push(id);
    if (!book.known.has(id) || id === known.fact.id) book.known.set(id, known);
  }
  if (!twin) book.facts.push(known);
}

/** A later choice on the same matter replaces the capsule that held the earlier, whatever words the two use. */
function markSuperseded({ capsules }: Workspace, { statements, matters }: Book): void {
  const choices = new Map(
    statements
      .filter(({ isChoice, channel }) => isChoice || channel === 'entry')
      .map((said) => [said.source.id, said.id]),
  );
  for (const [capsuleId, id] of choices) {
    const later = matters.get(choices.get(capsules.entries.get(capsuleId)?.supersededBy ?? '') ?? '');
    const matter = matters.get(id);
    if (matter && later && later.lastTsMs >= matter.lastTsMs && later !== matter) matter.replacedBy = later;
  }
}

function applyDistilled(workspace: Workspace, { known }: Book): void {
  for (const { id, action, targetIds } of distilledLog.of(workspace).all().sort(oldestFirst)) {
    for (const target of targetIds.flatMap((targetId) => known.get(targetId) ?? [])) {
      const successor = known.get(id)?.fact;
      // The user's own rule keeps the user's own words.
      if (action === 'add' || (action === 'merge' && target.stored)) continue;
      if (action === 'merge' && successor) withSources(successor, target.fact.sources);
      retire(target, successor?.id);
    }
  }
}

function fold(workspace: Workspace): Book {
  const written = writtenFacts(workspace);
  const writtenIds = new Set(written.map(({ fact }) => fact.id));
  const shared = new Set(written.flatMap(({ fact }) => (fact.origin ? fact.id : [])));
  const sources = readLog
    .of(workspace)
    .all()
    .filter(({ id }) => workspace.capsules.entries.has(id) || writtenIds.has(id));
  const statements = unrevised(sources.flatMap(statementsOf), sources);
  const before = turnsBefore(sources);
  const corrected = corrections(before);
  // A teammate's words join and replace none of the user's own.
  const matters = [true, false].flatMap((isShared) =>
    mattersOf(
      statements.filter(({ source }) => shared.has(source.id) === isShared),
      corrected,
      ({ isChoice, source }) => Boolean(isChoice && workspace.capsules.entries.get(source.id)?.supersededBy),
    ),
  );
  const byId = matters.flatMap((matter) => matter.statements.map(({ id }) => [id, matter] as const));
  const book: Book = { facts: [], statements, known: new Map(), matters: new Map(byId), before, corrected };
  markSuperseded(workspace, book);
  for (const fact of written) addWritten(book, fact);

  // An LLM that read a session has said what in it is worth keeping.
  const isDistilled = wasDistilled(workspace);
  for (const matter of matters) {
    const { leader, strength, statements } = matter;
    if (book.known.has(leader.id) || (strength < SUGGESTED && !isDeliberate(leader))) continue;
    const isStanding = stands(matter) && !statements.some(({ source }) => isDistilled(source));
    const known = learnedFrom(matter, isStanding);
    for (const id of known.ids) book.known.set(id, known);
    book.facts.push(known);
  }
  applyDistilled(workspace, book);
  for (const known of book.facts) {
    const { fact, matter, distilled } = known;
    const later = distilled ? undefined : matter?.replacedBy?.leader;
    if (later) retire(known, book.known.get(later.id)?.fact.id ?? later.source.id);
    // A note is replaced by a capsule, whose choice has a fact of its own.
    const choice =
      fact.replacedBy &&
      readLog
        .of(workspace)
        .get(fact.replacedBy)
        ?.remarks.find(({ isChoice }) => isChoice);
    if (choice) fact.replacedBy = book.known.get(choice.id)?.fact.id ?? fact.replacedBy;
  }
  book.facts.sort((one, other) => other.strength - one.strength || other.fact.tsMs - one.fact.tsMs);
  return book;
}

const books = perWorkspace((): { key?: string; book?: Book; fixes?: { bytes: number; mark: string } } => ({}));

/** Folded again only when a source has changed. */
export function bookOf(workspace: Workspace): Book {
  const held = books(workspace);
  const logs = [workspace.capsules, ...[readLog, rulesLog, distilledLog, receiptsLog].map((log) => log.of(workspace))];
  const fixes = fixesLog.of(workspace);
  // Every failing check is written to that log, and only wrong commands make facts.
  if (held.fixes?.bytes !== fixes.bytes) {
    const wrong = fixes.withKey(MISUSE).map(({ id, fix }) => `${id} ${fix?.print}`);
    held.fixes = { bytes: fixes.bytes, mark: hash(wrong.join()) };
  }
  const key = [...logs.map(({ bytes }) => bytes), held.fixes.mark].join();
  if (held.key !== key || !held.book) Object.assign(held, { key, book: fold(workspace) });
  return held.book as Book;
}

/** Brings a book that is in use up to date, so that the next hook does not have to. */
export function refold(workspace: Workspace): void {
  if (books(workspace).book) bookOf(workspace);
}

/** A fact as it stands in the checkout at `root`, which may have lost what the fact is about. */
export function factAt(workspace: Workspace, root: string, { fact, matter }: Known): Fact {
  const mayGo = fact.status === 'standing' || fact.status === 'suggested';
  const hasGone = mayGo && matter !== undefined && isGone(workspace, root, matter.leader);
  return hasGone ? { ...fact, status: 'retired', retiredBecause: 'gone' } : fact;
}

export const isSettled = (fact: Fact | undefined): boolean =>
  fact?.status === 'standing' || fact?.status === 'confirmed';
