import { clip } from '../../base/text.ts';
import type { Evidence, ToolCall } from '../../protocol/tool-call.ts';
import { type Fields, fields, objects, prose, strings, text } from './fields.ts';

// What the user says through a tool's result: answers, reasons for a refusal, and approved plans.

/** As many as the daemon takes with one call. */
const ITEMS_LIMIT = 20;
/** Holds the longest plans, and leaves a call with many answers small enough to send. */
const TEXT_LIMIT = 40_000;
/** Enough of a command to know it again. */
const CALL_LIMIT = 200;

const CLOSING_REMARK = /\. You can now continue with [^"]*$/;
const PREVIEW = / selected preview:\n[\s\S]*?(?= user notes: |$)/;
const NO_ANSWER = /^(?:Unanswered|\(no option selected\)|\(notes only\)|None of the above)$/;

/** Labels come one by one, or joined with commas and followed by the user's own words. */
function spelledOut(answer: string, options: Fields[]): string[] {
  const option = options
    .filter(({ label }) => typeof label === 'string' && `${answer}, `.startsWith(`${label}, `))
    .sort((a, b) => prose(b.label).length - prose(a.label).length)[0];
  if (!option) return answer && !NO_ANSWER.test(answer) ? [answer] : [];
  const chosen = [option.label, text(option.description)].filter(Boolean).join(': ');
  return [chosen, ...spelledOut(answer.slice(prose(option.label).length + 2), options)];
}

/** `given` finds what the user chose or wrote for one of the `questions` in a call's input. */
export function answers(input: unknown, given: (question: Fields, index: number) => unknown): Evidence[] {
  return objects(fields(input).questions).map((question, index) => ({
    kind: 'answer',
    about: text(question.question),
    text: strings([given(question, index)].flat())
      .flatMap((answer) => spelledOut(answer.trim(), objects(question.options)))
      .join('\n'),
  }));
}

/** From `"question"="answer", …`, which is all that some hooks get. Quotes inside it are not escaped. */
export function quotedAnswers(input: unknown, output: string): Evidence[] {
  const marks = objects(fields(input).questions).map(({ question }) => `"${prose(question)}"=`);
  return answers(input, (_, index) => {
    const [, after] = output.replace(CLOSING_REMARK, '').split(marks[index] ?? '');
    const own = marks.reduce((rest, mark) => rest.split(`, ${mark}`)[0] ?? '', after ?? '');
    const [answer = '', notes] = own.replace(PREVIEW, '').split(' user notes: ');
    return [answer.replace(/^"|"$/g, ''), notes];
  });
}

/** `wording` captures the reason in the client's account of a refusal. */
export function refusal({ name, command, path, output = '' }: ToolCall, wording: RegExp): Evidence[] {
  const about = clip([name, path ?? command].filter(Boolean).join(' '), CALL_LIMIT);
  return [{ kind: 'refusal', about, text: wording.exec(output)?.[1] ?? '' }];
}

export const plan = (written: unknown): Evidence[] => [{ kind: 'plan', text: prose(written) }];

/** Leaves out what has no words, such as a question that was skipped. */
export function withEvidence(call: ToolCall, found: Evidence[]): ToolCall {
  const evidence = found
    .filter((item) => item.text.trim())
    .slice(0, ITEMS_LIMIT)
    .map((item) => ({ ...item, text: clip(item.text.trim(), TEXT_LIMIT) }));
  return evidence.length > 0 ? { ...call, evidence } : call;
}
