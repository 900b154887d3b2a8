import { day, duration, percent, plural } from '../../base/amounts.ts';
import { type Block, blocks, dim, line, literal, type Phrase, section, table } from '../../base/present.ts';
import { shortId } from '../../protocol/journal.ts';
import type { Rate } from '../history/rate.ts';
import type {
  CoachTrend,
  Dimension,
  FrictionFile,
  Insights,
  NoteEffect,
  Outcome,
  RecordedOutcome,
  RecurringError,
  TimeUse,
} from './api.ts';

type Part = ReturnType<typeof section>;

/** How many entries each list of the insights holds at most. */
export const LISTED = 10;

const TONES = { success: 'good', partial: 'note', failure: 'bad' } as const;
const TRENDS = { better: 'good', worse: 'bad', steady: 'plain', 'too few': 'plain' } as const;
const DIMENSIONS: Record<Dimension, string> = {
  intent: 'request',
  agent: 'agent',
  risk: 'risk',
  phase: 'phase reached',
  confidence: "agent's confidence",
  memory: 'memory',
  tool: 'tool',
};
const TIME_USES: Record<TimeUse['on'], [what: string, next?: string]> = {
  corrections: ['answering your corrections', 'Say in the request what done looks like, or ask for a plan first.'],
  exploration: ['reading and searching', "Name the files in the request, or map them in your agent's instructions."],
  testing: ['builds and checks', 'Give the agent a quick check for one package or file in its instructions.'],
  git: ['git and pull requests', '`waymark workflows` finds the steps that could be one skill.'],
  implementation: ['editing'],
  delegation: ['waiting for sub-agents'],
  other: ['other commands and tools'],
  replies: ['writing replies'],
};

/** A person's verdict is a result. An inference is only what was seen, and takes no colour of success or failure. */
export function outcomePhrase({ result, inferred, seen }: Outcome): Phrase {
  return inferred ? dim(`ended ${seen}`) : { text: result, tone: TONES[result] };
}

export function presentRecorded(outcome: RecordedOutcome): Block[] {
  const session = `${outcome.agentKind} session ${shortId(outcome.agentSessionId)}`;
  return blocks(line('Recorded', outcomePhrase(outcome), `for ${session}.`, dim(outcome.request)));
}

const outOf = ({ count, of }: Rate): string => (of > 0 ? `${count} of ${of}` : '-');
const shareOf = ({ count, of, tooFew }: Rate): Phrase =>
  tooFew ? dim('too few') : { text: percent(count, of), share: count / of };
const nextStep = (text: string): Part => line({ text: 'Next:', tone: 'info' }, text);

function corrections({ corrections: recurring }: Insights): Part {
  const rows = table(
    recurring,
    { Sessions: ({ sessions }) => sessions, Last: ({ lastTsMs }) => day(lastTsMs), 'You said': ({ text }) => text },
    { main: 'You said', limit: LISTED },
  );
  return (
    rows &&
    section('Corrections that recur', rows, nextStep('`waymark rules add "…"` tells every later session at its start.'))
  );
}

export function errorsSection(errors: RecurringError[], title = 'Errors', next?: string): Part {
  const rows = table(
    errors,
    { Sessions: ({ sessions }) => sessions, Runs: ({ runs }) => runs, Error: ({ message }) => literal(message) },
    { main: 'Error', limit: LISTED },
  );
  return rows && section(title, rows, next && nextStep(next));
}

function time({ time: uses }: Insights): Part {
  const total = uses.reduce((sum, { ms }) => sum + ms, 0);
  const [what, next] = uses.map(({ on }) => TIME_USES[on]).find(([, advice]) => advice) ?? [];
  return section(
    "Where the agents' time went",
    table(uses, {
      On: ({ on }) => TIME_USES[on][0],
      Time: ({ ms }) => duration(ms),
      Share: ({ ms }) => ({ text: percent(ms, total), share: ms / total }),
    }),
    next && nextStep(`To spend less on ${what}: ${next}`),
  );
}

export function frictionSection(files: FrictionFile[]): Part {
  const rows = table(
    files,
    {
      Setbacks: ({ setbacks }) => setbacks,
      Edits: ({ edits }) => edits,
      Sessions: ({ sessions }) => sessions,
      File: ({ path }) => literal(path, { view: 'trace', query: { target: path.replace(/^[^/]*: /, '') } }),
    },
    { main: 'File', limit: LISTED },
  );
  return rows && section('Friction files', rows, dim('A setback is a refused edit, or a failing check after edits.'));
}

function endings({ sessions, endings: seen, verdicts, recorded, unknown }: Insights): Part {
  const rows = [
    ...Object.entries(verdicts).map(([result, amount]) => ({ seen: `you recorded ${result}`, sessions: amount })),
    ...seen,
    { seen: 'with no sign either way', sessions: unknown },
  ];
  return section(
    `How ${plural(sessions, 'session')} ended`,
    table(
      rows.filter((row) => row.sessions > 0),
      {
        Ended: (row) => row.seen,
        Sessions: (row) => ({ text: `${row.sessions}`, share: row.sessions / sessions }),
      },
    ),
    recorded < sessions &&
      dim('An ending does not show that the work was right. `waymark outcome` records your verdict.'),
  );
}

function rates(insights: Insights): Part {
  const groups = Object.entries(DIMENSIONS).flatMap(([dimension, by]) =>
    insights.rates[dimension as Dimension].map((group) => ({ ...group, by })),
  );
  const rows = table(
    groups,
    { By: ({ by }) => by, Group: ({ label }) => label, Successes: outOf, Share: shareOf },
    { main: 'Group' },
  );
  const isCut = insights.rates.tool.length === LISTED;
  return section(
    'Successes, among the outcomes that you recorded',
    rows,
    isCut && dim(`Only the ${LISTED} commonest tools are listed.`),
  );
}

function coach(trends: CoachTrend[]): Part {
  const nameOf = ({ score }: CoachTrend): string => score.replace(/[A-Z]/g, ' $&').toLowerCase();
  return section(
    `Habits over ${plural(trends[0]?.turns ?? 0, 'turn')}`,
    table(trends, {
      Score: nameOf,
      Earlier: ({ earlier }) => earlier?.toFixed(2) ?? '-',
      Recent: ({ recent }) => recent.toFixed(2),
      Trend: ({ direction }) => ({ text: direction, tone: TRENDS[direction] }),
    }),
    trends.length > 0 && dim('From 0 to 1. Higher is better, except for cost.'),
    ...trends.map((trend) => trend.advice && line({ text: `For ${nameOf(trend)}:`, tone: 'info' }, trend.advice)),
  );
}

function notes(title: string, effects: NoteEffect[]): Part {
  return section(
    title,
    table(effects, { Cause: ({ cause }) => cause, Notes: (effect) => effect.notes, 'Trouble ended': outOf }),
  );
}

/** What the user can act on comes first. */
export function presentInsights(insights: Insights): Block[] {
  const traps = insights.errors.filter(({ sessions }) => sessions > 1);
  const points = table(
    insights.failurePoints,
    { Point: ({ point }) => point, Sessions: ({ sessions }) => sessions },
    { limit: LISTED },
  );
  return blocks(
    corrections(insights),
    errorsSection(
      traps,
      'Traps: errors met in several sessions',
      '`waymark fixes` shows what mended each, and `waymark note "…"` records how to avoid it.',
    ),
    time(insights),
    frictionSection(insights.frictionFiles),
    endings(insights),
    rates(insights),
    section('Where sessions fell short', points),
    errorsSection(
      insights.errors.filter(({ sessions }) => sessions === 1),
      'Errors met in one session',
    ),
    coach(insights.coach),
    notes(
      'Notes given, and what followed',
      insights.notes.filter(({ delivered }) => delivered),
    ),
    notes(
      'Notes that imported history would have drawn',
      insights.notes.filter(({ delivered }) => !delivered),
    ),
  );
}
