import { setTimeout as sleep } from 'node:timers/promises';
import { daemon } from '../../cli/action.ts';
import { progress } from '../../cli/output.ts';
import type { Client } from '../../client/client.ts';
import type { Status } from '../../protocol/core.ts';

const POLL_MS = 100;

const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(1);

/** Has the daemon load its models, fetching them if need be, and shows the progress. */
export async function loadModels(client: Client = daemon): Promise<Status> {
  const line = progress();
  try {
    let status = await client.request('status', { warm: true });
    while (status.modelsState === 'loading') {
      const { download } = status;
      line.update(
        download
          ? `Fetching ${download.model}: ${megabytes(download.receivedBytes)} of ${megabytes(download.totalBytes)} MB`
          : 'Loading the models',
      );
      await sleep(POLL_MS);
      status = await client.request('status', {});
    }
    return status;
  } finally {
    line.done();
  }
}
