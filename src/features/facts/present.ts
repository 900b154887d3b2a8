import { difference } from 'es-toolkit';
import { day, plural } from '../../base/amounts.ts';
import { type Block, blocks, byline, dim, fields, literal, section, type Tone, table } from '../../base/present.ts';
import type { EnactedRule, Fact, FactExport, FactView, RuleView, StoredFact } from './api.ts';

/** Enough of an id to name a fact by. */
export const shortId = (id: string): string => id.slice(0, 8);

const TONES: Record<Fact['status'], Tone> = { confirmed: 'good', standing: 'info', suggested: 'note', retired: 'bad' };

export function statusOf({ status, pinned, retiredBecause, replacedBy }: Fact): string {
  if (replacedBy) return `replaced by ${shortId(replacedBy)}`;
  return retiredBecause === 'gone' ? 'gone from the checkout' : (retiredBecause ?? (pinned ? 'pinned' : status));
}

/** A fact whole, and with `withSources` also the words that it rests on. */
export function presentFact(fact: FactView, withSources = false): Block[] {
  const { id, kind, text, reason, paths, sources, tsMs, by, timesTold } = fact;
  const told = timesTold > 0 && `told ${plural(timesTold, 'time')}`;
  const details = byline(kind, day(tsMs), by, sources.length > 1 && plural(sources.length, 'source'), told);
  const quotes = sources.map(
    (source) =>
      `${byline(day(source.tsMs), source.by, source.capsuleId && shortId(source.capsuleId))}: ${source.quote}`,
  );
  return blocks(
    section(
      [{ text: shortId(id), tone: 'note' }, { text: statusOf(fact), tone: TONES[fact.status] }, dim(details)],
      text,
      fields({ Reason: reason, Files: withSources ? paths.map((path) => literal(path)) : [] }),
      ...(withSources ? quotes.map(dim) : []),
    ),
  );
}

export function presentFacts(facts: FactView[]): Block[] {
  const none =
    'There are no such facts yet. `waymark import` reads your past sessions, and `waymark facts add` enters one.';
  return facts.length > 0 ? facts.flatMap((fact) => presentFact(fact)) : blocks(none);
}

export function presentExport({ path, before, after }: FactExport): Block[] {
  const [old, next] = [before, after].map((text) => text.split(/\r?\n/).filter(Boolean)) as [string[], string[]];
  const removed = difference(old, next).map((text) => ({ text: `- ${text}`, tone: 'bad' as const }));
  const added = difference(next, old).map((text) => ({ text: `+ ${text}`, tone: 'good' as const }));
  return blocks(section(path, ...removed, ...added));
}

function standingOf({ retiredTsMs, origin, source, confirmed }: RuleView): string {
  const from = origin && `from ${origin.author}`;
  if (retiredTsMs !== undefined) return [`retired ${day(retiredTsMs)}`, from].filter(Boolean).join(', ');
  return from ?? (source === 'added' ? 'added' : confirmed ? 'confirmed' : 'picked up');
}

export function presentRules(rules: RuleView[]): Block[] {
  const columns = {
    Id: ({ id }: RuleView) => ({ text: shortId(id), tone: 'note' as const }),
    Since: ({ tsMs }: RuleView) => day(tsMs),
    Standing: standingOf,
    Checked: ({ checkable }: RuleView) => (checkable ? 'yes' : 'no'),
    Rule: ({ text }: RuleView) => text,
  };
  const none = 'There are no rules yet. Add one with `waymark rules add "never commit to main"`.';
  return blocks(table(rules, columns, { main: 'Rule' }) || none);
}

export function worded({ text, origin }: StoredFact): string {
  return origin ? `${text} (from ${origin.author})` : text;
}

/** What was done to a rule, and which others that retired. */
export function presentChange(done: string, { replaced = [] }: Partial<EnactedRule>): Block[] {
  return blocks(done, ...replaced.map((rule) => `It replaces rule ${shortId(rule.id)}: ${worded(rule)}`));
}
