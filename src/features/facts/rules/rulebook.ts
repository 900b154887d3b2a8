import { UserError } from '../../../base/errors.ts';
import { hash } from '../../../base/hash.ts';
import type { SessionRef } from '../../../protocol/journal.ts';
import { defineLog } from '../../../store/define-log.ts';
import type { RecordLog } from '../../../store/record-log.ts';
import type { Rule } from '../../capsules/api.ts';
import { contradict, withdraws } from './opposition.ts';
import { isFirm, rulesIn } from './pick-up.ts';

/** Far more than an agent can keep to; every call is checked against them all. */
const MOST_RULES = 200;

/** A workspace's `rules.jsonl`. A rule that stops applying stays in it, so that no import brings it back. */
export const rulesLog = defineLog<Rule>({
  name: 'rules',
  noun: 'rule',
  sources: ({ capsuleId, agentKind, agentSessionId, tsMs }) => ({
    ids: [capsuleId],
    stretch: agentKind && agentSessionId ? { agentKind, agentSessionId, fromTsMs: tsMs, toTsMs: tsMs } : undefined,
  }),
  text: ({ text }) => text,
  // Confirming made it the user's own, whatever becomes of the turn.
  remnant: ({ capsuleId: _, agentKind: __, agentSessionId: ___, ...rule }) => (rule.confirmed ? rule : undefined),
});

type Rules = RecordLog<Rule>;

/** When and where a prompt was said. */
export interface Occasion extends SessionRef {
  tsMs: number;
  capsuleId?: string;
}

/** The same for the same words, whatever their case, spacing and closing punctuation. */
export function ruleId(text: string): string {
  return hash(
    'rule',
    text
      .toLowerCase()
      .replace(/\s+/g, ' ')
      .replace(/[.! ]+$/, ''),
  );
}

/** Oldest first. */
export function activeRules(rules: Rules): Rule[] {
  return rules
    .all()
    .filter(({ retiredTsMs }) => retiredTsMs === undefined)
    .sort((one, other) => one.tsMs - other.tsMs);
}

/** The active rules, but for a teammate's that goes against one of the user's own. */
export function rulesInForce(rules: Rules): Rule[] {
  const active = activeRules(rules);
  const yields = (rule: Rule): boolean => active.some((own) => !own.origin && contradict(own.text, rule.text));
  return active.filter((rule) => !rule.origin || !yields(rule));
}

/** Whether a stored time came before a prompt's. One that still lies ahead is from a wrong clock, and did. */
function precedes(storedTsMs: number, saidTsMs: number): boolean {
  return storedTsMs < saidTsMs || (storedTsMs > Date.now() && saidTsMs <= Date.now());
}

function opposedTo(rules: Rule[], { id, text }: Pick<Rule, 'id' | 'text'>): Rule[] {
  return rules.filter((other) => other.id !== id && contradict(text, other.text));
}

function put(rules: Rules, rule: Rule, replaced: Rule[], tsMs: number): void {
  rules.put(...replaced.map((other) => ({ ...other, retiredTsMs: tsMs, replacedBy: rule.id })), rule);
}

/** Makes a rule the user's own, in place of those that contradict it. An explicit act wins whatever their dates. */
export function confirmRule(rules: Rules, given: Rule, tsMs: number): Rule & { replaced: Rule[] } {
  const rule = { ...given, confirmed: true, origin: undefined };
  const replaced = opposedTo(activeRules(rules), rule);
  put(rules, rule, replaced, tsMs);
  return { ...rule, replaced };
}

export function addRule(rules: Rules, text: string, tsMs: number): Rule & { replaced: Rule[] } {
  if (activeRules(rules).length >= MOST_RULES) {
    throw new UserError(`A workspace holds at most ${MOST_RULES} rules. Remove one with \`waymark rules remove\`.`);
  }
  return confirmRule(rules, { id: ruleId(text), text, tsMs, source: 'added', confirmed: true }, tsMs);
}

/** Stores a rule from a prompt. Of two that contradict each other the later stands, whichever arrived first. */
function enact(rules: Rules, rule: Rule): void {
  const opposed = opposedTo(rules.all(), rule);
  const isEarlier = ({ tsMs }: Rule): boolean => tsMs === rule.tsMs || precedes(tsMs, rule.tsMs);
  const overruledBy = opposed.find((other) => !isEarlier(other) && !other.origin);
  const replaced = opposed.filter((other) => isEarlier(other) && other.retiredTsMs === undefined);
  put(rules, { ...rule, retiredTsMs: overruledBy?.tsMs }, replaced, Math.min(rule.tsMs, Date.now()));
}

function pickUp(rules: Rules, text: string, occasion: Occasion): void {
  const known = rules.get(ruleId(text));
  const rule: Rule = { id: ruleId(text), text, source: 'prompt', confirmed: false, ...occasion };
  if (!known || known.origin) {
    if (activeRules(rules).length < MOST_RULES) enact(rules, rule);
  } else if ([known.tsMs, known.retiredTsMs ?? known.tsMs].every((tsMs) => precedes(tsMs, occasion.tsMs))) {
    if (known.retiredTsMs !== undefined || !known.confirmed) enact(rules, rule);
  } else if (occasion.tsMs === known.tsMs && occasion.capsuleId && occasion.capsuleId !== known.capsuleId) {
    rules.put({ ...known, capsuleId: occasion.capsuleId });
  }
}

/**
 * Brings the rules up to date with what the user said. Hearing the same prompt again changes nothing.
 * Any prompt may hold someone else's words, so none changes a confirmed rule: it returns those that it speaks against.
 */
export function hear(rules: Rules, said: string[], occasion: Occasion): Rule[] {
  const active = activeRules(rules);
  const takenBack = active.filter(
    ({ text, tsMs }) =>
      precedes(tsMs, occasion.tsMs) && said.some((sentence) => withdraws(sentence, text) && isFirm(sentence)),
  );
  const upheld = new Set(takenBack.filter(({ confirmed }) => confirmed));
  const withdrawn = takenBack.filter(({ confirmed }) => !confirmed);
  const retiredTsMs = Math.min(occasion.tsMs, Date.now());
  if (withdrawn.length > 0) rules.put(...withdrawn.map((rule) => ({ ...rule, retiredTsMs })));
  const permits = (sentence: string): boolean => takenBack.some(({ text }) => withdraws(sentence, text));
  for (const text of rulesIn(said.filter((sentence) => !permits(sentence)))) {
    const inTheWay = opposedTo(active, { id: ruleId(text), text }).filter(({ confirmed }) => confirmed);
    for (const rule of inTheWay) upheld.add(rule);
    if (inTheWay.length === 0) pickUp(rules, text, occasion);
  }
  return [...upheld];
}

/** The rule whose id is or starts with `prefix`. */
export function findRule(rules: Rules, prefix: string): Rule {
  const [rule, another] = activeRules(rules).filter(({ id }) => id.startsWith(prefix));
  if (!rule) throw new UserError(`There is no rule ${prefix}. \`waymark rules\` lists them.`);
  if (another) throw new UserError(`More than one rule starts with ${prefix}. Give more of the id.`);
  return rule;
}
