import { day } from '../../base/amounts.ts';
import { type Block, blocks, dim, fields, line, section } from '../../base/present.ts';
import type { CapsuleView } from '../../protocol/capsule.ts';
import { originOf } from '../capsules/present.ts';
import { shortId } from '../facts/present.ts';
import type { Brief, BriefPart } from './api.ts';

/** The parts of a brief, in the order in which they are told. */
export const BRIEF_TITLES = {
  rules: 'Rules',
  constraints: 'What the user asked of this session',
  decisions: 'Decisions and notes',
  traps: 'Known traps',
  lastSession: 'Where work stopped',
  failingChecks: 'Failing checks',
  nextSteps: 'Open next steps',
} as const;

export const BRIEF_PARTS = Object.keys(BRIEF_TITLES) as BriefPart[];

export function presentBrief(brief: Brief): Block[] {
  const parts = BRIEF_PARTS.map((part) =>
    section(
      BRIEF_TITLES[part],
      ...brief[part].map(({ id, tsMs, text, by, author }) =>
        line(dim(day(tsMs)), author === undefined ? text : `From ${author}: ${text}`, dim(by && `(${shortId(id)})`)),
      ),
    ),
  );
  return brief.text === null ? blocks('There is nothing to say yet.') : blocks(...parts);
}

export function presentTrace(links: CapsuleView[]): Block[] {
  const sections = links.map((capsule) => {
    const { id, intent, decision, rationale, rejected, supersededBy, commits = [] } = capsule;
    return section(
      [
        { text: id, tone: 'note' },
        dim(originOf(capsule, false)),
        supersededBy && { text: `replaced by ${supersededBy}`, tone: 'bad' },
      ],
      decision,
      fields({
        For: intent !== decision && intent,
        Reason: !decision.includes(rationale) && rationale,
        Rejected: rejected,
        Committed: commits.map(({ sha, subject }) => `${shortId(sha)} ${subject}`),
      }),
    );
  });
  return links.length > 0
    ? blocks(...sections)
    : blocks('Nothing recorded bears on that. `waymark query` searches more loosely.');
}
