import type { JSX } from 'preact';
import { ask } from '../../dashboard/page/api.ts';
import { useLive } from '../../dashboard/page/live.ts';
import { Await, Card, Empty, Heading, Prose } from '../../dashboard/page/parts/basics.tsx';
import { Field } from '../../dashboard/page/parts/controls.tsx';
import type { ViewProps } from '../../dashboard/page/route.ts';

function Lines({ lines, none }: { lines: string[]; none: string }): JSX.Element {
  if (lines.length === 0) return <Empty hint={none} />;
  return (
    <>
      {lines.map((line) => (
        <p key={line}>
          <Prose text={line} />
        </p>
      ))}
    </>
  );
}

export function PreviewPage({ route, scope }: ViewProps): JSX.Element {
  const text = route.query.prompt?.trim() ?? '';
  const brief = useLive(async () => (scope.all ? [] : ((await ask('brief', scope)).text?.split('\n') ?? [])), scope);
  const told = useLive(async () => (text && !scope.all ? ask('recall', { ...scope, text }) : []), text);
  if (scope.all) return <Empty title="Choose a workspace" hint="Each has a brief of its own." />;
  return (
    <>
      <Heading
        title="What agents hear"
        lead="An agent is spared what its own instruction files and memory already say."
      />
      <search class="filters">
        <Field route={route} name="prompt" label="Type a prompt" type="search" focused />
      </search>
      {text && (
        <Card title="On that prompt">
          <Await loaded={told}>
            {(notes) => <Lines lines={notes.map((note) => note.text)} none="Nothing bears on it closely enough." />}
          </Await>
        </Card>
      )}
      <Card title="When the next session starts">
        <Await loaded={brief}>{(lines) => <Lines lines={lines} none="There is nothing to say yet." />}</Await>
      </Card>
    </>
  );
}
