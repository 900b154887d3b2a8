import { UserError } from '../../../base/errors.ts';
import type { SessionRef } from '../../../protocol/journal.ts';
import { defineLog } from '../../../store/define-log.ts';
import { ERASED_NOTE } from '../../../store/notes-log.ts';
import type { RecordLog } from '../../../store/record-log.ts';
import type { StoredFact } from '../api.ts';
import { idOfWords } from '../remarks.ts';
import { contradict, withdraws } from './opposition.ts';
import { isFirm, rulesIn } from './pick-up.ts';

/** Far more than an agent can keep to; every call is checked against them all. */
const MOST_RULES = 200;

/** A workspace's stored facts. One that stops applying stays in it, so that no import brings it back. */
export const rulesLog = defineLog<StoredFact>({
  name: 'rules',
  noun: 'rule or fact',
  sources: ({ capsuleId, agentKind, agentSessionId, tsMs }) => ({
    ids: [capsuleId],
    stretch: agentKind && agentSessionId ? { agentKind, agentSessionId, fromTsMs: tsMs, toTsMs: tsMs } : undefined,
  }),
  text: ({ text }) => text,
  // Confirming made it the user's own, whatever becomes of the turn.
  // A retraction still holds for the other turns that said the same.
  remnant({ capsuleId: _, agentKind: __, agentSessionId: ___, ...fact }) {
    if (fact.confirmed) return fact;
    return fact.covers?.length ? { ...fact, text: ERASED_NOTE.text, reason: undefined, paths: undefined } : undefined;
  },
});

type Rules = RecordLog<StoredFact>;

/** When and where a prompt was said. */
export interface PromptContext extends SessionRef {
  tsMs: number;
  capsuleId?: string;
}

/** Oldest first. */
export function activeRules(rules: Rules): StoredFact[] {
  return rules
    .all()
    .filter(({ retiredTsMs, kind = 'rule' }) => retiredTsMs === undefined && kind === 'rule')
    .sort((one, other) => one.tsMs - other.tsMs);
}

/** The active rules, but for a teammate's that goes against one of the user's own. */
export function rulesInForce(rules: Rules): StoredFact[] {
  const active = activeRules(rules);
  const yields = (rule: StoredFact): boolean => active.some((own) => !own.origin && contradict(own.text, rule.text));
  return active.filter((rule) => !rule.origin || !yields(rule));
}

/** Whether a stored time came before a prompt's. One that still lies ahead is from a wrong clock, and did. */
function precedes(storedTsMs: number, saidTsMs: number): boolean {
  return storedTsMs < saidTsMs || (storedTsMs > Date.now() && saidTsMs <= Date.now());
}

function opposedTo(rules: StoredFact[], { id, text }: Pick<StoredFact, 'id' | 'text'>): StoredFact[] {
  return rules.filter((other) => other.id !== id && contradict(text, other.text));
}

function put(rules: Rules, rule: StoredFact, replaced: StoredFact[], tsMs: number): void {
  rules.put(...replaced.map((other) => ({ ...other, retiredTsMs: tsMs, replacedBy: rule.id })), rule);
}

/** Makes a rule the user's own, in place of those that contradict it. An explicit act wins whatever their dates. */
export function confirmRule(rules: Rules, given: StoredFact, tsMs: number): StoredFact & { replaced: StoredFact[] } {
  const rule = { ...given, confirmed: true, origin: undefined };
  const replaced = opposedTo(activeRules(rules), rule);
  put(rules, rule, replaced, tsMs);
  return { ...rule, replaced };
}

export function addRule(
  rules: Rules,
  text: string,
  tsMs: number,
  details?: Partial<StoredFact>,
): StoredFact & { replaced: StoredFact[] } {
  if (activeRules(rules).length >= MOST_RULES) {
    throw new UserError(`A workspace holds at most ${MOST_RULES} rules. Remove one with \`waymark rules remove\`.`);
  }
  return confirmRule(rules, { ...details, id: idOfWords(text), text, tsMs, source: 'added', confirmed: true }, tsMs);
}

/** Stores a rule from a prompt. Of two that contradict each other the later stands, whichever arrived first. */
function enact(rules: Rules, rule: StoredFact): void {
  const opposed = opposedTo(rules.all(), rule).filter(({ kind = 'rule' }) => kind === 'rule');
  const isEarlier = ({ tsMs }: StoredFact): boolean => tsMs === rule.tsMs || precedes(tsMs, rule.tsMs);
  const overruledBy = opposed.find((other) => !isEarlier(other) && !other.origin);
  const replaced = opposed.filter((other) => isEarlier(other) && other.retiredTsMs === undefined);
  put(rules, { ...rule, retiredTsMs: overruledBy?.tsMs }, replaced, Math.min(rule.tsMs, Date.now()));
}

function pickUp(rules: Rules, text: string, occasion: PromptContext): void {
  const known = rules.get(idOfWords(text));
  const rule: StoredFact = { id: idOfWords(text), text, source: 'prompt', confirmed: false, ...occasion };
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
export function hear(rules: Rules, said: string[], occasion: PromptContext): StoredFact[] {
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
    const inTheWay = opposedTo(active, { id: idOfWords(text), text }).filter(({ confirmed }) => confirmed);
    for (const rule of inTheWay) upheld.add(rule);
    if (inTheWay.length === 0) pickUp(rules, text, occasion);
  }
  return [...upheld];
}
