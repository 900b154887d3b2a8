import { UserError } from '../../base/errors.ts';
import { hash } from '../../base/hash.ts';
import type { SessionRef } from '../../protocol/journal.ts';
import type { Rule } from '../../protocol/memory.ts';
import { RecordLog } from '../../store/record-log.ts';
import { perWorkspace } from '../../store/workspace.ts';
import { contradict, withdraws } from './opposition.ts';
import { isFirm, rulesIn } from './pick-up.ts';

/** Far more than an agent can keep to; every call is checked against them all. */
const MOST_RULES = 200;

/** A workspace's `rules.jsonl`. A rule that stops applying stays in it, so that no import brings it back. */
export const rulesOf = perWorkspace((workspace) => new RecordLog<Rule>(workspace.path('rules.jsonl')));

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

/** Stores a rule. Of two that contradict each other the later stands, whichever arrived first. */
function enact(rules: Rules, rule: Rule): Rule {
  const opposed = rules.all().filter((other) => other.id !== rule.id && contradict(rule.text, other.text));
  const overruledBy = opposed.find((other) => other.tsMs > rule.tsMs && !other.origin);
  const replaced = opposed.filter((other) => other.tsMs <= rule.tsMs && other.retiredTsMs === undefined);
  const stored = { ...rule, retiredTsMs: overruledBy?.tsMs };
  rules.put(...replaced.map((other) => ({ ...other, retiredTsMs: rule.tsMs })), stored);
  return stored;
}

export function addRule(rules: Rules, text: string, tsMs: number): Rule {
  if (activeRules(rules).length >= MOST_RULES) {
    throw new UserError(`A workspace holds at most ${MOST_RULES} rules. Remove one with \`waymark rules remove\`.`);
  }
  return enact(rules, { id: ruleId(text), text, tsMs, source: 'added', confirmed: true });
}

function pickUp(rules: Rules, text: string, occasion: Occasion): void {
  const known = rules.get(ruleId(text));
  const rule: Rule = { id: ruleId(text), text, source: 'prompt', confirmed: false, ...occasion };
  if (!known || known.origin) {
    if (activeRules(rules).length < MOST_RULES) enact(rules, rule);
  } else if (occasion.tsMs > (known.retiredTsMs ?? known.tsMs)) {
    const stands = known.retiredTsMs === undefined;
    if (!stands || known.source === 'prompt') enact(rules, { ...rule, confirmed: stands && known.confirmed });
  } else if (occasion.tsMs === known.tsMs && occasion.capsuleId && occasion.capsuleId !== known.capsuleId) {
    rules.put({ ...known, capsuleId: occasion.capsuleId });
  }
}

/** Brings the rules up to date with what the user said. Hearing the same prompt again changes nothing. */
export function hear(rules: Rules, said: string[], occasion: Occasion): void {
  const withdrawn = activeRules(rules).filter(
    ({ text, tsMs }) => tsMs < occasion.tsMs && said.some((sentence) => withdraws(sentence, text) && isFirm(sentence)),
  );
  if (withdrawn.length > 0) rules.put(...withdrawn.map((rule) => ({ ...rule, retiredTsMs: occasion.tsMs })));
  const permits = (sentence: string): boolean => withdrawn.some(({ text }) => withdraws(sentence, text));
  for (const text of rulesIn(said.filter((sentence) => !permits(sentence)))) pickUp(rules, text, occasion);
}

/** The rule whose id is or starts with `prefix`. */
export function findRule(rules: Rules, prefix: string): Rule {
  const [rule, another] = activeRules(rules).filter(({ id }) => id.startsWith(prefix));
  if (!rule) throw new UserError(`There is no rule ${prefix}. \`waymark rules\` lists them.`);
  if (another) throw new UserError(`More than one rule starts with ${prefix}. Give more of the id.`);
  return rule;
}
