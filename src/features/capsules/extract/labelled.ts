import type { Conclusion } from './conclusion.ts';
import { GUESS, QUESTION } from './cues.ts';
import { rejectedIn } from './options.ts';
import { splitReason } from './reason.ts';

/** Two fields' worth: a longer paragraph is cut anyway. */
const LONGEST_PARAGRAPH = 600;

function paragraph(text: string, label: string): string {
  const pattern = new RegExp(
    `^(?:[-*] )?(?:\\*\\*)?(?:${label})(?::\\*\\*|\\*\\*:|:) (.{1,${LONGEST_PARAGRAPH}})`,
    'im',
  );
  return pattern.exec(text)?.[1]?.trim() ?? '';
}

/** A conclusion that its writer labelled ("Decision: …", "Rationale: …") is taken as it stands. */
export function labelledConclusion(text: string): Conclusion | undefined {
  const [decision = '', inline] = paragraph(text, 'decision').split(/ (?:reason|rationale): /i);
  if (decision === '' || QUESTION.test(decision) || GUESS.exec(decision)?.index === 0) return undefined;
  const listed = paragraph(text, 'rejected|alternatives rejected').split(/[;,] /);
  return {
    decision,
    decidedBy: 'agent',
    rationale: inline || paragraph(text, 'rationale|reason|why') || (splitReason(decision).reason ?? ''),
    rejected: [...rejectedIn(splitReason(decision).claim), ...listed],
  };
}
