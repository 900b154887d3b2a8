import { when } from '../../base/amounts.ts';
import {
  type Block,
  blocks,
  byline,
  dim,
  type Field,
  fields,
  filled,
  literal,
  quotation,
  section,
} from '../../base/present.ts';
import type { CapsuleView } from '../../protocol/capsule.ts';
import type { Hit } from '../search/api.ts';

/** Git needs about this many characters of a hash in a large repository. */
const SHORT_SHA = 10;
/** How a turn ended shows in its last few checks. */
const LAST_CHECKS = 6;

/** When, where and by whom it was made. */
export function originOf(capsule: CapsuleView, withProject: boolean): string {
  const { tsMs, source, agentKind, workspaceName, origin } = capsule;
  return byline(
    when(tsMs),
    source === 'turn' ? agentKind : source,
    withProject && workspaceName,
    origin && `shared by ${origin.author}`,
  );
}

/** What is enough to know a capsule by in a list. */
export function gistOf(capsule: CapsuleView & Partial<Hit>): Field[] {
  const { intent, decision, decidedBy, replacedBy, supersededBy: id } = capsule;
  return filled({
    Intent: intent !== decision && intent,
    [decidedBy ? 'Decision' : 'Outcome']: decision,
    Reason: capsule.rationale,
    'Replaced by': [literal(replacedBy?.id ?? id, { view: 'capsule', query: { id } }), replacedBy?.decision],
    Files: capsule.touchedPaths.map((target) => literal(target, { view: 'trace', query: { target } })),
    'Changed since': capsule.changedPaths?.map((path) => literal(path)),
  });
}

/** All that was remembered of the work. */
export function rememberedOf(capsule: CapsuleView): Field[] {
  const { decidedBy, touchedPaths, symbols, failureMode, toolOutcomes = [], branch, commits = [] } = capsule;
  const sha = (capsule.commitSha ?? capsule.headSha)?.slice(0, SHORT_SHA);
  const checks = toolOutcomes.filter(({ check }) => check).slice(-LAST_CHECKS);
  const more = filled({
    'Decided by': decidedBy && `the ${decidedBy}`,
    Rejected: capsule.rejected,
    'Next steps': capsule.nextSteps,
    'Open questions': capsule.questions,
    Symbols: symbols
      .filter((name) => !touchedPaths.includes(name))
      .map((file) => literal(file, { view: 'memory', query: { file } })),
    [toolOutcomes.filter(({ check }) => check).length > LAST_CHECKS ? 'Last checks' : 'Checks']: checks.map(
      ({ command, ok, error }) => literal(`${command} (${ok ? 'passed' : byline('failed', error)})`),
    ),
    Trouble: failureMode !== 'none' && [failureMode, ...capsule.failureSignals].join('; '),
    Git: literal([branch, sha].filter(Boolean).join(' at ')),
    Commits: commits.map(({ sha, subject }) => `${sha.slice(0, SHORT_SHA)} ${subject}`),
    ...Object.fromEntries(
      (capsule.following ?? []).map(({ id, intent, decision }) => [
        `Then ${id.slice(0, 8)}`,
        [intent, decision !== intent && decision],
      ]),
    ),
  });
  return [...gistOf(capsule), ...more];
}

export function textsOf({ source, userText, assistantText }: CapsuleView): Field[] {
  return filled({ Prompt: userText, [source === 'turn' ? 'Reply' : 'Text']: assistantText });
}

export function presentCapsule(capsule: CapsuleView): Block[] {
  const { userEmotion, extractionError } = capsule;
  return blocks(
    section('Remembered', { type: 'fields', fields: rememberedOf(capsule) }),
    ...textsOf(capsule).map(([label, [phrase]]) => section(label, quotation(phrase?.text ?? ''))),
    section(
      'Source',
      fields({
        Id: literal(capsule.id),
        Category: capsule.category,
        Session: literal(capsule.agentSessionId),
        Model: capsule.usage?.modelId,
        Mood: userEmotion?.label !== 'neutral' && userEmotion?.label,
        Extraction: extractionError && `local only: ${extractionError}`,
        'Read from': literal(capsule.sourcePointer),
      }),
    ),
  );
}

/** A capsule under a heading of its own, for a terminal or a file. */
export function presentHeadedCapsule(capsule: CapsuleView): Block[] {
  return blocks(
    section([{ text: capsule.id, tone: 'note' }, dim(originOf(capsule, true))], ...presentCapsule(capsule)),
  );
}

export function presentCheckpoints(checkpoints: CapsuleView[]): Block[] {
  return blocks(
    ...checkpoints.map((one) =>
      section([{ text: one.id, tone: 'note' }, dim(originOf(one, false))], one.intent, quotation(one.assistantText)),
    ),
  );
}
