import { anyOf, CONTRAST, GUESS, isStatement, QUESTION, REASON, withoutOpener } from './cues.ts';
import { passesOver } from './report.ts';
import type { Sentence } from './sentences.ts';

const CHOICE = anyOf(
  /\b(?:we|I)(?:'ll| will|'re going to| are going to|'m going to) (?:now |just |instead )?(?:use|go with|rely on|stick|stay|keep|switch|adopt|standardi[sz]e|store|migrate|drop|not use)\b/,
  /\b(?:we|I)(?:'ve| have)? (?:decided|chose|chosen|opted|settled on|went with|picked|agreed (?:to|on)|standardi[sz]ed)\b/,
  /\b(?:we|I)(?:'re| are|'m| am) (?:now )?(?:going with|choosing|opting|settling on|sticking|staying|switching|moving to|migrating|replacing|dropping|adopting|keeping)\b/,
  /\bwe(?:'ll| will) (?!need|have|see|get|be\b)\w+ .*\b(?:because|rather than|instead of)\b|^(?:we(?:'re| are) )?using [^,;]{1,80} because (?!this\b)/,
  /^we now use\b|^the (?:best|right) (?:choice|option|fit)(?: here)? is\b|^(?:I|we) (?:moved .* to|used) .* because\b/,
  /^(?:I|we) [^;]{1,100} (?:and|but|so) (?:chose|picked|went with|settled on|opted for|decided)\b/,
  /\b(?:I|we) ended up (?:using|going with|choosing)\b|\bthe (?:final )?decision (?:is|was) to\b|^(?:the|our) plan is to use\b/,
  /^(?!(?:that|this|it|which)\b)[^,;:]{1,40} is the (?:best|better|right) (?:choice|option|fit)\b/,
  /\bwill be (?:stored|kept|hosted|served|deployed|written) (?:in|on|as|with) .*\b(?:because|since|rather than|instead of)\b/,
  // One that ends in a colon only announces the work.
  /^(?:I(?:'ll| will) (?!need|have|see|get|wait|leave|skip|be\b)|the best approach is ).*\b(?:because|since|rather than|instead of) .*[^:]$/,
  /^(?:decided|chose|opted|settled on|went with|going with|sticking with|(?:final |the )?decision(?::| is)|we won't use)/,
  /\blet'?s (?:just |instead )?(?:use|go with|stick|stay|keep|switch|adopt|standardi[sz]e|store|migrate|drop|not use|go back to|move to)\b/,
  /^(?:(?:we|I)(?:'ve| have)? )?(?:switch|migrat)(?:ed|ing) (?:[^,;]{1,60} )?(?:to|from)\b/,
);
/** Orders that settle a matter when the user gives them, or when the agent answers "which?" with one. */
const ORDER = anyOf(
  /^(?:don't|do not) use (?!it\b|that\b|this\b)[^,;]{1,60}[,;] (?:just )?(?:use|write|go with|stick)\b/,
  /^(?:just |now |we should )?(?:go with|stick (?:with|to)|(?:switch|migrate) (?:[^,;]{1,60} )?to|go back to)\b/,
  /^(?:just |now |we (?:should |now )?)?use (?![^,;]*\b(?:agent|skill|tool|mcp)\b)[^;]{1,80}\b(?:for|because|since|instead|not|rather)\b/,
);
const ACTS =
  /^(?:we should (?!have\b|be\b|see\b|get\b)\w+|(?:just )?(?:use|keep|store|put|make|return|call|move|run|read|write|pass|do|go|deploy|host|let'?s))\b/i;
/** In a longer reply, "I'll use X" is mostly a word on the way to the real result. */
const SHORT_REPLY = 6;
/** An agent's word on how it is going about the task. Without an option or a reason beside it, it settles nothing. */
const CONDUCT = /\bI(?:'ll| will|'m| am) (?:keep|stay)(?:ing)? (?!with\b|on\b|using\b)/;
const DECISION_SECTION = /^(?:key |design |final )*decisions?(?: outcome)?:?$/i;

function isOrder(text: string): boolean {
  return (ORDER.test(text) && !/^use [^,;]{1,40} or /i.test(text)) || (ACTS.test(text) && CONTRAST.test(text));
}

/** The last choice that the user states: a later one corrects an earlier. */
export function usersChoice(prompt: Sentence[]): Sentence | undefined {
  return prompt.findLast((sentence) => {
    const text = withoutOpener(sentence.text);
    return (CHOICE.test(text) || isOrder(text)) && isStatement(sentence);
  });
}

/** The last choice that the agent states. When the user asked which to take, an opening "Use X" is one. */
export function agentsChoice(reply: Sentence[], wasAsked: boolean): Sentence | undefined {
  const choices = reply.filter((sentence) => {
    const text = withoutOpener(sentence.text);
    const answers =
      wasAsked && !sentence.inList && sentence.line === reply[0]?.line && (isOrder(text) || /^use \S+$/i.test(text));
    if (reply.length > SHORT_REPLY && /^I(?:'ll| will)\b/.test(text) && !CONTRAST.test(text)) return false;
    if (CONDUCT.test(text) && !CONTRAST.test(text) && !REASON.test(text)) return false;
    const isDoneLater = (): boolean => reply.some((later) => later.line > sentence.line && passesOver(later.text));
    if (/^I(?:'ll| will)\b/.test(text) && isDoneLater()) return false;
    return (CHOICE.test(text) || answers || DECISION_SECTION.test(sentence.under)) && isStatement(sentence);
  });
  return choices.findLast(({ text, inList }) => !inList && CHOICE.test(withoutOpener(text))) ?? choices[0];
}

const ADVICE =
  /^(?:I(?:'d| would)? (?:recommend|suggest)|I(?:'d| would) (?:go with|use|pick|choose)|my recommendation is)\b/i;

/** What the agent advises in answer to a question, unless it hedges or ends by asking whether to go on. */
export function adviceIn(reply: Sentence[]): Sentence | undefined {
  if (QUESTION.test(reply.at(-1)?.text ?? '')) return undefined;
  return reply.find(({ text }) => ADVICE.test(withoutOpener(text)) && !GUESS.test(text.split(REASON)[0] ?? ''));
}
