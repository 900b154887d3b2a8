import type { Extract } from '../../../protocol/capsule.ts';
import { same, termsOf, within } from '../../../text/terms.ts';
import { adviceIn, agentsChoice, usersChoice } from './choice.ts';
import { isStatement, QUESTION, SUCCESS_CLAIM, withoutOpener } from './cues.ts';
import { ANNOUNCEMENT } from './next-steps.ts';
import { nameAt, optionsIn, rejectedIn } from './options.ts';
import { reasonAround, reasonImplied, splitReason } from './reason.ts';
import { passesOver, reportIn, reportsChange, type Work } from './report.ts';
import { capitalised, completed, type Sentence, wordCount } from './sentences.ts';

/** A shorter report ("Files renamed.") needs the sentence after it. */
const FULL_REPORT_WORDS = 9;

/** What was turned down is named within two sentences of the choice. */
const DISMISSAL_REACH = 2;
const DISMISSES =
  /\b(?:rejected|ruled (?:it )?out|decided against|overkill|so it's out|won't use it|did(?:n't| not) (?:go with|choose|pick))\b|^(?:I|we) (?:also )?(?:considered|tried) .* but /i;
const DISMISSED_SECTION =
  /^(?:(?:alternatives?|options) (?:considered|rejected)|rejected(?: alternatives| options)?):?$/i;

export type Conclusion = Pick<Extract, 'decision' | 'decidedBy' | 'rationale' | 'rejected'>;

function worded(message: Sentence[], sentence: Sentence): string {
  return capitalised(withoutOpener(completed(message, sentence)));
}

function chosen(text: string, decidedBy: 'user' | 'agent', otherReason = ''): Conclusion {
  // "Meilisearch: it is one binary" gives its reason without a "because".
  const { claim, reason = otherReason } = splitReason(
    text.replace(/(?<!^decision)(?:[:;]| [—–]) (?=it(?:'s)? )/i, ' because '),
  );
  return { decision: claim, decidedBy, rationale: reason, rejected: rejectedIn(claim) };
}

/** The options that a message turns down in the sentences beside a choice, or lists as turned down. */
function dismissedAround(message: Sentence[], sentence: Sentence): string[] {
  const at = message.indexOf(sentence);
  const beside = message.slice(Math.max(0, at - 1), at + 1 + DISMISSAL_REACH).filter((other) => other !== sentence);
  const listed = message.filter(({ under, inList }) => inList && DISMISSED_SECTION.test(under));
  const taken = termsOf(optionsIn(sentence.text).chosen ?? '');
  return [
    ...beside.filter(({ text }) => DISMISSES.test(text)).flatMap(({ text }) => rejectedIn(text)),
    ...listed.flatMap(({ text, line }, index) => (line === listed[index - 1]?.line ? [] : (nameAt(text) ?? []))),
  ].filter((name) => !within(termsOf(name), taken));
}

function stated(message: Sentence[], sentence: Sentence, by: 'user' | 'agent', asked: Set<string>): Conclusion {
  const choice = chosen(worded(message, sentence), by, reasonAround(sentence, message, asked));
  const rejected = [...choice.rejected, ...dismissedAround(message, sentence)];
  const options = termsOf([optionsIn(choice.decision).chosen, ...rejected, ...(by === 'agent' ? asked : [])].join(' '));
  return { ...choice, rejected, rationale: choice.rationale || (reasonImplied(sentence, message, options) ?? '') };
}

/** The two options of a prompt that ends in "REST or GraphQL?". */
function optionsAsked(prompt: Sentence[]): string[] {
  return /(\S+) or ([^\s?]+)[^?]{0,60}\?$/.exec(prompt.at(-1)?.text ?? '')?.slice(1) ?? [];
}

/** Taking one of two named options turns down the other. */
function withOtherRejected(choice: Conclusion, options: string[]): Conclusion {
  const taken = termsOf(optionsIn(choice.decision).chosen ?? '');
  const others = options.filter((option) => !within(termsOf(option), termsOf(choice.decision)));
  const tookOne = options.some((option) => same(termsOf(option), taken)) && taken.size > 0;
  return tookOne && choice.rejected.length === 0 ? { ...choice, rejected: others } : choice;
}

/** "REST or GraphQL?", answered with "REST, because…". */
function oneOfTwo(options: string[], reply: Sentence[]): Conclusion | undefined {
  const [answer] = reply;
  const [, taken = '', rest] = /^(\S+?)([,.](?: .*)?| because .*)$/.exec(withoutOpener(answer?.text ?? '')) ?? [];
  const others = options.filter((option) => option.toLowerCase() !== taken.toLowerCase());
  if (!answer || others.length !== 1 || /^(?:yes|not?)$/i.test(taken) || !isStatement(answer)) return undefined;
  return chosen(
    `${taken} rather than ${others[0]}${rest}`,
    'agent',
    reasonImplied(answer, reply, termsOf(options.join(' '))),
  );
}

/** A prompt's sentences, and those of them that are surely in the user's own voice. */
interface Asked {
  prompt: Sentence[];
  own: Sentence[];
}

/** The choice made in a turn, by either side. `accepted` is a recommendation that the prompt agreed to. */
export function choiceOf(
  { prompt, own }: Asked,
  reply: Sentence[],
  work: Work,
  accepted?: string,
): Conclusion | undefined {
  const wasAsked = prompt.some(({ text }) => QUESTION.test(text) || /^(?:pick|choose|decide)\b/i.test(text));
  const [inPrompt, inReply] = [usersChoice(own), agentsChoice(reply, wasAsked)];
  const options = optionsAsked(prompt);
  const agents = inReply
    ? withOtherRejected(stated(reply, inReply, 'agent', work.asked), options)
    : oneOfTwo(options, reply);
  const users = inPrompt ? stated(own, inPrompt, 'user', work.asked) : accepted ? chosen(accepted, 'user') : undefined;
  if (!users) return agents;
  // "Let's go with that" settles a matter without naming it.
  if (termsOf(users.decision).size === 0) return agents && { ...agents, decidedBy: 'user' };
  if (!agents) return { ...users, rationale: users.rationale || reasonIn(reply, users.decision) };

  const wanted = termsOf(optionsIn(users.decision).chosen ?? '');
  if (agents.rejected.some((name) => within(wanted, termsOf(name)))) return agents;
  const rejected = [...users.rejected, ...agents.rejected];
  const saysMore = within(termsOf(users.decision), termsOf(agents.decision));
  return {
    ...(saysMore ? agents : users),
    decidedBy: 'user',
    rationale: users.rationale || agents.rationale,
    rejected,
  };
}

/** The reason that a reply gives for the user's choice. */
function reasonIn(reply: Sentence[], decision: string): string {
  const option = termsOf(optionsIn(decision).chosen ?? '');
  const about = reply.filter((sentence) => within(option, termsOf(sentence.text)) && isStatement(sentence));
  return about.map(({ text }) => splitReason(text).reason).find(Boolean) ?? '';
}

function withoutSuccessClaims(text: string): string {
  const clauses = text.split(/(?=[;,] |(?<!,) and )/);
  return clauses.filter((clause) => !SUCCESS_CLAIM.test(clause)).join('');
}

/** The "Yes" or "No" that an answer starts with, which is no mere courtesy there. */
function yesOrNo(reply: Sentence[], sentence: Sentence): string {
  const [first] = reply;
  const word = first?.line === sentence.line && /^(Yes|No)(?:[,.!]| [—–-])/.exec(first.text)?.[1];
  return word && reply.indexOf(sentence) <= 1 ? `${word}. ` : '';
}

/** "Offsets were rejected because…" makes a choice of the report before it. */
function rulesOutNext(reply: Sentence[], sentence: Sentence): boolean {
  return /\b(?:(?:was|were) (?:rejected|ruled out) (?:because|since|as)|decided against)\b/i.test(
    reply[reply.indexOf(sentence) + 1]?.text ?? '',
  );
}

/** What was done or found, in a turn that states no choice. */
export function reportOf(reply: Sentence[], work: Work): Conclusion {
  const advice = work.edited ? undefined : adviceIn(reply);
  // It is kept in its own words, and is nobody's decision until the user accepts it.
  if (advice) return { ...stated(reply, advice, 'agent', work.asked), decidedBy: undefined };
  const sentence = reportIn(reply, work);
  if (!sentence) return { decision: '', rationale: '', rejected: [] };
  const whole = (work.edited ? '' : yesOrNo(reply, sentence)) + worded(reply, sentence);
  const text = work.checksFail ? withoutSuccessClaims(whole) : whole;
  const around = reasonAround(sentence, reply, work.asked);
  if (passesOver(sentence.text) && !work.checksFail) return chosen(text, 'agent', around);
  if (reportsChange(text) && !work.checksFail && rulesOutNext(reply, sentence))
    return stated(reply, sentence, 'agent', work.asked);

  const { claim, reason: rationale = around ?? '' } = sentence.text.endsWith(':') ? { claim: text } : splitReason(text);
  // In a finding ("it fails because…") the reason is the point, and stays in the sentence.
  const decision = reportsChange(claim) ? claim : text;
  const next = reply[reply.indexOf(sentence) + 1];
  const addsToIt =
    next?.line === sentence.line && next.text !== rationale && isStatement(next) && !ANNOUNCEMENT.test(next.text);
  const needsIt = addsToIt && wordCount(decision) < FULL_REPORT_WORDS && !SUCCESS_CLAIM.test(next.text);
  return { decision: needsIt ? `${decision} ${completed(reply, next)}` : decision, rationale, rejected: [] };
}
