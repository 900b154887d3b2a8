import { oneLine } from '../../base/text.ts';
import type { NoteRecord } from '../../protocol/verdict.ts';
import type { PastSession } from '../history/history.ts';
import { groupBy, rate, top } from '../history/tally.ts';
import type { Dimension, GroupRate, Insights, NoteEffect, Outcome, OutcomeResult } from './api.ts';
import { coachTrends } from './coach.ts';
import { commonErrors, frictionFiles } from './trouble.ts';

type Judged = PastSession & { outcome: Outcome };

const GROUPS_SHOWN = 10;
const POINT_LIMIT = 120;

/** The groups that a session falls in, along each dimension. */
const LABELS: Record<Dimension, (session: Judged) => string | string[] | undefined> = {
  intent: ({ decision }) => decision?.intent,
  phase: ({ outcome }) => outcome.phase,
  tool: ({ tools }) => tools,
  risk: ({ decision }) => decision?.risk,
  confidence: ({ outcome }) => outcome.confidence,
  agent: ({ agentKind }) => agentKind,
  memory: ({ outcome }) => (outcome.memoryUsed ? 'used' : 'not used'),
};

function ratesBy(dimension: Dimension, sessions: Judged[]): GroupRate[] {
  const members = sessions.flatMap((session) =>
    [LABELS[dimension](session) ?? []].flat().map((label) => ({ label, won: session.outcome.result === 'success' })),
  );
  const rates = [...groupBy(members, ({ label }) => label)].map(([label, same]) => ({
    label,
    ...rate(same.filter(({ won }) => won).length, same.length),
  }));
  return top(rates, GROUPS_SHOWN, ({ of }) => of);
}

function failurePoints(sessions: Judged[]): Insights['failurePoints'] {
  const points = sessions.flatMap(({ outcome }) => (outcome.result !== 'success' && outcome.failurePoint) || []);
  const groups = groupBy(points, (point) => point.toLowerCase()).values();
  return top(groups, GROUPS_SHOWN, ({ length }) => length).map((same) => ({
    point: oneLine(same[0], POINT_LIMIT),
    sessions: same.length,
  }));
}

/** Notes that nobody heard are kept apart: they show how often such trouble ends by itself. */
function noteEffects(notes: NoteRecord[]): NoteEffect[] {
  const byCause = notes.flatMap(({ causes, delivered, next }) => causes.map((cause) => ({ cause, delivered, next })));
  const effects = [...groupBy(byCause, ({ cause, delivered }) => `${cause} ${delivered}`).values()].map((same) => {
    const known = same.filter(({ next }) => next !== 'unknown');
    const { cause, delivered } = same[0];
    return {
      cause,
      delivered,
      notes: same.length,
      ...rate(known.filter(({ next }) => next === 'ended').length, known.length),
    };
  });
  return effects.sort((a, b) => Number(b.delivered) - Number(a.delivered) || b.notes - a.notes);
}

/** `sessions` come latest first. */
export function insightsOf(sessions: PastSession[], notes: NoteRecord[]): Insights {
  const judged = sessions.filter((session): session is Judged => session.outcome !== null);
  const count = (result: OutcomeResult): number => judged.filter(({ outcome }) => outcome.result === result).length;
  const inferred = judged.filter(({ outcome }) => outcome.inferred).length;
  const spansProjects = sessions.some(({ workspace }) => workspace !== sessions[0]?.workspace);
  const troubles = sessions.map(({ trouble, workspace }) => ({
    ...trouble,
    files: trouble.files.map((file) => (spansProjects ? { ...file, path: `${workspace.name}: ${file.path}` } : file)),
  }));
  const dimensions = Object.keys(LABELS) as Dimension[];
  return {
    sessions: sessions.length,
    byOutcome: { success: count('success'), failure: count('failure'), partial: count('partial') },
    recorded: judged.length - inferred,
    inferred,
    unknown: sessions.length - judged.length,
    rates: Object.fromEntries(
      dimensions.map((dimension) => [dimension, ratesBy(dimension, judged)]),
    ) as Insights['rates'],
    failurePoints: failurePoints(judged),
    errors: commonErrors(troubles),
    frictionFiles: frictionFiles(troubles),
    coach: coachTrends(sessions.map(({ coach }) => coach)),
    notes: noteEffects(notes),
  };
}
