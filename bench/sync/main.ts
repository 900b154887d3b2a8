/** Times syncs through a folder and through SeaweedFS on loopback. Usage: npx tsx bench/sync/main.ts */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hash } from '../../src/base/hash.ts';
import type { Address } from '../../src/features/sync/address.ts';
import { LocalMember, noteOf } from '../../test/features/sync/local-member.ts';
import { BUCKET, CREDENTIALS, Seaweed } from '../../test/s3/seaweed.ts';
import { formatRow, HEADER, type Row, race, timed } from '../speed/measure.ts';

const NEW_RECORDS = 100;
const ROUNDS = 15;
const WRITERS = 4;
const COMMITS_PER_WRITER = 25;

const scratch = mkdtempSync(join(tmpdir(), 'waymark-bench-'));
let written = 0;

function write({ workspace }: LocalMember, count: number): void {
  const note = (id: string): string => `Invoices of kind ${id} are numbered by the database, as the app runs twice.`;
  for (let left = count; left > 0; left -= NEW_RECORDS) {
    const ids = Array.from({ length: Math.min(left, NEW_RECORDS) }, () => hash(written++));
    workspace.capsules.put(...ids.map((id) => noteOf(id, note(id))));
  }
}

function memberOf(store: Address, name: string): LocalMember {
  return new LocalMember(join(scratch, hash(store.uri)), name, CREDENTIALS);
}

/** Two members in step with a store of this size. An exchange is one sending new records and the other taking them. */
async function team(store: Address, size: number): Promise<{ joinMs: number; exchange(): Promise<void> }> {
  const [sender, receiver] = [memberOf(store, 'sender'), memberOf(store, 'receiver')];
  write(sender, size);
  await sender.sync(store);
  return {
    joinMs: await timed(() => receiver.sync(store)),
    async exchange() {
      write(sender, NEW_RECORDS);
      await sender.sync();
      if ((await receiver.sync()).pulled !== NEW_RECORDS) throw new Error('Records went missing.');
    },
  };
}

async function commitsPerSecond(store: Address): Promise<number> {
  const members = Array.from({ length: WRITERS }, (_, n) => memberOf(store, `writer${n}`));
  for (const member of members) await member.sync(store);
  async function keepSyncing(member: LocalMember): Promise<void> {
    for (let commit = 0; commit < COMMITS_PER_WRITER; commit++) {
      write(member, 1);
      await member.sync();
    }
  }
  return (1000 * WRITERS * COMMITS_PER_WRITER) / (await timed(() => Promise.all(members.map(keepSyncing))));
}

async function* measure(kind: string, storeAt: (name: string) => Address): AsyncGenerator<Row> {
  const [small, large] = [await team(storeAt('small'), 1000), await team(storeAt('large'), 100_000)];
  yield {
    what: `${kind}: 100 new records sent and received, 100,000 in the store against 1,000`,
    ...(await race(ROUNDS, { ours: large.exchange, baseline: small.exchange })),
    unit: 'ms',
  };
  yield { what: `${kind}: a new member takes in 100,000 records`, ours: large.joinMs / 1000, unit: 's' };
  yield {
    what: `${kind}: commits a second, ${WRITERS} members syncing without pause`,
    ours: await commitsPerSecond(storeAt('busy')),
    unit: '',
  };
}

const server = new Seaweed();
try {
  await server.start();
  console.log(HEADER);
  for (const rows of [
    measure('Folder', (name) => ({ uri: join(scratch, name) })),
    measure('S3', (name) => ({ uri: `s3://${BUCKET}/${name}`, endpoint: server.endpoint })),
  ]) {
    for await (const row of rows) console.log(formatRow(row));
  }
} finally {
  await server.close();
  rmSync(scratch, { recursive: true, force: true });
}
