import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { packagePath } from '../../src/base/package-path.ts';

const INSTALLED = packagePath('node_modules', '.cache', 'seaweedfs', 'bin', 'weed');
const START_DEADLINE_MS = 180_000;
const LISTENERS = ['master', 'volume', 'filer', 's3'].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);

export const BUCKET = 'team';
export const CREDENTIALS = { accessKeyId: 'made-up-key-id', secretAccessKey: 'made-up-secret-5f1c9a7e' };

async function freePorts(names: string[]): Promise<Record<string, number>> {
  const servers = names.map(() => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server, at) => [names[at], (server.address() as AddressInfo).port]);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return Object.fromEntries(ports);
}

/** A real S3 server on loopback, with one bucket. It keeps its data and its ports across a restart. */
export class Seaweed {
  private readonly folder = mkdtempSync(join(tmpdir(), 'waymark-s3-'));
  private ports: Record<string, number> | undefined;
  private process: ChildProcess | undefined;

  get endpoint(): string {
    return this.url('s3');
  }

  async start(): Promise<void> {
    this.ports ??= await freePorts(LISTENERS);
    const credentials = [{ accessKey: CREDENTIALS.accessKeyId, secretKey: CREDENTIALS.secretAccessKey }];
    // With no right to administer, writing to a missing bucket cannot create it.
    const identity = { name: 'member', credentials, actions: ['Read', 'Write', 'List'] };
    writeFileSync(join(this.folder, 's3.json'), JSON.stringify({ identities: [identity] }));
    const flags = {
      ...this.ports,
      dir: this.folder,
      ip: '127.0.0.1',
      'ip.bind': '127.0.0.1',
      'master.telemetry': false,
      'master.volumeSizeLimitMB': 256,
      'volume.max': 40,
      'volume.minFreeSpace': 0,
      'volume.preStopSeconds': 0,
      'filer.localSocket': join(this.folder, 'filer.sock'),
      s3: true,
      's3.config': join(this.folder, 's3.json'),
      's3.localSocket': join(this.folder, 's3.sock'),
      's3.port.iceberg': 0,
    };
    const log = openSync(join(this.folder, 'weed.log'), 'a');
    this.process = spawn(
      existsSync(INSTALLED) ? INSTALLED : 'weed',
      ['server', ...Object.entries(flags).map(([name, value]) => `-${name}=${value}`)],
      { cwd: this.folder, env: { PATH: process.env.PATH, HOME: this.folder }, stdio: ['ignore', log, log] },
    );
    await once(this.process, 'spawn').catch((cause) => {
      throw new Error('SeaweedFS is not installed. Run scripts/install-seaweedfs.sh.', { cause });
    });
    await this.untilReady();
  }

  async stop(): Promise<void> {
    const running = this.process;
    this.process = undefined;
    if (running?.kill('SIGKILL')) await once(running, 'exit');
  }

  async close(): Promise<void> {
    await this.stop();
    rmSync(this.folder, { recursive: true, force: true });
  }

  /** The content of every object below a path of the bucket. */
  async objects(path: string): Promise<Buffer[]> {
    const url = `${this.url('filer')}/buckets/${BUCKET}/${path}`;
    const listing = await fetch(`${url}/?limit=10000`, { headers: { accept: 'application/json' } });
    // The server removes emptied folders in its own time.
    if (listing.status === 404) return [];
    const { Entries } = (await listing.json()) as { Entries: { FullPath: string; Mode: number }[] | null };
    const found = (Entries ?? []).map(async ({ FullPath, Mode }) => {
      const name = FullPath.split('/').at(-1);
      const isFolder = Mode >= 2 ** 31;
      return isFolder
        ? this.objects(`${path}/${name}`)
        : [Buffer.from(await (await fetch(`${url}/${name}`)).arrayBuffer())];
    });
    return (await Promise.all(found)).flat();
  }

  private url(part: string): string {
    return `http://127.0.0.1:${this.ports?.[`${part}.port`]}`;
  }

  /** Storing a file through the filer makes the bucket, and shows that the volume server has joined. */
  private async untilReady(): Promise<void> {
    const probe = `${this.url('filer')}/buckets/${BUCKET}/ready`;
    // A connection that waited through the start is not reused: the filer answers listings on it with 404.
    const put = { method: 'PUT', body: 'ready', headers: { connection: 'close' } };
    const isReady = async (): Promise<boolean> =>
      (await fetch(probe, put)).ok && (await fetch(`${this.endpoint}/healthz`)).ok;
    for (const deadline = Date.now() + START_DEADLINE_MS; Date.now() < deadline; await sleep(250)) {
      if (this.process?.exitCode !== null) break;
      if (await isReady().catch(() => false)) return;
    }
    throw new Error(`SeaweedFS did not start. See ${join(this.folder, 'weed.log')}.`);
  }
}
