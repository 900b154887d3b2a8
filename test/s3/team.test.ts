import { once } from 'node:events';
import { watch } from 'node:fs';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { storageOptions } from '../../src/features/sync/storage-options.ts';
import { failing } from '../features/guard/play.ts';
import { A_FIX, asTeam, memoryOf, note, play, rowsIn } from '../features/sync/team.ts';
import { EVENTUALLY, type Sandbox, sandbox, sharedSandbox } from '../support/sandbox.ts';
import { BUCKET, CREDENTIALS, Seaweed } from './seaweed.ts';

const server = new Seaweed();
beforeAll(() => server.start());
afterAll(() => server.close());

const uri = `s3://${BUCKET}/memory`;
const variables = () => ({
  AWS_ACCESS_KEY_ID: CREDENTIALS.accessKeyId,
  AWS_SECRET_ACCESS_KEY: CREDENTIALS.secretAccessKey,
  AWS_ENDPOINT_URL: server.endpoint,
});
const sync = (home: Sandbox) => home.request('sync', { directory: home.project, credentials: CREDENTIALS });

describe('four homes', () => {
  const home = () => sharedSandbox({ models: false });
  const homes = asTeam(home(), home(), home(), home());
  const [first, second, third, fourth] = homes;
  const written: string[] = [];
  let facts = 0;

  async function write(home: Sandbox, count: number) {
    for (let n = 0; n < count; n++) written.push((await note(home, `Fact ${facts++}`)).id);
  }

  async function expectAllInStep() {
    for (let round = 0; round < 2; round++) await Promise.all(homes.map(sync));
    for (const home of homes) expect((await memoryOf(home)).map(({ id }) => id).sort()).toEqual(written.toSorted());
  }

  it('join at once, through daemons that were started without the keys', async () => {
    await Promise.all(homes.map((home) => write(home, 5)));
    const joins = await Promise.all(homes.map((home) => home.cli(['sync', uri, '--yes'], { env: variables() })));
    expect(joins).toMatchObject(homes.map(() => ({ code: 0 })));
    await expectAllInStep();
  });

  it('lose and double nothing when one is killed in the middle of a sync', async () => {
    const { pid } = await third.request('status', {});
    await Promise.all(homes.map((home) => write(home, 20)));
    const [workspace] = await third.request('workspaces', {});
    const ledger = join(third.home.workspaces, workspace?.id ?? '', 'sync', 'ledger.jsonl');
    const watcher = watch(ledger);
    const syncs = Promise.allSettled(homes.map(sync));
    // The ledger is first written as the sync takes in a page or claims its own records, with the append still to come.
    await once(watcher, 'change');
    watcher.close();
    process.kill(pid, 'SIGKILL');
    expect((await syncs).map(({ status }) => status)).toEqual(['fulfilled', 'fulfilled', 'rejected', 'fulfilled']);
    await expectAllInStep();
  });

  it('go on working while the server is down, say so, and catch up', async () => {
    await server.stop();
    await Promise.all(homes.map((home) => write(home, 5)));
    await Promise.all(homes.map((home) => expect(sync(home)).rejects.toThrow(/cannot be reached.*Nothing is lost/)));
    expect((await first.cli(['doctor'])).stdout).toContain('cannot be reached');
    await server.start();
    await expect.poll(() => sync(first), EVENTUALLY).toBeDefined();
    await expectAllInStep();
    expect((await first.cli(['doctor'])).stdout).not.toContain('cannot be reached');
  });

  it('offer a fix made in one in another', async () => {
    await play(second, 'fixing', A_FIX);
    for (const home of [second, fourth]) await sync(home);
    expect(await play(fourth, 'stuck', [failing()])).toMatchObject([
      { causes: ['known_fix'], note: expect.stringMatching(/dev1's claude.*zebraTotal/) },
    ]);
  });

  it('all lose a forgotten capsule, as does the bucket, while others append', async () => {
    const { id } = await note(first, 'The vault is behind the Quokka painting');
    await sync(first);
    await Promise.all(homes.map(sync));
    const holding = async (text: string) => (await server.objects('memory')).filter((object) => object.includes(text));
    expect(await holding('Quokka')).not.toEqual([]);
    expect(fourth.filesHolding('Quokka')).not.toEqual([]);

    await Promise.all(homes.map((home) => write(home, 3)));
    await first.json('forget', id);
    await expectAllInStep();
    expect(homes.flatMap((home) => home.filesHolding('Quokka'))).toEqual([]);
    expect(await holding('Quokka')).toEqual([]);
    expect(await holding('Fact')).not.toEqual([]);
    const rows = await rowsIn(uri, storageOptions({ uri, endpoint: server.endpoint }, CREDENTIALS));
    const capsules = rows.filter(({ op, key }) => op === 'put' && key.startsWith('capsule:'));
    expect(capsules.map(({ key }) => key.slice('capsule:'.length)).sort()).toEqual(written.toSorted());
  });

  it('have nothing left to send after a sync that races with an erasure', async () => {
    for (let race = 0; race < 12; race++) {
      const { id } = await note(first, `Passing thought ${race}`);
      await sync(first);
      await Promise.all(homes.map((home) => write(home, 1)));
      await first.json('forget', id);
      expect(await Promise.all(homes.map(sync))).toMatchObject(homes.map(() => ({ pushed: expect.toBeOneOf([0, 1]) })));
      const standings = homes.map((home) => home.request('syncStatus', { directory: home.project }));
      expect(await Promise.all(standings)).toMatchObject(homes.map(() => ({ pending: 0 })));
    }
    await expectAllInStep();
  });

  it('have the keys in no file', () => {
    expect(homes.flatMap((home) => Object.values(CREDENTIALS).flatMap((text) => home.filesHolding(text)))).toEqual([]);
  });
});

describe('a home that cannot sync', () => {
  const home = sharedSandbox({ models: false });
  const enter = (target: string, env: Record<string, string>) => home.cli(['sync', target, '--yes'], { env });

  it.each([
    ['no credentials', uri, { AWS_ACCESS_KEY_ID: '' }, 'no credentials'],
    ['a wrong secret', uri, { AWS_SECRET_ACCESS_KEY: 'made-up-wrong-secret' }, 'refused the credentials'],
    ['a missing bucket', 's3://nowhere/memory', {}, 'does not exist'],
  ])('says so on %s, in doctor too', async (_, target, env, message) => {
    await home.request('status', {});
    expect(await enter(target, { ...variables(), ...env })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(message),
    });
    expect((await home.cli(['doctor'])).stdout).toContain(message);
    expect(home.filesHolding('made-up-')).toEqual([]);
  });

  it('is not held back by the stale variables that its daemon was started with', async () => {
    const stale = sandbox({ models: false, settings: { sync: { intervalSeconds: 0.5 } } });
    const env = { ...variables(), AWS_SECRET_ACCESS_KEY: 'expired', AWS_SESSION_TOKEN: 'expired' };
    expect(await stale.cli(['note', 'Started with old keys'], { env })).toMatchObject({ code: 0 });
    expect(await stale.cli(['sync', `${uri}-2`, '--yes'], { env: variables() })).toMatchObject({ code: 0 });
    await note(stale, 'Sent by the timer');
    await expect
      .poll(() => stale.request('syncStatus', { directory: stale.project }), EVENTUALLY)
      .toMatchObject({ shared: 2 });
  });

  it('drains and stops while a server never answers', async () => {
    const sockets: Socket[] = [];
    const silent = createServer((socket) => sockets.push(socket.on('error', () => {}))).listen(0, '127.0.0.1');
    onTestFinished(() => {
      for (const socket of sockets) socket.destroy();
      silent.close();
    });
    await once(silent, 'listening');
    const endpoint = `http://127.0.0.1:${(silent.address() as AddressInfo).port}`;
    const hung = home.request('sync', { directory: home.project, uri, endpoint, credentials: CREDENTIALS });
    const ended = expect(hung).rejects.toThrow('interrupted');
    await once(silent, 'connection');
    await home.drain();
    await home.stop();
    await ended;
  });
});
