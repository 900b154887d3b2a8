import { day } from '../../base/text.ts';
import type { Capsule } from '../../protocol/capsule.ts';
import type { RecordedCall } from '../../protocol/tool-call.ts';
import type { Finding } from '../../protocol/verdict.ts';
import { inert, quote } from '../../text/note-text.ts';
import { same, sharedCount, termsOf, within } from '../../text/terms.ts';
import { readCall } from '../../tools/read-call.ts';
import { alike, matterIn, optionTerms, type Stance } from '../capsules/decisions/stance.ts';
import { optionsIn } from '../capsules/extract/options.ts';
import { breachesOf, packagesAdded, type Situation } from '../guard/rules/breach.ts';
import { constraintsOf } from '../guard/rules/constraints.ts';
import { RULE_LIMIT, type StoredFact } from './api.ts';
import { asksAgainst } from './rules/opposition.ts';
import { isFirm } from './rules/pick-up.ts';

/** Each leaves room for the rest of a note. */
const QUOTED = { breach: 140, decision: 220, reason: 160, author: 40 };
/** With these words the user shows that they know they are changing something. */
const KNOWINGLY = /\b(?:instead|after all|actually|changed? (?:of plans?|my mind)|scratch that|from now on|I know)\b/i;

function ruleFinding(rule: StoredFact, breach: string, deny = false): Finding {
  const who = rule.origin ? `${inert(rule.origin.author, QUOTED.author)}, a teammate,` : 'the user';
  const said = `On ${day(rule.tsMs)} ${who} set this rule: ${quote(rule.text, RULE_LIMIT)}`;
  const ending = deny ? ` The strict rules policy denies the call; the user can lift rule ${rule.id.slice(0, 8)}.` : '';
  return {
    cause: 'decision_conflict',
    key: `decision_conflict:${rule.id}`,
    text: `${inert(breach, QUOTED.breach)}. ${said}${ending}`,
    evidence: [`rule ${rule.id}`, breach],
    capsuleIds: rule.capsuleId ? [rule.capsuleId] : [],
    recordIds: [rule.id],
    ...(deny && { deny }),
  };
}

/** Says that a prompt spoke against a confirmed rule, and did not change it. */
export function upheldFinding(rule: StoredFact): Finding {
  const finding = ruleFinding(rule, 'This request goes against a confirmed rule, which no prompt changes');
  const text = `${finding.text} It stands until the user runs \`waymark rules remove ${rule.id.slice(0, 8)}\`.`;
  return { ...finding, key: `${finding.key}#upheld`, text };
}

/** Starts the key of a note that says that a rule was replaced. */
export const REPLACED = 'replaced:';

/** It amends the brief, and is no sign of trouble. */
export function replacementFinding(old: StoredFact, rule: StoredFact): Finding {
  const whose = old.origin ? `the rule of ${inert(old.origin.author, QUOTED.author)}, a teammate,` : 'the rule';
  return {
    cause: 'brief',
    key: `${REPLACED}${old.id}#${old.retiredTsMs}`,
    text: `The user's rule ${quote(rule.text, QUOTED.decision)} has replaced ${whose} ${quote(old.text, QUOTED.decision)}, which no longer applies.`,
    evidence: [`rule ${rule.id}`, `rule ${old.id}`],
    capsuleIds: [rule, old].flatMap(({ capsuleId }) => capsuleId ?? []),
    recordIds: [rule.id, old.id],
  };
}

/** With `strict`, a call against a rule that this user added or confirmed is denied. */
export function callAgainstRules(
  call: RecordedCall,
  rules: StoredFact[],
  situation: Situation,
  strict: boolean,
): Finding[] {
  if (rules.length === 0) return [];
  const breachOf = breachesOf(call, situation);
  return rules.flatMap((rule) => {
    const breach = constraintsOf(rule.text).map(breachOf).find(Boolean);
    return breach ? [ruleFinding(rule, breach, strict && rule.confirmed && !rule.origin)] : [];
  });
}

export function promptAgainstRules(said: string[], rules: StoredFact[]): Finding[] {
  return rules
    .filter(({ text }) => said.some((sentence) => asksAgainst(sentence, text)))
    .map((rule) => ruleFinding(rule, 'This request goes against a standing rule'));
}

/** "Can you set up X?" asks for X as "use X" does. */
function asOrder(sentence: string): string {
  return sentence
    .replace(/^(?:can|could|would) you (?:please )?(.*?)\??$/i, '$1')
    .replace(/^(?:set up|install) /i, 'use ');
}

/** The standing choices that turned down an option which the prompt now asks for, on the same matter. */
export function promptAgainstChoices(said: string[], stances: Stance[]): Stance[] {
  const prompt = said.join(' ');
  if (KNOWINGLY.test(prompt)) return [];
  const mentioned = termsOf(prompt);
  return said
    .map(asOrder)
    .filter(isFirm)
    .flatMap((sentence) => {
      const wanted = optionTerms(optionsIn(sentence).chosen ?? '');
      const matter = matterIn(sentence, [wanted]);
      const isAbout = (stance: Stance): boolean => {
        if (matter.size === 0) return stance.isNamed;
        return stance.matter.size > 0 ? alike(matter, stance.matter) : sharedCount(matter, stance.context) > 0;
      };
      return stances.filter(
        (stance) =>
          stance.rejected.some((option) => same(option, wanted)) &&
          !within(stance.chosen, mentioned) &&
          isAbout(stance),
      );
    });
}

/** The standing choices that turned down a package which the call installs, unless the prompt named it. */
export function callAgainstChoices(call: RecordedCall, prompt: string, stances: () => Stance[]): Stance[] {
  const added = readCall(call).commands.flatMap(packagesAdded);
  const unasked = added.map(termsOf).filter((name) => !within(name, termsOf(prompt)));
  const isTurnedDown = (option: ReadonlySet<string>): boolean => unasked.some((name) => same(name, option));
  return unasked.length === 0 ? [] : stances().filter(({ rejected }) => rejected.some(isTurnedDown));
}

export function choiceFinding(capsule: Capsule, subject: 'This request' | 'This call'): Finding {
  const { id, tsMs, decision, rationale, rejected, decidedBy, origin } = capsule;
  const who = origin ? `${inert(origin.author, QUOTED.author)}, a teammate,` : `the ${decidedBy}`;
  const reason = rationale ? ` The reason: ${quote(rationale, QUOTED.reason)}` : '';
  return {
    cause: 'decision_conflict',
    key: `decision_conflict:${id}`,
    text: `${subject} takes an option that was turned down. On ${day(tsMs)} ${who} decided: ${quote(decision, QUOTED.decision)}${reason}`,
    evidence: [`capsule ${id}`, `turned down: ${rejected.join(', ')}`],
    capsuleIds: [id],
  };
}
