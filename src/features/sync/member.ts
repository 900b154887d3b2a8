import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import { UserError } from '../../base/errors.ts';
import { git } from '../../base/git.ts';
import { oneLine } from '../../base/text.ts';
import { type Identity, identify } from '../../store/identity.ts';
import type { Address } from './address.ts';
import type { Credentials, SyncReport, SyncStatus } from './api.ts';
import { deadlines } from './deadline.ts';
import { explainFailure, mayPass } from './failure.ts';
import { NAME_LIMIT } from './format.ts';
import { MembershipFile } from './membership.ts';
import type { Memory } from './memory.ts';
import { enrolProject, findProject } from './projects.ts';
import { Replica } from './replica.ts';
import type { SharedStore } from './shared-store.ts';

/** A member that loses a race, or whose files another's tidying deletes, waits up to this long before each new try. */
const RETRY_MS = [200, 500, 1000, 2000, 4000];

export interface SyncRequest {
  /** A store to join. */
  address?: Address;
  credentials?: Credentials;
  dryRun?: boolean;
  cancelled: AbortSignal;
}

/** A workspace's part in a shared store: joining, syncing one at a time, and leaving. */
export class Member {
  readonly replica: Replica;
  private readonly membership: MembershipFile;
  private readonly queue = new PQueue({ concurrency: 1 });
  /** Why the last attempt to join failed. */
  private joinError: string | undefined;

  constructor(private readonly memory: Memory) {
    this.membership = new MembershipFile(memory.workspace);
    this.replica = new Replica(memory, this.membership);
  }

  get isJoined(): boolean {
    return this.membership.current.address !== undefined;
  }

  get hasEverJoined(): boolean {
    return this.membership.current.table !== undefined;
  }

  get lastSyncTsMs(): number | undefined {
    return this.membership.current.lastSyncTsMs;
  }

  get error(): string | undefined {
    return this.joinError ?? this.membership.current.error;
  }

  sync(request: SyncRequest): Promise<SyncReport> {
    return this.queue.add(async () => {
      const address = request.address ?? this.membership.current.address;
      if (!address) throw new UserError('This workspace is not shared. `waymark sync URI` joins it to a store.');
      try {
        const report = await this.persevere(address, request);
        if (report.dryRun) return report;
        this.joinError = undefined;
        this.membership.update({ lastSyncTsMs: Date.now(), error: undefined });
        return report;
      } catch (error) {
        const failure = explainFailure(error, address, request.credentials);
        if (request.dryRun || request.cancelled.aborted) throw failure;
        if (address.uri === this.membership.current.address?.uri) this.membership.update({ error: failure.message });
        else this.joinError = failure.message;
        throw failure;
      }
    });
  }

  async status(): Promise<SyncStatus> {
    const { address, lastSyncTsMs } = this.membership.current;
    if (!address) return { joined: false, error: this.error };
    const { uri, endpoint } = address;
    return { joined: true, uri, endpoint, ...(await this.replica.standing()), lastSyncTsMs, error: this.error };
  }

  leave(): Promise<SyncStatus> {
    return this.queue.add(async () => {
      const status = await this.status();
      this.joinError = undefined;
      if (status.joined) this.membership.update({ address: undefined, error: undefined });
      return status;
    });
  }

  private async persevere(address: Address, request: SyncRequest): Promise<SyncReport> {
    const { credentials, dryRun = false, cancelled } = request;
    const [{ SharedStore }, author] = await Promise.all([import('./shared-store.ts'), this.author()]);
    const counts = { pushed: 0, pulled: 0, removalsPushed: 0, removalsPulled: 0, rejected: 0 };
    const report: SyncReport = { uri: address.uri, author, dryRun, ...counts };
    for (let tries = 0; ; tries++) {
      const within = deadlines(cancelled);
      const store = new SharedStore(address, credentials, within);
      try {
        if (dryRun) return await this.preview(store, request.address, { ...report });
        await this.exchange(store, request.address, report);
        return report;
      } catch (error) {
        const limitMs = RETRY_MS[tries];
        if (limitMs === undefined || !mayPass(error)) throw error;
        await within(sleep(limitMs * (0.5 + Math.random() / 2)));
      } finally {
        store.close();
      }
    }
  }

  private async preview(store: SharedStore, joining: Address | undefined, report: SyncReport): Promise<SyncReport> {
    const name = joining ? await findProject(store, await this.identity()) : this.membership.current.table;
    const leaving = await this.replica.preview(name ? await store.find(name) : undefined, report);
    return { ...report, leaving };
  }

  /** Only joining makes a table, so that a folder that is not mounted is never filled by mistake. */
  private async exchange(store: SharedStore, joining: Address | undefined, report: SyncReport): Promise<void> {
    const name = joining ? await enrolProject(store, await this.identity()) : (this.membership.current.table ?? '');
    const table = await (joining ? store.findOrCreate(name) : store.find(name));
    if (!table) {
      const remedy = `If it was deleted, \`waymark sync ${report.uri}\` makes it again`;
      throw new UserError(`The shared memory is no longer at ${report.uri}. Check that it is mounted. ${remedy}.`);
    }
    if (joining) this.membership.update({ address: joining, table: name });
    await this.replica.sync(table, report.author, report);
  }

  private identity(): Promise<Identity> {
    return identify(this.memory.workspace.root, () => undefined);
  }

  private async author(): Promise<string> {
    const { root } = this.memory.workspace;
    const name = (await git(root, 'config', 'user.name')) || (await git(root, 'config', 'user.email'));
    return oneLine(name || 'a teammate', NAME_LIMIT);
  }
}
