import { termsOf, within } from '../../../text/terms.ts';
import { NARRATION, OFFER, QUESTION, withoutOpener } from './cues.ts';
import { capitalised, completed, plain, type Sentence, wordCount } from './sentences.ts';

/** A prompt this short fits in the field, and is kept whole. */
const SHORT_PROMPT_WORDS = 40;
/** Below this a request rarely says what it is about, so its neighbour joins it. */
const SELF_CONTAINED_WORDS = 14;
/** A longer prompt says enough by itself, even if it starts with "yes". */
const ASSENT_WORDS = 10;
/** An offer that still waits for its answer stands at the end of a reply. */
const CLOSING_SENTENCES = 3;
/** An offer with fewer telling words ("update the config") does not say what it is about. */
const SPECIFIC_TERMS = 3;

const ASSENT_WORD =
  /\b(?:y|yes|yeah|yep|yup|ok|okay|sure|please|pls|go (?:ahead|on|for it)|(?:do|apply|implement|fix|add|try|improve|change|update) (?:it|that|this|so|them|those|both|all)|do|proceed|continue|sounds (?:good|great)|looks good|lgtm|agreed?|I agree|makes sense|(?:that )?works for me|that works|ship it|let'?s|go with (?:that|it|your \w+)|great|good|perfect|thanks|and|now|then)\b/gi;
const AGREES_FIRST = /^(?:yes|yeah|yep|yup|sure|go ahead|(?:ok(?:ay)?,? )?(?:let'?s |please )?do (?:it|that|this))\b/i;
const PICK =
  /^(?:yes )?(?:(?:let'?s |please )?(?:go with|do|use|try|take|implement) )?(?:the )?(?:option |approach |number |#)?([1-9a-d])\W*(?:please\W*)?$/i;
const PICK_BY_PLACE =
  /^(?:(?:let'?s )?(?:go with|do|use|take) )?(?:the )?(first|second|third)(?: one| option| approach)\W*(?:please\W*)?$/i;
const PLACES = ['first', 'second', 'third'];
const OFFER_OPENING =
  /^(?:or |so )?(?:(?:do you |would you )?(?:want|like) me to|(?:shall|should|can) (?:I|we)|would you like to|do you want to|I can|let me know if you(?:'d like| want) me to) (?:also |just |go ahead and )?/i;
const RECOMMENDATION =
  /^(?:my (?:recommendation|suggestion)(?: is(?: to)?|:)|(?:I|we)(?:'d| would)? (?:recommend|suggest|propose)|(?:I|we)(?:'d| would)(?= (?:use|go with))|(?:we|you) (?:could|should)(?= (?:use|switch|go with))) /i;
const PROPOSAL = /\b(?:(?:fix|solution|plan|approach)(?: is| would be|:)|I(?:'ll|'d| would)|recommend\w*|suggest\w*)/i;
const OPINION =
  /^(?:what(?: do you think|'s your| is your)|wdyt|thoughts|any ideas|does that make sense)[\w ]{0,12}\?$/i;
const REQUEST =
  /\b(?:(?:can|could|would|will) (?:you|we)|please|let'?s|(?:I|we) (?:want|need|would like|should|have to)|I'd (?:like|love)|help me)\b|^(?:add|build|change|check|commit|convert|create|debug|delete|explain|find|fix|implement|investigate|make|migrate|move|refactor|remove|rename|replace|review|run|set up|show|switch|update|use|write)\b/i;

/** What a bare "yes" or "option 2" agrees to. */
export interface Agreement {
  goal: string;
  /** The recommendation or option that the user took, if the offer held a choice. */
  choice?: string;
}

function isAssent(prompt: string): boolean {
  const thanksOnly = /^(?:great|good|perfect|thanks|\W)+$/i.test(prompt);
  return wordCount(prompt) <= ASSENT_WORDS && !thanksOnly && !/[\p{L}\d?]/u.test(prompt.replace(ASSENT_WORD, ''));
}

function pickedOption(label: string, reply: string): string | undefined {
  const lines = reply.split('\n').map((line) => plain(line.replace(/^#+/, '')));
  const named = new RegExp(`^(?:- )?(?:option|approach) ${label}\\b[.:) —–-]*`, 'i');
  const numbered = new RegExp(`^\\(?${label}[.)] `, 'i');
  const pattern = lines.some((line) => named.test(line)) ? named : numbered;
  return lines.findLast((line) => pattern.test(line))?.replace(pattern, '');
}

/** The last sentence that opens with a pattern, as a statement and without that opening. */
function lastStated(sentences: Sentence[], opening: RegExp): string | undefined {
  const sentence = sentences.findLast(({ text }) => opening.test(text));
  return sentence && capitalised(completed(sentences, sentence).replace(opening, '').replace(/\?$/, '.'));
}

/** "SSE is simpler, so I'd use SSE", turned round so that the choice comes first. */
function lastConcluded(sentences: Sentence[]): string | undefined {
  const pattern = /^(.+), so (?:I|we)(?:'d| would) ((?:use|go with) (?!it\b|that\b).+?)\.?$/i;
  const [, reason, choice] = pattern.exec(sentences.findLast(({ text }) => pattern.test(text))?.text ?? '') ?? [];
  return choice && capitalised(`${choice} because ${reason}.`);
}

function lastProposal(sentences: Sentence[]): string | undefined {
  const proposal = sentences.findLast(
    ({ text }) => PROPOSAL.test(text) && !QUESTION.test(text) && !NARRATION.test(text),
  );
  return proposal && completed(sentences, proposal);
}

/** Undefined unless the prompt only agrees to something in the reply before it. */
export function agreementOf(prompt: string, reply: string, read: (text: string) => Sentence[]): Agreement | undefined {
  if (prompt === '' || reply === '' || wordCount(prompt) > ASSENT_WORDS) return undefined;
  const place = PICK_BY_PLACE.exec(withoutOpener(prompt))?.[1]?.toLowerCase();
  const label = place ? `${PLACES.indexOf(place) + 1}` : PICK.exec(withoutOpener(prompt))?.[1];
  const option = label && pickedOption(label, reply);
  if (option) return { goal: option, choice: option };
  if (!isAssent(prompt)) return undefined;

  const sentences = read(reply);
  const choice = lastStated(sentences, RECOMMENDATION) ?? lastConcluded(sentences);
  const lastWord = sentences.findLast(({ text }) => OFFER.test(text) || QUESTION.test(text)) ?? sentences.at(-1);
  const offer = lastStated(sentences, OFFER_OPENING);
  // "Shall I go ahead?" leaves it to an earlier sentence to say with what.
  const isVague = termsOf(offer ?? '').size < SPECIFIC_TERMS;
  const proposal = choice ?? (isVague ? lastProposal(sentences) : undefined);
  const goal =
    [termsOf(offer ?? '').size > 1 || !proposal ? offer : '', proposal].filter(Boolean).join(' ') || lastWord?.text;
  return goal ? { goal, choice } : undefined;
}

/** For a prompt that agrees and then goes on ("Yes, and add a test"), the offer that it takes up. */
export function offerTakenUp(prompt: string, reply: string, read: (text: string) => Sentence[]): string | undefined {
  const closing = AGREES_FIRST.test(prompt) ? read(reply).slice(-CLOSING_SENTENCES) : [];
  const offer = lastStated(closing, OFFER_OPENING);
  return offer && !within(termsOf(offer), termsOf(prompt)) ? offer : undefined;
}

/** The sentence of a prompt that asks for something, with the context that it needs. */
export function goalOf(prompt: Sentence[]): string {
  const said = prompt.filter(({ text }) => withoutOpener(text) !== '' && !OPINION.test(text));
  const asks = ({ text }: Sentence): boolean => REQUEST.test(withoutOpener(text)) || QUESTION.test(text);
  const request = said.find(asks) ?? said[0];
  if (!request) return prompt.map(({ text }) => text).join(' ');

  const whole = said.map(({ text }) => text).join(' ');
  if (wordCount(whole) <= SHORT_PROMPT_WORDS) return capitalised(withoutOpener(whole));

  const parts = [request];
  if (wordCount(request.text) < SELF_CONTAINED_WORDS || request !== said[0]) {
    const neighbour = request === said[0] ? said[1] : said[0];
    const inItsList = neighbour?.inList && request.text.endsWith(':');
    if (neighbour && !inItsList) parts.splice(request === said[0] ? 1 : 0, 0, neighbour);
  }
  return capitalised(withoutOpener(parts.map((part) => completed(said, part)).join(' ')));
}
