import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { ask } from '../../dashboard/page/api.ts';
import { useLive } from '../../dashboard/page/live.ts';
import { Await, Card, Empty, Heading, Prose, Tag } from '../../dashboard/page/parts/basics.tsx';
import { Blocks } from '../../dashboard/page/parts/blocks.tsx';
import { Action } from '../../dashboard/page/parts/controls.tsx';
import type { ViewProps } from '../../dashboard/page/route.ts';
import type { Workflow } from './api.ts';
import { filesOf, NO_WORKFLOWS, recordOf } from './present.ts';

const TONES = { proposed: 'note', accepted: 'good', rejected: 'plain' } as const;

function Proposal({ workflow, withProject }: { workflow: Workflow; withProject: boolean }): JSX.Element {
  const { id, workspaceId, title, status, description, steps, skill, isFolderGone } = workflow;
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
        <Blocks of={filesOf({ ...workflow, kept: status === 'proposed' ? kept : [] })} />
        {isFolderGone && status === 'proposed' && (
          <p class="advice">The project’s folder is gone, so the skill would go into your own skill folders.</p>
        )}
        <div class="actions">
          {status === 'proposed' ? (
            <>
              <Action
                label={isFolderGone ? 'Accept for all my projects' : 'Accept'}
                look="primary"
                run={() => ask('acceptWorkflow', { ...which, user: isFolderGone })}
              />
              <Action label="Reject" run={() => ask('rejectWorkflow', which)} />
            </>
          ) : (
            <Action label="Undo" run={async () => setKept((await ask('revertWorkflow', which)).kept)} />
          )}
          <span class="aside">{recordOf(workflow, withProject)}</span>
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
            <Empty title="No proposals yet" hint={NO_WORKFLOWS} />
          ) : (
            workflows.map((workflow) => (
              <Proposal
                key={`${workflow.workspaceId} ${workflow.id}`}
                workflow={workflow}
                withProject={scope.all === true}
              />
            ))
          )
        }
      </Await>
    </>
  );
}
