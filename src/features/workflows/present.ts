import { plural, when } from '../../base/amounts.ts';
import { type Block, blocks, byline, dim, literal, quotation, section, type Text, table } from '../../base/present.ts';
import type { MiningAttempt, Workflow } from './api.ts';

/** Any unique start of an id is accepted, and this much is one among thousands. */
const SHORT_ID = 8;

export const NO_WORKFLOWS =
  'No procedure has ended well in enough sessions yet. `waymark config get workflows.minSessions` says how many it takes.';

export function recordOf({ sessions, workspaceName }: Workflow, withProject = true): string {
  return byline(`ran through in ${plural(sessions, 'session')}`, withProject && workspaceName);
}

function heading(workflow: Workflow, withProject = true): Text[] {
  const { id, title, status } = workflow;
  return [{ text: id.slice(0, SHORT_ID), tone: 'info' }, title, dim(byline(status, recordOf(workflow, withProject)))];
}

export function stepsOf({ description, steps }: Workflow): Block[] {
  return blocks(dim(description), ...steps.map((step, at) => literal(`${at + 1}. ${step}`)));
}

export function filesOf({ files, kept = [] }: Workflow & { kept?: string[] }): Block[] {
  return blocks(
    ...files.map((path) => `Written to \`${path}\``),
    ...kept.map((path) => `You changed \`${path}\`, so it was left in place.`),
  );
}

export function presentWorkflows(workflows: Workflow[], withProject = false): Block[] {
  const isOpen = ({ status }: Workflow): boolean => status === 'proposed';
  return blocks(
    ...workflows.map((workflow) =>
      section(
        heading(workflow, withProject),
        ...(isOpen(workflow) ? stepsOf(workflow) : [dim(workflow.description || workflow.status)]),
      ),
    ),
    workflows.length === 0 && NO_WORKFLOWS,
    workflows.some(isOpen) &&
      dim('`waymark workflows show ID` prints the skill; `accept ID` writes it and `reject ID` drops it.'),
  );
}

export function presentSkill(workflow: Workflow): Block[] {
  return blocks(
    section(heading(workflow), dim(`named by ${workflow.namedBy === 'llm' ? 'the LLM' : 'its steps'}`)),
    quotation(workflow.skill),
    ...filesOf(workflow),
  );
}

export function presentVerdict(workflow: Workflow): Block[] {
  const now = {
    accepted: 'Accepted, and loaded by agents from their next session',
    rejected: 'Rejected',
    proposed: 'A proposal again',
  };
  return blocks(`${now[workflow.status]}: ${workflow.title}`, ...filesOf(workflow));
}

export function presentAttempts(attempts: MiningAttempt[], limit?: number): Block[] {
  const rows = table(
    attempts,
    {
      When: ({ tsMs }) => when(tsMs),
      Workflow: ({ workflowId, result }) => result === 'queued' && workflowId.slice(0, SHORT_ID),
      Result: ({ result }) => result,
      Sessions: ({ sessions }) => sessions,
      Reason: ({ reason }) => reason,
    },
    { main: 'Reason', limit },
  );
  return blocks(rows || 'Nothing has been mined yet.');
}
