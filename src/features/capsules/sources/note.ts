import { UsageError } from '../../../base/errors.ts';
import { hash } from '../../../base/hash.ts';
import type { Capsule } from '../../../protocol/capsule.ts';
import type { Head } from '../../../store/checkout.ts';
import { unseal } from '../../../text/quotations.ts';
import { redact } from '../../../text/redact.ts';
import { agentsVoice } from '../../../text/speaker.ts';
import { isStatement } from '../extract/cues.ts';
import { tidyList } from '../extract/local.ts';
import { nextStepsIn } from '../extract/next-steps.ts';
import { optionsIn } from '../extract/options.ts';
import { splitReason } from '../extract/reason.ts';
import { sentencesOf } from '../extract/sentences.ts';
import { plainCapsule } from '../plain-capsule.ts';

/** A line written down on purpose, by the user or, with `agentKind`, by an agent. Its words are kept as they are. */
export function noteCapsule(
  line: string,
  tsMs: number,
  { agentKind, ...head }: Head & { agentKind?: string },
): Capsule {
  const text = redact(line).trim();
  if (text === '') throw new UsageError('text: expected something to remember, got only private text');
  const own = agentsVoice(text);
  const sentences = sentencesOf(own);
  const { claim, reason } = splitReason(own);
  const { chosen, rejected } = optionsIn(claim);
  const nextSteps = tidyList(nextStepsIn(sentences));
  const isChoice =
    (chosen !== undefined || rejected.length > 0) &&
    sentences.slice(0, 1).some(isStatement) &&
    nextSteps.length < sentences.length;
  return plainCapsule({
    id: hash('note', tsMs, text),
    tsMs,
    source: 'note',
    category: isChoice ? 'decision' : 'note',
    intent: '',
    decision: text,
    decidedBy: isChoice ? (agentKind ? 'agent' : 'user') : undefined,
    rationale: reason && unseal(reason),
    rejected: isChoice ? tidyList(rejected) : [],
    nextSteps,
    assistantText: text,
    agentKind,
    ...head,
  });
}
