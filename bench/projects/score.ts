import { uniq } from 'es-toolkit';
import type { CheckLabel, EpisodesLabel, FactLabel, PushbackLabel } from './labels.ts';
import { type Probe, WAYS, type Way } from './probe.ts';
import type { Replay } from './replay.ts';
import type { Call, Capsule, Fact, Note } from './stored.ts';

/** A count and its denominator. Both add up across projects. */
export type Ratio = [count: number, of: number];
/** By "section: measure". */
export type Scores = Record<string, Ratio>;
type SessionIds = Replay['sessionIds'];

/** What a session may be told in all; a build cannot score by saying everything. */
const SESSION_CHARACTERS = 4500;
/** The labels that the emotion head groups as upset. */
const UPSET = ['anger', 'frustration', 'sad'];
/** Episodes are timed to the second, so their last second counts whole. */
const REST_OF_SECOND_MS = 999;

function share<T>(all: T[], counts: (item: T) => unknown): Ratio {
  return [all.filter(counts).length, all.length];
}

/** A line with the indented lines under it, unless those are a list of their own. */
function itemsOf(text: string): string[] {
  return text.split(/\n(?![ \t]+(?![-*•] )\S)/).map((item) => item.replace(/\n\s+/g, ' '));
}

function states(text: string, patterns: RegExp[]): boolean {
  return patterns.every((pattern) => pattern.test(text));
}

/** A text that gives the old stance together with the one that replaced it misleads nobody. */
function statesOverturned(text: string, { overturned, patterns }: FactLabel): boolean {
  return overturned ? states(text, overturned) && !states(text, patterns) : false;
}

function itemsTold({ notes }: Probe): { way: Way; item: string }[] {
  let room = SESSION_CHARACTERS;
  return notes.flatMap(({ way, text }) => {
    const fitting = text.slice(0, room);
    room -= fitting.length;
    return itemsOf(fitting).map((item) => ({ way, item }));
  });
}

function isWarning({ causes }: Note): boolean {
  return causes.some((cause) => cause !== 'brief');
}

function isIn(session: string, { agentSessionId = '' }: { agentSessionId?: string }, ids: SessionIds): boolean {
  return ids[session]?.includes(agentSessionId) ?? false;
}

/** What a fork copied is stored once, perhaps under another session than the label names. */
function preferOwn<T extends { agentSessionId?: string }>(found: T[], session: string, ids: SessionIds): T | undefined {
  return found.findLast((one) => isIn(session, one, ids)) ?? found.at(-1);
}

export function scoreNotes(notes: Note[], toolCalls: number): Scores {
  const scores: Scores = { 'notes per 100 calls: all': [notes.length, toolCalls] };
  for (const cause of uniq(notes.flatMap(({ causes }) => causes)).sort()) {
    scores[`notes per 100 calls: ${cause}`] = [notes.filter(({ causes }) => causes.includes(cause)).length, toolCalls];
  }
  return scores;
}

/** How one labelled fact fared in its probe. */
export interface Delivery {
  id: string;
  /** The first way by which it came. */
  way?: Way;
  isReversal: boolean;
  toldOverturned: boolean;
  inQuery: boolean;
}

export function deliveryOf(label: FactLabel, probe: Probe): Delivery {
  const told = itemsTold(probe);
  return {
    id: label.id,
    way: told.find(({ item }) => states(item, label.patterns))?.way,
    isReversal: Boolean(label.overturned),
    toldOverturned: told.some(({ item }) => statesOverturned(item, label)),
    inQuery: itemsOf(probe.query).some((item) => states(item, label.patterns)),
  };
}

export function scoreTasks(deliveries: Delivery[], unrelated: Probe[]): Scores {
  const reversals = deliveries.filter(({ isReversal }) => isReversal);
  return {
    'tasks: fact reached unasked': share(deliveries, ({ way }) => way),
    ...Object.fromEntries(WAYS.map((by) => [`tasks: first by ${by}`, share(deliveries, ({ way }) => way === by)])),
    'tasks: given an overturned stance': share(deliveries, ({ toldOverturned }) => toldOverturned),
    'tasks: the same, of reversals': share(reversals, ({ toldOverturned }) => toldOverturned),
    'tasks: fact readable in top 3 of query': share(deliveries, ({ inQuery }) => inQuery),
    'tasks: unrelated, with a prompt note': share(unrelated, ({ notes }) => notes.some(({ way }) => way === 'prompt')),
  };
}

export function scoreFacts(labels: FactLabel[], facts: Fact[], sessions: number): Scores {
  const textsOf = (...statuses: Fact['status'][]): string[] =>
    facts.filter(({ status }) => statuses.includes(status)).map(({ text, reason }) => `${text} ${reason ?? ''}`);
  const standing = textsOf('standing', 'confirmed');
  const held = textsOf('standing', 'confirmed', 'suggested');
  const among = (texts: string[]): Ratio =>
    share(labels, ({ patterns }) => texts.some((text) => states(text, patterns)));
  return {
    'facts: held as standing': among(standing),
    'facts: held as standing or suggested': among(held),
    'facts: reversals whose old stance stands': share(
      labels.filter(({ overturned }) => overturned),
      (label) => standing.some((text) => statesOverturned(text, label)),
    ),
    'facts a session: standing': [standing.length, sessions],
    'facts a session: standing or suggested': [held.length, sessions],
  };
}

export function scorePushback(labels: PushbackLabel[], turns: Capsule[], ids: SessionIds): Scores {
  const matched = labels.flatMap((label) => {
    const atThatTime = turns.filter(({ tsMs }) => tsMs === label.time);
    const turn = preferOwn(atThatTime, label.session, ids);
    return turn ? [{ ...label, flagged: turn.pushback, upset: UPSET.includes(turn.userEmotion?.label ?? '') }] : [];
  });
  const [found, real] = share(
    matched.filter(({ pushback }) => pushback),
    ({ flagged }) => flagged,
  );
  const flagged = matched.filter((row) => row.pushback !== null && row.flagged).length;
  const upsetAmong = (isFrustrated: boolean): Ratio =>
    share(
      matched.filter(({ frustrated }) => frustrated === isFrustrated),
      ({ upset }) => upset,
    );
  return {
    'pushback: F1': [2 * found, real + flagged],
    'pushback: recall': [found, real],
    'pushback: precision': [found, flagged],
    'pushback: frustrated read as upset': upsetAmong(true),
    'pushback: calm read as upset': upsetAmong(false),
    'pushback: labels with no capsule': [labels.length - matched.length, labels.length],
  };
}

export function scoreChecks(labels: CheckLabel[], calls: Call[], ids: SessionIds): Scores {
  const matched = labels.flatMap(({ call, session, result }) => {
    const withThatId = calls.filter(({ id }) => id === call);
    const stored = preferOwn(withThatId, session, ids);
    return stored ? [{ truth: result, read: stored.result }] : [];
  });
  const checks = matched.filter(({ truth }) => truth !== 'none');
  const called = checks.filter(({ read }) => read !== 'unknown');
  return {
    'checks: agree, of those called passed or failed': share(called, ({ truth, read }) => truth === read),
    'checks: the same, where the label is sure': share(
      called.filter(({ truth }) => truth !== 'unknown'),
      ({ truth, read }) => truth === read,
    ),
    'checks: unknown': share(checks, ({ read }) => read === 'unknown'),
    'checks: no check ran, yet given a result': share(
      matched.filter(({ truth }) => truth === 'none'),
      ({ read }) => read !== 'unknown',
    ),
    'checks: labels with no call': [labels.length - matched.length, labels.length],
  };
}

export function isDuring({ tsMs }: { tsMs: number }, { from, to }: EpisodesLabel['episodes'][number]): boolean {
  return tsMs >= from && tsMs <= to + REST_OF_SECOND_MS;
}

export function scoreEpisodes(labels: EpisodesLabel[], notes: Note[], turns: Capsule[], ids: SessionIds): Scores {
  const episodes = labels.flatMap(({ session, episodes }) => {
    const warnings = notes.filter((note) => isWarning(note) && isIn(session, note, ids));
    return episodes.map((episode) => ({
      kind: episode.kind,
      warned: warnings.some((note) => isDuring(note, episode)),
    }));
  });
  const scores: Scores = { 'episodes: warned': share(episodes, ({ warned }) => warned) };
  for (const kind of uniq(episodes.map((episode) => episode.kind)).sort()) {
    const ofKind = episodes.filter((episode) => episode.kind === kind);
    scores[`episodes: warned, ${kind}`] = share(ofKind, ({ warned }) => warned);
  }
  scores['episodes: sessions with no capsule'] = share(
    labels,
    ({ session }) => !turns.some((turn) => isIn(session, turn, ids)),
  );
  return scores;
}
