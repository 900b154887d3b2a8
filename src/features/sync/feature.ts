import { messageOf, UserError } from '../../base/errors.ts';
import type { Feature, Services } from '../../session/feature.ts';
import { perWorkspace, type Workspace } from '../../store/workspace.ts';
import { rulesLog } from '../facts/rules/rulebook.ts';
import type { Forgetter } from '../forget/forgetter.ts';
import { fixesLog } from '../guard/fixes-log.ts';
import { parseAddress } from './address.ts';
import type { Credentials, SyncReport, syncMethods } from './api.ts';
import { awsVariables } from './aws-variables.ts';
import { Member, type SyncRequest } from './member.ts';

/** A sync that is due waits this long, which leaves the daemon's first moments to the hook that started it. */
const SOON_MS = 3000;
/** The longest that a timer can wait. */
const LONGEST_MS = 2 ** 31 - 1;
/** LanceDB fills in from these whatever it is not told, such as a stale session token beside fresh keys. */
const AMBIENT = /^AWS_(?:ACCESS_KEY_ID|SECRET_ACCESS_KEY|(?:SESSION_)?TOKEN|ENDPOINT\w*|(?:DEFAULT_)?REGION)$/;

/** Syncs run outside the background queue, so that no drain waits for the network and the daemon still idles. */
export function syncFeature(services: Services, forgetter: Forgetter): Feature<typeof syncMethods> {
  const { workspaces, background, settings, gate, log } = services;
  const inherited = awsVariables(process.env).credentials;
  for (const name of Object.keys(process.env)) if (AMBIENT.test(name)) delete process.env[name];

  const keys = new Map<Workspace, Credentials>();
  const timers = new Map<Workspace, NodeJS.Timeout>();
  const memberOf = perWorkspace(
    (workspace) =>
      new Member({
        workspace,
        rules: rulesLog.of(workspace),
        fixes: fixesLog.of(workspace),
        forget: (ids, unquotableIds) => forgetter.forget(workspace, { ids, unquotableIds }),
      }),
  );
  const intervalMs = (): number => Math.min(settings().sync.intervalSeconds * 1000, LONGEST_MS);

  /** Sets the next sync, unless one is set already. */
  function schedule(workspace: Workspace, delayMs: number): void {
    if (timers.has(workspace) || !memberOf(workspace).isJoined || background.stopping.aborted) return;
    const run = (): void => {
      timers.delete(workspace);
      sync(workspace, { cancelled: background.stopping }).catch((error) =>
        log.warn({ workspace: workspace.id, reason: messageOf(error) }, 'could not sync'),
      );
    };
    timers.set(workspace, setTimeout(run, delayMs).unref());
  }

  function unschedule(workspace: Workspace): void {
    clearTimeout(timers.get(workspace));
    timers.delete(workspace);
  }

  async function sync(workspace: Workspace, request: SyncRequest): Promise<SyncReport> {
    const credentials = request.credentials ?? keys.get(workspace) ?? inherited;
    if (!request.dryRun) unschedule(workspace);
    try {
      if (gate.isClosed(workspace))
        throw new UserError(`${workspace.name} is excluded or paused, so it is not synced.`);
      const report = await memberOf(workspace).sync({ ...request, credentials });
      if (credentials && !request.dryRun) keys.set(workspace, credentials);
      return report;
    } catch (error) {
      // Keys that have worked are kept over ones that have not, but any are better than none.
      if (credentials && !keys.has(workspace)) keys.set(workspace, credentials);
      throw error;
    } finally {
      schedule(workspace, intervalMs());
    }
  }

  return {
    methods: {
      async sync({ uri, endpoint, region, credentials, dryRun, ...scope }, cancelled) {
        const address = uri === undefined ? undefined : parseAddress({ uri, endpoint, region }, scope.directory);
        if (scope.directory && !scope.workspaceId && gate.closure(scope.directory))
          throw new UserError(`${scope.directory} is excluded or paused, so it is not synced.`);
        const workspace = await workspaces.one(scope);
        await background.drain('keywords');
        const either = AbortSignal.any([cancelled, background.stopping]);
        return sync(workspace, { address, credentials, dryRun, cancelled: either });
      },
      async syncStatus(scope) {
        const [workspace] = await workspaces.select(scope);
        await background.drain('keywords');
        return workspace ? memberOf(workspace).status() : { joined: false };
      },
      async syncLeave(scope) {
        const [workspace] = await workspaces.select(scope);
        if (!workspace) return { joined: false };
        const status = await memberOf(workspace).leave();
        unschedule(workspace);
        keys.delete(workspace);
        return status;
      },
    },

    start() {
      for (const workspace of workspaces.all()) {
        const sinceMs = Math.abs(Date.now() - (memberOf(workspace).lastSyncTsMs ?? 0));
        schedule(workspace, Math.max(SOON_MS, intervalMs() - sinceMs));
      }
    },

    erase(workspace, { capsules, everything }) {
      const member = memberOf(workspace);
      if (!member.hasEverJoined) return;
      member.replica.forgot(capsules, everything === true);
      unschedule(workspace);
      schedule(workspace, SOON_MS);
    },

    problems: () =>
      workspaces.all().flatMap((workspace) => {
        const { error } = memberOf(workspace);
        return error ? `The last sync of ${workspace.name} failed. ${error}` : [];
      }),

    close() {
      for (const workspace of timers.keys()) unschedule(workspace);
    },
  };
}
