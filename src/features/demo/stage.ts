import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { findHome, type Home } from '../../base/home.ts';
import { scratchHome } from '../../base/scratch-home.ts';
import { Client } from '../../client/client.ts';
import { Connection } from '../../client/connection.ts';
import { readSettings } from '../../protocol/read-settings.ts';

export interface Stage {
  client: Client;
  /** The made-up project's folder. */
  directory: string;
  /** Stops the daemon and waits until it has gone. */
  close(): Promise<void>;
}

/** Should the demo be killed outright, its daemon leaves after this long. */
const IDLE_MINUTES = 2;

/** Ends the story at its next request, so that nothing starts the daemon again while its home is being removed. */
class StoppableClient extends Client {
  constructor(
    home: Home,
    private readonly stop: AbortSignal,
  ) {
    super(home);
  }

  override async forward(...request: Parameters<Client['forward']>): Promise<unknown> {
    this.stop.throwIfAborted();
    return super.forward(...request);
  }
}

/** A scratch home with a daemon of its own. It shares the user's models, and their wish about downloading them. */
export function setStage(project: string, stop: AbortSignal): Stage {
  const { models } = readSettings(findHome().config);
  const { home, folder } = scratchHome('demo', { models, daemon: { idleMinutes: IDLE_MINUTES } });
  const directory = join(folder, project);
  mkdirSync(directory);
  const client = new StoppableClient(home, stop);
  return {
    client,
    directory,
    async close() {
      await client.close();
      const connection = await Connection.open(home);
      await connection?.request('stop', {});
      await connection?.untilClosed();
    },
  };
}
