import { groupBy } from 'es-toolkit';
import type { SessionRef } from '../../protocol/journal.ts';
import { oldestFirst } from '../capsules/entries.ts';
import type { ReadSource } from './read-log.ts';
import { isUsers } from './remarks.ts';
import { differences, leastWorth, type Statement } from './statements.ts';
import { logit, type Signals, weigh } from './weigh.ts';

/** All the statements that say one thing. */
export interface Matter {
  /** The one that says it best. */
  leader: Statement;
  statements: Statement[];
  /** The chance, judged by all of them, that a later agent should be told of it. */
  strength: number;
  lastTsMs: number;
  /** The turn in which the user pushed back on the one that last said it. */
  correctedIn?: ReadSource;
  replacedBy?: Matter;
}

/** From this cosine on, two statements are nearly always one thing said twice. */
const SAME_MEANING = 0.8;
/** A weaker statement is too often narration to overturn anything. */
const LEAST_OVERTURNING = 0.1;
const LEAST_REVERSAL = 0.45;
/** Low, because the later word is then told in its place, and most of the pairs wrongly taken say the same thing. */
const LEAST_REPLACES = 0.3;
/** Below this cosine, two statements by agents are mostly on two matters. */
const SAME_MATTER = 0.7;

export const sessionOf = ({ agentKind, agentSessionId }: Partial<SessionRef>): string | undefined =>
  agentSessionId && `${agentKind} ${agentSessionId}`;

/** For each turn, the one before it in its session. */
export function turnsBefore(sources: ReadSource[]): Map<ReadSource, ReadSource> {
  const sessions = Object.values(groupBy(sources.filter(sessionOf), (source) => sessionOf(source) ?? ''));
  return new Map(
    sessions.flatMap((turns) =>
      turns
        .sort(oldestFirst)
        .slice(1)
        .map((turn, at) => [turn, turns[at] as ReadSource] as const),
    ),
  );
}

/** For each turn, the next one of its session if the user pushed back in that or took something back. */
export function corrections(before: Map<ReadSource, ReadSource>): Map<ReadSource, ReadSource> {
  const corrects = ({ pushback, remarks }: ReadSource): boolean =>
    pushback === true || remarks.some((remark) => isUsers(remark) && remark.reversal >= LEAST_REVERSAL);
  return new Map([...before].flatMap(([turn, earlier]) => (corrects(turn) ? [[earlier, turn] as const] : [])));
}

/** The cosines of the close pairs, by the ids of their words, both ways round. */
function linksAmong(statements: Statement[]): Map<string, Map<string, number>> {
  const links = new Map<string, Map<string, number>>();
  const link = (from: string, to: string, cosine: number): unknown =>
    links.get(from)?.set(to, cosine) ?? links.set(from, new Map([[to, cosine]]));
  for (const { id, near } of statements) {
    for (const other in near) {
      link(id, other, near[other] as number);
      link(other, id, near[other] as number);
    }
  }
  return links;
}

/** What a matter shows beyond its leader. */
export function signalsOfMatter({ statements, correctedIn }: Matter): Signals {
  const sessions = (some: Statement[]): number => new Set(some.flatMap(({ source }) => sessionOf(source) ?? [])).size;
  const users = statements.filter(isUsers);
  const wordings = Math.min(sessions(users), new Set(users.map(({ id }) => id)).size);
  return {
    sessions: Math.log(Math.max(1, sessions(statements))),
    usersSessions: Math.log(Math.max(1, sessions(users))),
    wordings: Math.log(Math.max(1, wordings)),
    isCorrected: correctedIn !== undefined,
  };
}

function signalsOfPair(earlier: Matter, later: Matter, cosine: number): Signals {
  const [old, next] = [earlier.leader, later.leader];
  const { isDenied, isRenumbered } = differences(old, next);
  return {
    cosine,
    isDenied,
    isRenumbered,
    reversal: logit(next.reversal),
    earlierReversal: logit(old.reversal),
    inOneSession: sessionOf(old.source) !== undefined && sessionOf(old.source) === sessionOf(next.source),
    hours: Math.log(1 + (next.source.tsMs - earlier.lastTsMs) / 3_600_000),
    byUser: isUsers(next),
    pushback: next.source.pushback,
  };
}

/** An agent's word does not overturn the user's, though a commit shows what came of it. */
function mayOverturn({ leader: next, strength }: Matter, { leader: old, lastTsMs }: Matter, cosine: number): boolean {
  if (cosine < SAME_MATTER && !isUsers(next) && !isUsers(old)) return false;
  const hasStanding = !isUsers(old) || isUsers(next) || (old.kind !== 'rule' && next.channel === 'commit');
  return hasStanding && next.channel !== 'paste' && strength >= LEAST_OVERTURNING && next.source.tsMs > lastTsMs;
}

/** Merges the statements that say one thing, weighs each such matter, and marks those that a later word overturned. */
export function mattersOf(
  statements: Statement[],
  corrected: Map<ReadSource, ReadSource>,
  isSuperseded: (statement: Statement) => boolean,
): Matter[] {
  const links = linksAmong(statements);
  const byId = new Map<string, Matter>();
  const matters: Matter[] = [];
  const sameAs = (statement: Statement): Matter | undefined => {
    for (const [id, cosine] of links.get(statement.id) ?? []) {
      const matter = cosine >= SAME_MEANING ? byId.get(id) : undefined;
      if (matter?.leader.id !== id || statement.channel === 'entry') continue;
      // A choice and the one that replaces it are close in meaning too.
      if (isSuperseded(matter.leader) !== isSuperseded(statement)) continue;
      if (!Object.values(differences(matter.leader, statement)).includes(true)) return matter;
    }
    return undefined;
  };
  for (const statement of statements.toSorted((one, other) => other.worth - one.worth)) {
    const matter = byId.get(statement.id) ??
      sameAs(statement) ?? { leader: statement, statements: [], strength: 0, lastTsMs: 0 };
    if (matter.statements.push(statement) === 1) matters.push(matter);
    byId.set(statement.id, matter);
    if (statement.source.tsMs < matter.lastTsMs) continue;
    matter.lastTsMs = statement.source.tsMs;
    matter.correctedIn = corrected.get(statement.source);
  }
  for (const matter of matters) {
    const { leader, statements, correctedIn } = matter;
    const isAlone = leader.channel === 'entry' || (statements.length === 1 && !correctedIn);
    matter.strength = isAlone
      ? leader.worth
      : Math.max(correctedIn ? 0 : leastWorth(leader), weigh('worth', signalsOfMatter(matter), leader.odds));
  }
  for (const earlier of matters) {
    links.get(earlier.leader.id)?.forEach((cosine, id) => {
      const later = byId.get(id);
      if (!later || later === earlier || !mayOverturn(later, earlier, cosine)) return;
      const isNewer = later.lastTsMs > (earlier.replacedBy?.lastTsMs ?? 0);
      if (isNewer && weigh('replaces', signalsOfPair(earlier, later, cosine)) >= LEAST_REPLACES)
        earlier.replacedBy = later;
    });
  }
  return matters;
}
