import { countBy, orderBy, partition, sumBy } from 'es-toolkit';
import { oneLine } from '../../base/text.ts';
import type { NoteRecord } from '../../protocol/verdict.ts';
import type { PastSession } from '../history/history.ts';
import { rate } from '../history/rate.ts';
import { groupBy } from '../history/tally.ts';
import type { Dimension, GroupRate, Insights, NoteEffect, Outcome, TimeUse } from './api.ts';
import { coachTrends } from './coach.ts';
import { type Correction, correctionsIn, recurring } from './corrections.ts';
import { LISTED } from './present.ts';
import { commonErrors, frictionFiles } from './trouble.ts';

type Judged = PastSession & { outcome: Outcome };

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
  const groups = [...groupBy(members, ({ label }) => label)];
  const rates = groups.map(([label, same]) => ({
    label,
    ...rate(
      sumBy(same, ({ won }) => Number(won)),
      same.length,
    ),
  }));
  return orderBy(rates, ['of'], ['desc']).slice(0, LISTED);
}

/** The distinct texts, whatever their case, commonest first. */
function tally(texts: string[]): { text: string; sessions: number }[] {
  const groups = [...groupBy(texts, (text) => text.toLowerCase()).values()];
  return orderBy(groups, ['length'], ['desc']).map((same) => ({
    text: oneLine(same[0], POINT_LIMIT),
    sessions: same.length,
  }));
}

function resultsOf(sessions: Judged[]): Insights['byOutcome'] {
  return Object.assign(
    { success: 0, failure: 0, partial: 0 },
    countBy(sessions, ({ outcome }) => outcome.result),
  );
}

/** A turn that answers a correction counts as that, whatever was done in it. */
function timeUses(sessions: PastSession[], corrections: Correction[]): TimeUse[] {
  const answers = new Set(corrections.map(({ turn }) => turn));
  const uses = sessions
    .flatMap(({ time }) => time)
    .flatMap((turn) => turn.uses.map(({ on, ms }): TimeUse => ({ on: answers.has(turn) ? 'corrections' : on, ms })));
  const totals = [...groupBy(uses, ({ on }) => on)].map(([on, same]) => ({ on, ms: sumBy(same, ({ ms }) => ms) }));
  return orderBy(totals, ['ms'], ['desc']).filter(({ ms }) => ms >= 1000);
}

/** Notes that nobody heard are kept apart: they show how often such trouble ends by itself. */
function noteEffects(notes: NoteRecord[]): NoteEffect[] {
  const single = notes.flatMap((note) => note.causes.map((cause) => ({ ...note, cause })));
  const effects = [...groupBy(single, ({ cause, delivered }) => `${cause} ${delivered}`).values()].map((same) => {
    const { ended = 0, continued = 0 } = countBy(same, ({ next }) => next);
    return {
      cause: same[0].cause,
      delivered: same[0].delivered,
      notes: same.length,
      ...rate(ended, ended + continued),
    };
  });
  return orderBy(effects, ['delivered', 'notes'], ['desc']);
}

/** `sessions` come latest first. An inferred result predicts no better than chance, so no rate counts it. */
export async function insightsOf(sessions: PastSession[], notes: NoteRecord[]): Promise<Insights> {
  const corrections = await correctionsIn(sessions);
  const judged = sessions.filter((session): session is Judged => session.outcome !== null);
  const [inferred, recorded] = partition(judged, ({ outcome }) => outcome.inferred);
  const points = judged.flatMap(({ outcome }) => (outcome.result !== 'success' && outcome.failurePoint) || []);
  const spansProjects = sessions.some(({ workspace }) => workspace !== sessions[0]?.workspace);
  const troubles = sessions.map(({ trouble, workspace }) => ({
    ...trouble,
    files: trouble.files.map((file) => (spansProjects ? { ...file, path: `${workspace.name}: ${file.path}` } : file)),
  }));
  const rates = (Object.keys(LABELS) as Dimension[]).map((dimension) => [dimension, ratesBy(dimension, recorded)]);
  return {
    sessions: sessions.length,
    corrections: recurring(corrections),
    time: timeUses(sessions, corrections),
    byOutcome: resultsOf(judged),
    verdicts: resultsOf(recorded),
    endings: tally(inferred.map(({ outcome }) => outcome.seen ?? '')).map(({ text, sessions }) => ({
      seen: text,
      sessions,
    })),
    recorded: recorded.length,
    inferred: inferred.length,
    unknown: sessions.length - judged.length,
    rates: Object.fromEntries(rates),
    failurePoints: tally(points)
      .slice(0, LISTED)
      .map(({ text, sessions }) => ({ point: text, sessions })),
    errors: commonErrors(troubles),
    frictionFiles: frictionFiles(troubles),
    coach: coachTrends(sessions.map(({ coach }) => coach)),
    notes: noteEffects(notes),
  };
}
