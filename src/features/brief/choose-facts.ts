import type { Workspace } from '../../store/workspace.ts';
import { bookOf, factAt, isSettled, type Known } from '../facts/book.ts';
import { folderOf, loadedBy } from '../facts/instructions.ts';
import { signalsOfMatter } from '../facts/matters.ts';
import { rulesInForce, rulesLog } from '../facts/rules/rulebook.ts';
import { signalsOf } from '../facts/statements.ts';
import { cosine } from '../facts/vectors.ts';
import { type Signals, weigh } from '../facts/weigh.ts';

/** A short brief beats a padded one: a learned fact needs this chance of being useful to a session on any task. */
const LEAST_GENERAL = 0.3;
/** A wrong command costs one call, so it comes after the facts that nearly any session can use. */
const WRONG_COMMAND = 0.5;
/** Two facts this close add nothing to each other. */
const SAME_POINT = 0.7;
/** More than ever fit. */
const MOST_FACTS = 40;
const DAY_MS = 86_400_000;

export interface Audience {
  root: string;
  /** The agent whose own instruction and memory files are left out. */
  agentKind?: string;
  /** Only the facts about this file or folder, and the rules. */
  path?: string;
}

export function signalsOfBrief({ matter, fact }: Known, latestMs: number): Signals {
  return {
    ...(matter && { ...signalsOf(matter.leader, matter.leader.source), ...signalsOfMatter(matter) }),
    namesFile: fact.paths.length > 0,
    namesCommand: fact.commands.length > 0,
    age: Math.log(1 + Math.max(0, latestMs - (matter?.lastTsMs ?? fact.tsMs)) / DAY_MS),
  };
}

/** From 1 up for what was written down on purpose, and below that the chance that any session can use it. */
function rankOf(known: Known, latestMs: number): number {
  const { fact, distilled, stored, matter } = known;
  if (fact.pinned) return 6;
  if (fact.origin) return fact.kind === 'rule' ? 2.5 : 1;
  if (fact.status === 'confirmed') return fact.kind === 'rule' ? 5 : 4;
  if (distilled) return distilled.isGeneral ? (fact.kind === 'rule' ? 2.8 : 2) : 0;
  if (stored?.source === 'prompt') return 3;
  if (!matter) return fact.kind === 'trap' && !stored ? WRONG_COMMAND : 1.5;
  if (matter.leader.channel === 'entry') return 1.5;
  // Agents load the instructions of a folder when they work in it.
  if (folderOf(matter.leader.file)) return 0;
  const general = weigh('general', signalsOfBrief(known, latestMs));
  return matter.statements.some(({ isChoice }) => isChoice) ? Math.max(general, LEAST_GENERAL) : general;
}

/** The facts for a brief, the most wanted first. */
export function factsForBrief(workspace: Workspace, { root, agentKind, path }: Audience): Known[] {
  const { facts } = bookOf(workspace);
  const latestMs = Math.min(
    Date.now(),
    facts.reduce((latest, { fact }) => Math.max(latest, fact.tsMs), 0),
  );
  const inForce = new Set(rulesInForce(rulesLog.of(workspace)).map(({ id }) => id));
  const isThere = (file: string): boolean => `/${file}/`.includes(`/${path}/`);
  const isAbout = ({ fact, matter }: Known): boolean =>
    [...fact.paths, ...(matter?.leader.source.touched ?? [])].some(isThere);
  const isLoaded = agentKind === undefined ? undefined : loadedBy(agentKind, root);
  const ranked = facts
    .filter(({ fact, stored }) => isSettled(fact) && !(stored && fact.kind === 'rule' && !inForce.has(fact.id)))
    .filter((known) => path === undefined || known.fact.kind === 'rule' || isAbout(known))
    .map((known) => ({ known, rank: rankOf(known, latestMs) }))
    .filter(({ rank }) => rank >= LEAST_GENERAL || path !== undefined)
    .sort((one, other) => other.rank - one.rank || other.known.fact.tsMs - one.known.fact.tsMs);
  const chosen: Known[] = [];
  for (const { known, rank } of ranked) {
    if (chosen.length === MOST_FACTS) break;
    const { leader } = known.matter ?? {};
    const isOwnMemory =
      leader?.channel === 'memory' && agentKind !== undefined && leader.source.agentKind === agentKind;
    const isRepeat =
      rank < 2.5 && chosen.some(({ matter }) => cosine(matter?.leader.vector, leader?.vector) >= SAME_POINT);
    const isHeld = !known.fact.pinned && (isOwnMemory || isLoaded?.(leader?.text ?? known.fact.text));
    if (!isRepeat && !isHeld && isSettled(factAt(workspace, root, known))) chosen.push(known);
  }
  return chosen;
}
