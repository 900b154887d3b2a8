import type { ComponentChildren, JSX } from 'preact';
import { ask } from '../../dashboard/page/api.ts';
import { date } from '../../dashboard/page/format.ts';
import { useLive } from '../../dashboard/page/live.ts';
import { Await, Card, Heading, Prose } from '../../dashboard/page/parts/basics.tsx';
import { CapsuleTags, titleOf } from '../../dashboard/page/parts/capsule-row.tsx';
import { Action } from '../../dashboard/page/parts/controls.tsx';
import { LongText } from '../../dashboard/page/parts/long-text.tsx';
import { href, sessionHref, type ViewProps } from '../../dashboard/page/route.ts';
import type { CapsuleView } from '../../protocol/capsule.ts';

type Fact = [name: string, value: ComponentChildren];

const SHORT_SHA = 8;

const prose = (...texts: string[]): ComponentChildren =>
  texts.some(Boolean) &&
  texts.map((text, at) => (
    <p key={at}>
      <Prose text={text} />
    </p>
  ));
const whole = (text: string): ComponentChildren => text && <LongText text={text} glances={4} />;
const literal = (text: string | undefined): ComponentChildren => text && <span class="mono">{text}</span>;

function links(names: string[], to: (name: string) => string): ComponentChildren {
  return (
    names.length > 0 && (
      <div class="chips">
        {names.map((name) => (
          <a key={name} href={to(name)}>
            {name}
          </a>
        ))}
      </div>
    )
  );
}

function Facts({ facts }: { facts: Fact[] }): JSX.Element {
  return (
    <dl class="facts">
      {facts.map(
        ([name, value]) =>
          !!value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

function remembered(capsule: CapsuleView): Fact[] {
  const { decidedBy, touchedPaths } = capsule;
  const symbols = capsule.symbols.filter((symbol) => !touchedPaths.includes(symbol));
  return [
    [decidedBy ? `${decidedBy === 'user' ? 'You' : 'The agent'} decided` : 'Result', prose(capsule.decision)],
    ['Because', prose(capsule.rationale)],
    ['Rejected', prose(...capsule.rejected)],
    ['Next', prose(...capsule.nextSteps)],
    ['Open questions', prose(...capsule.questions)],
    ['Trouble', prose(...capsule.failureSignals)],
    ['Files', links(touchedPaths, (target) => href('trace', { target }))],
    ['Symbols', links(symbols, (file) => href('memory', { file }))],
    ['Id', literal(capsule.id)],
  ];
}

function source(capsule: CapsuleView): Fact[] {
  const { branch, commitSha, headSha, commits = [] } = capsule;
  return [
    ['Prompt', whole(capsule.userText)],
    [capsule.source === 'turn' ? 'Reply' : 'Text', whole(capsule.assistantText)],
    ['Git', literal([branch, (commitSha ?? headSha)?.slice(0, SHORT_SHA)].filter(Boolean).join(' at '))],
    ['Commits', prose(...commits.map(({ sha, subject }) => `\`${sha.slice(0, SHORT_SHA)}\` ${subject}`))],
    ['Read from', literal(capsule.sourcePointer)],
  ];
}

async function load(id: string): Promise<[CapsuleView, CapsuleView | undefined]> {
  const capsule = await ask('show', { id });
  const { supersededBy } = capsule;
  return [capsule, supersededBy ? await ask('show', { id: supersededBy }).catch(() => undefined) : undefined];
}

export function CapsulePage({ route }: ViewProps): JSX.Element {
  const { id = '' } = route.query;
  return (
    <Await loaded={useLive(() => load(id), id)}>
      {([capsule, successor]) => (
        <>
          <Heading title={titleOf(capsule)} lead={<CapsuleTags capsule={capsule} />}>
            <Action
              label="Forget"
              look="quiet"
              confirm="Erase this capsule, the turn that it came from and every note that quotes it? This cannot be undone."
              run={() =>
                ask('forget', { workspaceId: capsule.workspaceId, ids: [capsule.id] }).then(() =>
                  location.replace(href('memory')),
                )
              }
            />
          </Heading>
          {successor && (
            <p class="banner">
              Replaced on {date(successor.tsMs)} by{' '}
              <a href={href('capsule', { id: successor.id })}>
                <Prose text={successor.decision} />
              </a>
            </p>
          )}
          <Card title="Remembered">
            <Facts facts={remembered(capsule)} />
          </Card>
          <Card
            title="Source"
            aside={capsule.agentSessionId && <a href={sessionHref(capsule, capsule.id)}>See it in its session</a>}
          >
            <Facts facts={source(capsule)} />
          </Card>
        </>
      )}
    </Await>
  );
}
