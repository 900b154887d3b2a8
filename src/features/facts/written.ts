import { oneLine } from '../../base/text.ts';
import type { Capsule } from '../../protocol/capsule.ts';
import type { Workspace } from '../../store/workspace.ts';
import { findSymbols, isPath } from '../../text/symbols.ts';
import { capsulesOf, oldestFirst } from '../capsules/entries.ts';
import { fixesLog, MISUSE } from '../guard/fixes-log.ts';
import { recurringTraps, type Trap } from '../guard/traps.ts';
import type { Fact, StoredFact } from './api.ts';
import { type Distilled, distilledLog } from './distilled-log.ts';
import { idOfWords } from './remarks.ts';
import { rulesLog } from './rules/rulebook.ts';

/** A fact that someone wrote as one, and that needs no reader. */
export interface Written {
  fact: Fact;
  /** Its own id, and those of the wordings and facts that it stands for. */
  ids: string[];
  stored?: StoredFact;
  distilled?: Distilled;
}

/** Code that starts with a program and an argument. */
const COMMAND = /`((?:\.\/)?[a-z][\w./-]* [-\w][^`\n]{0,120})`/g;

export function commandsIn(text: string): string[] {
  return [...new Set([...text.matchAll(COMMAND)].map(([, command = '']) => command))];
}

function namedIn(text: string, paths: string[] = []): Pick<Fact, 'paths' | 'commands'> {
  return { paths: [...new Set([...paths, ...findSymbols(text).filter(isPath)])], commands: commandsIn(text) };
}

function fromStored(stored: StoredFact): Written {
  const { id, text, tsMs, kind = 'rule', reason, pinned, replacedBy, origin, capsuleId, source } = stored;
  const by = origin?.author ?? (stored.confirmed || source === 'prompt' || source === 'added' ? 'user' : 'agent');
  const isRetired = stored.retiredTsMs !== undefined;
  const fact: Fact = {
    id,
    kind,
    text,
    reason,
    status: isRetired ? 'retired' : stored.confirmed ? 'confirmed' : 'standing',
    pinned: (pinned && !isRetired) || undefined,
    replacedBy,
    retiredBecause: isRetired ? (replacedBy ? 'replaced' : 'retracted') : undefined,
    ...namedIn(text, stored.paths),
    sources: source === 'learned' ? [] : [{ quote: text, tsMs, by, capsuleId }],
    tsMs,
    by,
    origin,
  };
  return { fact, ids: [id, idOfWords(text), ...(stored.covers ?? [])], stored };
}

/** A note, or a teammate's decision. */
function fromCapsule(capsule: Capsule): Written {
  const { id, tsMs, assistantText, decision, rationale, origin, agentKind, supersededBy } = capsule;
  const text = oneLine(assistantText || decision);
  const by = origin?.author ?? (agentKind ? 'agent' : 'user');
  const fact: Fact = {
    id,
    kind: 'decision',
    text,
    reason: text.includes(rationale.replace(/\.$/, '')) ? undefined : rationale,
    status: supersededBy ? 'retired' : origin || agentKind ? 'standing' : 'confirmed',
    replacedBy: supersededBy,
    retiredBecause: supersededBy ? 'replaced' : undefined,
    ...namedIn(text),
    sources: [{ quote: text, tsMs, by, capsuleId: id }],
    tsMs,
    by,
    origin,
  };
  return { fact, ids: [id, idOfWords(assistantText || decision)] };
}

function fromDistilled(distilled: Distilled): Written {
  const { id, kind, text, reason, paths, sources, tsMs } = distilled;
  const by = sources.some((source) => source.by === 'user') ? 'user' : 'agent';
  const fact: Fact = { id, kind, text, reason, status: 'standing', ...namedIn(text, paths), sources, tsMs, by };
  return { fact, ids: [id, idOfWords(text)], distilled };
}

function fromTrap({ id, text, commands, sources, tsMs }: Trap): Written {
  const quoted = sources.map(({ recordId: _, ...source }) => source);
  const fact: Fact = {
    id,
    kind: 'trap',
    text,
    status: 'standing',
    paths: [],
    commands,
    sources: quoted,
    tsMs,
    by: 'agent',
  };
  return { fact, ids: [id, ...sources.map(({ recordId }) => recordId)] };
}

/** In order of authority: where two stand for the same thing, the first decides. */
export function writtenFacts(workspace: Workspace): Written[] {
  const { capsules } = workspace;
  const notes = [...capsules.entries.values()].filter(
    ({ source, foreign, decidedBy }) => source === 'note' || (source === 'turn' && foreign && decidedBy),
  );
  const distilled = distilledLog
    .of(workspace)
    .all()
    .filter(({ action }) => action !== 'retract');
  const all = [
    ...rulesLog.of(workspace).all().map(fromStored),
    ...capsulesOf(capsules, notes).reverse().map(fromCapsule),
    ...distilled.sort(oldestFirst).reverse().map(fromDistilled),
    ...recurringTraps(fixesLog.of(workspace).withKey(MISUSE)).map(fromTrap),
  ];
  const isShared = ({ fact }: Written): number => Number(fact.origin !== undefined);
  return all.sort((one, other) => isShared(one) - isShared(other));
}
