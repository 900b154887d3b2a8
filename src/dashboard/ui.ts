import { once } from 'node:events';
import type { OutputOptions } from '../cli/action.ts';
import { toJson, warn } from '../cli/output.ts';
import type { Client } from '../client/client.ts';
import { openBrowser } from './open-browser.ts';

export interface UiOptions extends OutputOptions {
  port?: number;
  open: boolean;
}

/** Fires when the user or the system asks the process to end, which it then has to do by itself. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => controller.abort());
  return controller.signal;
}

/** Serves the dashboard until `stop`, opening on the workspace of `directory`. `extra` joins the JSON that is printed. */
export async function showDashboard(
  client: Client,
  options: UiOptions,
  stop: AbortSignal,
  { directory = process.cwd(), extra = {} } = {},
): Promise<void> {
  const { serveDashboard } = await import('./server.ts');
  const { url, launchUrl, close } = await serveDashboard(client, { directory, port: options.port });
  process.stdout.write(`${options.json ? toJson({ url, ...extra }) : url}\n`);
  warn('The dashboard is at that address, for this run only. Ctrl-C stops it.');
  if (options.open) openBrowser(launchUrl);
  if (!stop.aborted) await once(stop, 'abort');
  await close();
  await client.close();
}
