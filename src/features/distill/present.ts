import { approximate, plural } from '../../base/amounts.ts';
import { type Block, blocks, fields, section } from '../../base/present.ts';
import type { DistillPlan, DistillReport, OwnSpending } from './api.ts';

/** Such as " (0.2% of the 91.4M that those sessions used)", or nothing when the sessions reported no usage. */
function shareOf(tokens: number, sessionTokens: number): string {
  const percent = Number(((100 * tokens) / sessionTokens).toPrecision(2));
  return sessionTokens > 0 ? ` (${percent}% of the ${approximate(sessionTokens)} that those sessions used)` : '';
}

export function presentPlan({
  sessions,
  skipped,
  requests,
  tokens,
  sessionTokens,
  tokensLeft,
  llm,
}: DistillPlan): Block[] {
  const passed = skipped > 0 && `${plural(skipped, 'session')} with nothing to learn`;
  if (sessions === 0) return blocks(`There is no session to distil${passed ? `, only ${passed}` : ''}.`);
  return blocks(
    fields({
      'To read': `${plural(sessions, 'session')}, redacted and shortened, in ${plural(requests, 'request')} to ${llm}`,
      Skipped: passed,
      Cost: `about ${approximate(tokens)} tokens${shareOf(tokens, sessionTokens)}`,
      Budget: `${approximate(tokensLeft)} tokens left today`,
    }),
    tokens > tokensLeft &&
      'It stops at the budget, and the next run goes on from there. Raise llm.dailyTokens, or read only recent sessions with --days.',
  );
}

export function progressLine({ sessions, left, kept, tokens }: DistillReport): string {
  return `Distilling: ${sessions} of ${plural(sessions + left, 'session')}, ${plural(kept, 'change')} to the facts, ${approximate(tokens)} tokens`;
}

export function presentReport({ sessions, tokens, kept, dropped, failed, left }: DistillReport): Block[] {
  const sentences = [
    `Distilled ${plural(sessions, 'session')} for ${approximate(tokens)} tokens, and made ${plural(kept, 'change')} to the facts.`,
    dropped > 0 && `Dropped ${dropped} that failed the checks.`,
    failed > 0 && `${plural(failed, 'request')} got no usable answer.`,
  ];
  return blocks(
    sentences.filter(Boolean).join(' '),
    left > 0 && `\`waymark distill\` goes on with the ${plural(left, 'session')} left.`,
    kept > 0 && '`waymark facts` lists what is known.',
  );
}

export function presentOwnSpending(own: OwnSpending | undefined): Block[] {
  if (!own) return [];
  const { sessions, tokens, sessionTokens } = own.distilling;
  return blocks(
    section(
      "Waymark's own use of the LLM",
      `${approximate(own.tokens)} tokens in ${plural(own.calls, 'call')}, in all workspaces. Today: ${approximate(own.tokensToday)} of a budget of ${approximate(own.dailyTokens)}.`,
      tokens > 0 &&
        `Distilling ${plural(sessions, 'session')} here took ${approximate(tokens)}${shareOf(tokens, sessionTokens)}.`,
    ),
  );
}
