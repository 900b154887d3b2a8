import type { JSX } from 'preact';
import { CAUSES, count, percent, shareOf, words } from '../../dashboard/page/format.ts';
import { Card, Empty, Figures, Prose, Tag } from '../../dashboard/page/parts/basics.tsx';
import { Bars, Literal, Table } from '../../dashboard/page/parts/tables.tsx';
import type { CoachTrend, Dimension, Insights, NoteEffect } from './api.ts';

const DIMENSIONS: Record<Dimension, string> = {
  intent: 'By kind of request',
  agent: 'By agent',
  risk: 'By risk',
  phase: 'By how far the work got',
  confidence: "By the agent's confidence",
  memory: 'By use of memory',
  tool: 'By tool',
};
const GROUPS_SHOWN = 5;
const TRENDS = { better: 'good', worse: 'bad', steady: 'plain', 'too few': 'plain' } as const;

function SuccessRates({ rates }: Pick<Insights, 'rates'>): JSX.Element {
  const known = Object.entries(DIMENSIONS).filter(([dimension]) => rates[dimension as Dimension].length > 0);
  if (known.length === 0) return <Empty hint="No session has an outcome yet. `waymark outcome success` records one." />;
  return (
    <div class="groups">
      {known.map(([dimension, title]) => (
        <section key={dimension}>
          <h3>{title}</h3>
          <Bars
            tone="good"
            full={1}
            bars={rates[dimension as Dimension].slice(0, GROUPS_SHOWN).map((rate) => ({
              label: rate.label,
              value: shareOf(rate),
              text: `${rate.count} of ${rate.of}`,
              faint: rate.tooFew,
            }))}
          />
        </section>
      ))}
    </div>
  );
}

function Habits({ coach }: { coach: CoachTrend[] }): JSX.Element {
  if (coach.length === 0) return <Empty hint="Scores appear after the first turns." />;
  return (
    <ul class="digest">
      {coach.map(({ score, earlier, recent, direction, advice }) => (
        <li key={score}>
          <div class="line">
            {words(score)}
            <span class="aside">{earlier === null ? percent(recent) : `${percent(earlier)} → ${percent(recent)}`}</span>
            <Tag tone={TRENDS[direction]}>{direction}</Tag>
          </div>
          {advice && (
            <p class="advice">
              <Prose text={advice} />
            </p>
          )}
        </li>
      ))}
    </ul>
  );
}

function Effects({ notes }: { notes: NoteEffect[] }): JSX.Element {
  if (notes.length === 0) return <Empty hint="Waymark has had nothing to say." />;
  return (
    <Table
      rows={notes}
      columns={[
        {
          title: 'Cause',
          look: 'main',
          cell: ({ cause, delivered }) => (
            <>
              {CAUSES[cause]} {!delivered && <Tag>imported</Tag>}
            </>
          ),
        },
        { title: 'Notes', look: 'number', cell: (effect) => count(effect.notes) },
        {
          title: 'Trouble ended',
          look: 'number',
          cell: (effect) => (effect.of > 0 ? `${effect.count} of ${effect.of}` : '–'),
        },
      ]}
    />
  );
}

function Errors({ errors }: Pick<Insights, 'errors'>): JSX.Element {
  if (errors.length === 0) return <Empty hint="No check has failed." />;
  return (
    <Table
      rows={errors}
      columns={[
        { title: 'Error', look: 'main', cell: ({ message }) => <Literal text={message} /> },
        { title: 'Runs', look: 'number', cell: ({ runs }) => count(runs) },
        { title: 'Sessions', look: 'number', cell: ({ sessions }) => count(sessions) },
      ]}
    />
  );
}

/** The insights, as both the dashboard and a report show them. */
export function InsightsBody({ insights }: { insights: Insights }): JSX.Element {
  const { sessions, byOutcome, failurePoints } = insights;
  const figure = (label: string, value: number): [string, string, string] => [
    label,
    count(value),
    `${percent(value / sessions)} of sessions`,
  ];
  return (
    <div class="stack">
      <Figures
        items={[
          ['Sessions', count(sessions), `${insights.recorded} rated, ${insights.inferred} inferred`],
          figure('Success', byOutcome.success),
          figure('Partial', byOutcome.partial),
          figure('Failure', byOutcome.failure),
          figure('No sign either way', insights.unknown),
        ]}
      />
      <Card title="Sessions that succeeded" aside="faint: too few to go by">
        <SuccessRates rates={insights.rates} />
      </Card>
      <div class="pair">
        <Card title="Habits" aside="older → newer sessions">
          <Habits coach={insights.coach} />
        </Card>
        <div class="stack">
          <Card title="What followed the notes">
            <Effects notes={insights.notes} />
          </Card>
          <Card title="Where sessions went wrong">
            <Bars
              tone="bad"
              full={byOutcome.failure + byOutcome.partial}
              bars={failurePoints.map(({ point, sessions }) => ({
                label: point,
                value: sessions,
                text: count(sessions),
              }))}
              empty="No session has ended badly."
            />
          </Card>
        </div>
      </div>
      <Card title="Most frequent errors">
        <Errors errors={insights.errors} />
      </Card>
    </div>
  );
}
