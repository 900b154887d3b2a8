import { day, oneLine, printable } from '../../base/text.ts';
import { indent, style, when } from '../../cli/output.ts';
import type { CapsuleView } from '../../protocol/capsule.ts';
import type { Brief } from '../capsules/api.ts';
import { BRIEF_PARTS, BRIEF_TITLES } from './titles.ts';

export function renderBrief(brief: Brief): string {
  const parts = BRIEF_PARTS.filter((part) => brief[part].length > 0).map((part) => {
    const lines = brief[part].map(
      ({ tsMs, text, author }) =>
        `  ${style.dim(day(tsMs))}  ${oneLine(author === undefined ? text : `From ${author}: ${text}`)}`,
    );
    return [style.bold(BRIEF_TITLES[part]), ...lines].join('\n');
  });
  return parts.join('\n\n') || 'There is nothing to say yet.';
}

function headline({ id, tsMs, agentKind, source, origin }: CapsuleView): string {
  const from = origin ? ` · from ${origin.author}` : '';
  return `${style.yellow(id)}  ${style.dim(`${when(tsMs)} · ${oneLine((agentKind ?? source) + from)}`)}`;
}

function renderLink(capsule: CapsuleView): string {
  const { intent, decision, decidedBy, rationale, rejected, supersededBy, commits = [] } = capsule;
  const details = [
    ['For', intent === decision ? '' : intent],
    ['Reason', decision.includes(rationale) ? '' : rationale],
    ['Rejected', rejected.join('; ')],
    ['Committed', commits.map(({ sha, subject }) => `${sha.slice(0, 8)} ${subject}`).join('; ')],
  ].flatMap(([label, text]) => (text ? `${style.dim(`${label}:`)} ${oneLine(text)}` : []));
  const replaced = supersededBy ? `  ${style.red(`replaced by ${oneLine(supersededBy)}`)}` : '';
  const main = decidedBy && !supersededBy ? style.bold(oneLine(decision)) : oneLine(decision);
  return `${headline(capsule)}${replaced}\n${indent([main, ...details].join('\n'))}`;
}

export function renderTrace(links: CapsuleView[]): string {
  return links.map(renderLink).join('\n\n') || 'Nothing recorded bears on that. `waymark query` searches more loosely.';
}

export function renderCheckpoint(capsule: CapsuleView): string {
  return `${headline(capsule)}\n${indent(`${style.bold(oneLine(capsule.intent))}\n${printable(capsule.assistantText)}`)}`;
}
