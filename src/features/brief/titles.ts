/** The parts of a brief, in the order in which they are told. */
export const BRIEF_TITLES = {
  rules: 'Rules',
  lastSession: 'Where work stopped',
  failingChecks: 'Failing checks',
  nextSteps: 'Open next steps',
  decisions: 'Decisions and notes',
  traps: 'Known traps',
} as const;

export type BriefPart = keyof typeof BRIEF_TITLES;
export const BRIEF_PARTS = Object.keys(BRIEF_TITLES) as BriefPart[];
