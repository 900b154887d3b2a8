import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hash } from '../../src/base/hash.ts';
import { findHome } from '../../src/base/home.ts';
import { Client } from '../../src/client/client.ts';
import { Connection } from '../../src/client/connection.ts';

/** The built daemon in a data home of its own, with the models of WAYMARK_MODELS. */
export class ScratchDaemon {
  readonly root = mkdtempSync(join(tmpdir(), 'waymark-recall-'));
  readonly client = new Client(findHome({ ...process.env, WAYMARK_HOME: join(this.root, 'home') }));

  /** A project folder that stands for any name. */
  folder(name: string): string {
    const path = join(this.root, hash(name));
    mkdirSync(path, { recursive: true });
    return path;
  }

  /** Waits until everything is embedded. */
  async drain(): Promise<void> {
    const { pending } = await this.client.request('drain', {});
    const { modelsReady, problems } = await this.client.request('status', {});
    if (pending > 0 || !modelsReady) throw new Error(`Not everything is embedded. ${problems.join(' ')}`);
  }

  async close(): Promise<void> {
    const connection = await Connection.open(this.client.home);
    await connection?.request('stop', {});
    await connection?.untilClosed();
    await this.client.close();
    rmSync(this.root, { recursive: true, force: true });
  }
}
