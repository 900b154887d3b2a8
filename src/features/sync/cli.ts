import { type Command, Option } from 'commander';
import { UsageError } from '../../base/errors.ts';
import { command, daemon, type ScopeOptions, scopeOf, withScope } from '../../cli/action.ts';
import { confirm } from '../../cli/confirm.ts';
import { asText, print, progress } from '../../cli/output.ts';
import type { Params } from '../../protocol/methods.ts';
import { parseAddress } from './address.ts';
import { awsVariables } from './aws-variables.ts';
import { presentLeft, presentStatus, presentSync } from './present.ts';

interface SyncOptions extends ScopeOptions {
  yes?: boolean;
  dryRun?: boolean;
  status?: boolean;
  leave?: boolean;
  endpoint?: string;
}

/** Whether the user agrees to what would leave, which they are asked only about a store that is new to the workspace. */
async function consents(params: Params<'sync'>): Promise<boolean> {
  const { directory, workspaceId } = params;
  const status = await daemon.request('syncStatus', { directory, workspaceId });
  const { uri, endpoint } = parseAddress({ ...params, uri: params.uri ?? '' }, directory);
  if (status.joined && status.uri === uri && status.endpoint === endpoint) return true;
  if (!process.stdin.isTTY) {
    throw new UsageError(
      'Sharing sends decisions and rules, which can quote you. See them with --dry-run, then add --yes.',
    );
  }
  process.stderr.write(`${asText(presentSync(await daemon.request('sync', { ...params, dryRun: true })))}\n\n`);
  return confirm('Share these, and those that come later?');
}

async function sync(uri: string | undefined, options: SyncOptions): Promise<void> {
  const { yes, dryRun, status, leave } = options;
  const scope = scopeOf(options);
  if (uri !== undefined && (status || leave)) throw new UsageError('--status and --leave take no URI.');
  if (uri === undefined && options.endpoint) throw new UsageError('--endpoint goes with a URI.');
  if (status) return print(options, await daemon.request('syncStatus', scope), presentStatus);
  if (leave) return print(options, await daemon.request('syncLeave', scope), presentLeft);

  const aws = awsVariables(process.env);
  const params = { ...scope, ...aws, endpoint: options.endpoint ?? aws.endpoint, uri, dryRun };
  if (uri !== undefined && !yes && !dryRun && !(await consents(params))) {
    return print(options, { joined: false }, () => 'Nothing was shared.');
  }
  const line = progress();
  line.update('Syncing…');
  const report = await daemon.request('sync', params).finally(() => line.done());
  print(options, report, presentSync);
}

export function addSyncCommands(program: Command): void {
  const description = "share this workspace's memory through a bucket or a folder";
  const examples = ['sync s3://team-bucket/waymark', 'sync /mnt/shared/waymark --dry-run', 'sync', 'sync --status'];
  withScope(command(program, 'sync [uri]', description, ...examples), { all: false })
    .option('--endpoint <url>', 'the server of an S3 store other than AWS (default: AWS_ENDPOINT_URL)')
    .option('--yes', 'join without being asked')
    .option('--dry-run', 'show what would be sent and received, and change nothing')
    .addOption(
      new Option('--status', 'show the store, the last sync and what is waiting').conflicts(['dryRun', 'leave']),
    )
    .addOption(
      new Option('--leave', 'stop syncing; what is here and what is in the store both stay').conflicts('dryRun'),
    )
    .action(sync);
}
