import { oneLine, printable } from '../../base/text.ts';
import { indent, style, table, when } from '../../cli/output.ts';
import type { CapsuleView } from '../../protocol/capsule.ts';

/** A capsule's filled fields, as label and one line of text. */
function fields(capsule: CapsuleView): [string, string][] {
  const { origin, usage, userEmotion, toolOutcomes = [] } = capsule;
  const all: [string, string | undefined][] = [
    ['Intent', capsule.intent],
    ['Decision', capsule.decision],
    ['Reason', capsule.rationale],
    ['Rejected', capsule.rejected.join('; ')],
    ['Next', capsule.nextSteps.join('; ')],
    ['Replaced by', capsule.supersededBy],
    ['Changed', capsule.touchedPaths.join(', ')],
    ['Symbols', capsule.symbols.filter((symbol) => !capsule.touchedPaths.includes(symbol)).join(', ')],
    [
      'Checks',
      toolOutcomes
        .flatMap(({ check, command, ok }) => (check ? `${command} (${ok ? 'passed' : 'failed'})` : []))
        .slice(-3)
        .join('; '),
    ],
    ['Trouble', capsule.failureMode === 'none' ? '' : [capsule.failureMode, ...capsule.failureSignals].join('; ')],
    ['Mood', userEmotion?.label === 'neutral' ? '' : userEmotion?.label],
    ['Git', [capsule.branch, (capsule.commitSha ?? capsule.headSha)?.slice(0, 10)].filter(Boolean).join(' at ')],
    ['Commits', capsule.commits?.map(({ sha, subject }) => `${sha.slice(0, 10)} ${subject}`).join('; ')],
    ['Extraction', capsule.extractionError && `local only: ${capsule.extractionError}`],
    ['Model', usage?.modelId],
    ['Session', capsule.agentSessionId],
    ['Shared by', origin?.author],
    ['Source', capsule.sourcePointer],
  ];
  return all.flatMap(([label, text]) => (text ? [[label, oneLine(text)]] : []));
}

function texts({ source, userText, assistantText }: CapsuleView): [string, string][] {
  const all: [string, string][] = [
    ['Prompt', userText],
    [source === 'turn' ? 'Reply' : 'Text', assistantText],
  ];
  return all.filter(([, text]) => text !== '').map(([label, text]) => [label, printable(text)]);
}

function byline(capsule: CapsuleView): string {
  return oneLine(
    [when(capsule.tsMs), capsule.workspaceName, capsule.agentKind ?? capsule.source, capsule.category].join(' · '),
  );
}

export function renderCapsule(capsule: CapsuleView): string {
  return [
    `${style.yellow(capsule.id)}  ${style.dim(byline(capsule))}`,
    table(fields(capsule).map(([label, text]) => [style.dim(label), text])),
    ...texts(capsule).map(([label, text]) => `${style.bold(label)}\n${indent(text)}`),
  ].join('\n\n');
}

/** Stored text is escaped or indented as code, so that it cannot turn into markup. */
export function capsuleAsMarkdown(capsule: CapsuleView): string {
  const escaped = (text: string): string => text.replace(/[\\`*_[\]<>&]/g, '\\$&');
  return [
    `## ${escaped(byline(capsule))}`,
    [['Id', capsule.id], ...fields(capsule)].map(([label, text = '']) => `- **${label}:** ${escaped(text)}`).join('\n'),
    ...texts(capsule).map(([label, text]) => `${label}:\n\n${indent(text, 4)}`),
  ].join('\n\n');
}
