import { existsSync } from 'node:fs';
import { UserError } from '../../base/errors.ts';
import type { Workspace } from '../../store/workspace.ts';
import type { Workflow } from './api.ts';
import { type WorkflowRecord, workflowsLog } from './logs.ts';
import { assembleSkill, frontMatter } from './skill.ts';
import { removeSkill, writeSkill } from './skill-files.ts';

export interface StoredWorkflow {
  workspace: Workspace;
  record: WorkflowRecord;
}

export function viewOf({ workspace, record: { id, status, sessions, draft, files } }: StoredWorkflow): Workflow {
  return {
    id,
    title: draft?.wording.title ?? '(from forgotten sessions)',
    status,
    sessions,
    steps: draft?.steps ?? [],
    parameters: draft?.parameters ?? [],
    description: draft ? frontMatter(draft, draft.wording).description : '',
    skill: draft ? assembleSkill(draft, draft.wording) : '',
    namedBy: draft?.namedBy ?? 'local',
    files: files.map(({ path }) => path),
    isFolderGone: !existsSync(workspace.root),
    workspaceId: workspace.id,
    workspaceName: workspace.name,
  };
}

function revise({ workspace, record }: StoredWorkflow, changes: Partial<WorkflowRecord>): Workflow {
  const revised = { ...record, ...changes };
  workflowsLog.of(workspace).put(revised);
  return viewOf({ workspace, record: revised });
}

/** Writes the skill into each of `folders`. Accepting again changes nothing. */
export function accept(stored: StoredWorkflow, folders: string[]): Workflow {
  const { id, status, draft } = stored.record;
  if (status === 'accepted') return viewOf(stored);
  if (!draft) throw new UserError(`The sessions that ${id} came from were forgotten, so it has no steps to write.`);
  const written = writeSkill(id, draft, folders);
  try {
    return revise(stored, { status: 'accepted', ...written });
  } catch (error) {
    // A skill that the log does not know of could never be reverted.
    removeSkill(written.files);
    throw error;
  }
}

export function reject(stored: StoredWorkflow): Workflow {
  const { id, status } = stored.record;
  if (status === 'accepted')
    throw new UserError(`${id} is accepted. \`waymark workflows revert ${id}\` removes its skill; reject it then.`);
  return revise(stored, { status: 'rejected' });
}

/** Makes it a proposal again. */
export function revert(stored: StoredWorkflow): Workflow & { kept: string[] } {
  const kept = removeSkill(stored.record.files);
  return { ...revise(stored, { status: 'proposed', files: [] }), kept };
}
