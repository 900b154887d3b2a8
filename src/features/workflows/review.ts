import { UserError } from '../../base/errors.ts';
import type { Workspace } from '../../store/workspace.ts';
import type { Workflow } from './api.ts';
import { type WorkflowRecord, workflowsLog } from './logs.ts';
import { assembleSkill } from './skill.ts';
import { removeSkill, writeSkill } from './skill-files.ts';

export interface Placed {
  workspace: Workspace;
  record: WorkflowRecord;
}

export function viewOf({ workspace, record: { id, status, sessions, draft, files } }: Placed): Workflow {
  return {
    id,
    title: draft?.wording.title ?? '(from forgotten sessions)',
    status,
    sessions,
    steps: draft?.steps ?? [],
    parameters: draft?.parameters ?? [],
    description: draft?.wording.description ?? '',
    skill: draft ? assembleSkill(draft, draft.wording) : '',
    namedBy: draft?.namedBy ?? 'local',
    files: files.map(({ path }) => path),
    workspaceId: workspace.id,
    workspaceName: workspace.name,
  };
}

function revise({ workspace, record }: Placed, changes: Partial<WorkflowRecord>): Workflow {
  const revised = { ...record, ...changes };
  workflowsLog.of(workspace).put(revised);
  return viewOf({ workspace, record: revised });
}

/** Writes the skill into each of `folders`. Accepting again changes nothing. */
export function accept(placed: Placed, folders: string[]): Workflow {
  const { id, status, draft } = placed.record;
  if (status === 'accepted') return viewOf(placed);
  if (!draft) throw new UserError(`The sessions that ${id} came from were forgotten, so it has no steps to write.`);
  const written = writeSkill(id, draft, folders);
  try {
    return revise(placed, { status: 'accepted', ...written });
  } catch (error) {
    // A skill that the log does not know of could never be reverted.
    removeSkill(written.files);
    throw error;
  }
}

export function reject(placed: Placed): Workflow {
  const { id, status } = placed.record;
  if (status === 'accepted')
    throw new UserError(`${id} is accepted. \`waymark workflows revert ${id}\` removes its skill; reject it then.`);
  return revise(placed, { status: 'rejected' });
}

/** Makes it a proposal again. */
export function revert(placed: Placed): Workflow & { kept: string[] } {
  const kept = removeSkill(placed.record.files);
  return { ...revise(placed, { status: 'proposed', files: [] }), kept };
}
