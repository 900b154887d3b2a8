import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { ask } from '../../dashboard/page/api.ts';
import { plural } from '../../dashboard/page/format.ts';
import { useLive } from '../../dashboard/page/live.ts';
import { Await, Card, Empty, Heading, Prose, Tag } from '../../dashboard/page/parts/basics.tsx';
import { Action } from '../../dashboard/page/parts/controls.tsx';
import type { ViewProps } from '../../dashboard/page/route.ts';
import type { Workflow } from './api.ts';

const TONES = { proposed: 'note', accepted: 'good', rejected: 'plain' } as const;

function Proposal({ workflow, place }: { workflow: Workflow; place?: string }): JSX.Element {
  const { id, workspaceId, title, status, sessions, description, steps, skill, files } = workflow;
  const [kept, setKept] = useState<string[]>([]);
  const which = { id, workspaceId };
  return (
    <Card title={title} aside={<Tag tone={TONES[status]}>{status}</Tag>}>
      <div class="stack tight">
        <p class="advice">
          <Prose text={description} />
        </p>
        <ol class="lines steps">
          {steps.map((step, at) => (
            <li key={at}>{step}</li>
          ))}
        </ol>
        <details>
          <summary>SKILL.md</summary>
          <pre>{skill}</pre>
        </details>
        {files.map((file) => (
          <p key={file} class="advice">
            Written to <code>{file}</code>
          </p>
        ))}
        {status === 'proposed' &&
          kept.map((file) => (
            <p key={file} class="advice">
              You changed <code>{file}</code>, so it was left in place.
            </p>
          ))}
        <div class="actions">
          {status === 'proposed' ? (
            <>
              <Action label="Accept" look="primary" run={() => ask('acceptWorkflow', which)} />
              <Action label="Reject" run={() => ask('rejectWorkflow', which)} />
            </>
          ) : (
            <Action label="Undo" run={async () => setKept((await ask('revertWorkflow', which)).kept)} />
          )}
          <span class="aside">
            {[`Ended well in ${plural(sessions, 'session')}`, place].filter(Boolean).join(' · ')}
          </span>
        </div>
      </div>
    </Card>
  );
}

export function WorkflowsPage({ scope }: ViewProps): JSX.Element {
  return (
    <>
      <Heading
        title="Workflows"
        lead="Procedures that keep coming up. Accepting one writes it into the project as a skill."
      />
      <Await loaded={useLive(() => ask('workflows', scope), scope)}>
        {(workflows) =>
          workflows.length === 0 ? (
            <Empty
              title="No proposals yet"
              hint="One appears when the same steps have ended well in several sessions. `waymark workflows` looks for them now."
            />
          ) : (
            workflows.map((workflow) => (
              <Proposal
                key={`${workflow.workspaceId} ${workflow.id}`}
                workflow={workflow}
                place={scope.all ? workflow.workspaceName : undefined}
              />
            ))
          )
        }
      </Await>
    </>
  );
}
