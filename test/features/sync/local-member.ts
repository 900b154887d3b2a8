import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { plainCapsule } from '../../../src/features/capsules/plain-capsule.ts';
import { rulesLog } from '../../../src/features/facts/rules/rulebook.ts';
import { fixesLog } from '../../../src/features/guard/fixes-log.ts';
import type { Address } from '../../../src/features/sync/address.ts';
import type { Credentials, SyncReport } from '../../../src/features/sync/api.ts';
import { Member } from '../../../src/features/sync/member.ts';
import type { Capsule } from '../../../src/protocol/capsule.ts';
import { Workspace } from '../../../src/store/workspace.ts';

export function noteOf(id: string, text = `The note called ${id}`): Capsule {
  return plainCapsule({
    id,
    tsMs: 1,
    source: 'note',
    category: 'note',
    intent: '',
    decision: text,
    assistantText: text,
  });
}

/** A workspace that syncs in this process, with no daemon. Making one again under the same name is a restart. */
export class LocalMember {
  readonly workspace: Workspace;
  readonly member: Member;

  constructor(
    folder: string,
    name: string,
    private readonly credentials?: Credentials,
  ) {
    const root = join(folder, name, 'project');
    mkdirSync(root, { recursive: true });
    const aliases = { paths: [root], origins: [], rootCommits: [], inodes: [] };
    const workspace = new Workspace(join(folder, name, 'data'), { v: 1, id: name, name, root, ...aliases });
    const forget = async (ids: string[]): Promise<void> => this.forget(...ids);
    this.workspace = workspace;
    this.member = new Member({ workspace, rules: rulesLog.of(workspace), fixes: fixesLog.of(workspace), forget });
  }

  get ids(): string[] {
    return [...this.workspace.capsules.entries.keys()].sort();
  }

  note(...ids: string[]): void {
    this.workspace.capsules.put(...ids.map((id) => noteOf(id)));
  }

  forget(...ids: string[]): void {
    const capsules = ids.flatMap((id) => this.workspace.capsules.entries.get(id) ?? []);
    this.workspace.capsules.erase(ids);
    this.member.replica.forgot(capsules, false);
  }

  sync(address?: Address, dryRun = false): Promise<SyncReport> {
    return this.member.sync({
      address,
      dryRun,
      credentials: this.credentials,
      cancelled: new AbortController().signal,
    });
  }
}
