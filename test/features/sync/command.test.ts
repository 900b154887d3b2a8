import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { EVENTUALLY, type Sandbox, sandbox, sharedSandbox } from '../../support/sandbox.ts';
import { SECRETS } from '../../support/secrets.ts';
import { failing, shell } from '../guard/play.ts';
import { A_FIX, asTeam, filesHolding, memoryOf, note, play, rowsIn } from './team.ts';

const [laptop, devbox] = asTeam(
  sharedSandbox({ models: false }),
  sharedSandbox({ models: false, settings: { rules: { policy: 'strict' } } }),
);
const store = join(laptop.root, 'store');
const sync = (home: Sandbox) => home.request('sync', { directory: home.project });
const turn = (session: string, userText: string, assistantText: string) =>
  laptop.request('recordTurn', { ...laptop.session(session), userText, assistantText });

describe('the first sync', () => {
  beforeAll(async () => {
    await laptop.request('recordTurn', {
      ...laptop.session('storage'),
      userText: 'Which database suits the cache? My landlord keeps phoning about `walrusRent`.',
      assistantText:
        'I compared the options over a pot of oolong. We will use SQLite rather than Postgres because the tool must run offline.',
      touchedPaths: [join(laptop.project, 'src/cache.ts'), join(laptop.root, 'diary.md')],
      usage: { modelId: 'costly-model', tokensInput: 5 },
      sourcePointer: join(laptop.root, 'transcript.jsonl'),
    });
    await turn('chat', 'What time is it in Reykjavik?', 'It is noon in Reykjavik.');
    await note(laptop, `Staging reads ${laptop.project}/deploy/staging.env, with ${SECRETS.github}`);
    await laptop.request('addRule', { directory: laptop.project, text: 'Never use yarn.' });
    await play(laptop, 'fixing', A_FIX);
  });

  it('needs --yes away from a terminal, and --dry-run shows what would leave', async () => {
    expect(await laptop.cli(['sync', store])).toMatchObject({ code: 2, stderr: expect.stringContaining('--yes') });
    const { stdout } = await laptop.cli(['sync', store, '--dry-run']);
    for (const text of ['4 records', 'as dev0', 'SQLite', 'Never use yarn.', 'zebraTotal'])
      expect(stdout).toContain(text);
    expect(existsSync(store)).toBe(false);
    expect(await laptop.json('sync', '--status')).toEqual({ joined: false });
  });

  it('shares no prompt, reply, usage, secret or local path', async () => {
    expect(await laptop.json('sync', '../store', '--yes')).toMatchObject({ uri: store, pushed: 4 });
    const shared = JSON.stringify(await rowsIn(store));
    expect(shared).toContain('reads deploy/staging.env');
    for (const text of [
      'landlord',
      'walrusRent',
      'suits',
      'oolong',
      'Reykjavik',
      'costly',
      'diary',
      laptop.root,
      SECRETS.github,
    ]) {
      expect(shared).not.toContain(text);
    }
  });

  it('brings a clone the decision and the note, found with their origin', async () => {
    expect(await devbox.json('sync', store, '--yes')).toMatchObject({ pushed: 0, pulled: 4 });
    await devbox.drain();
    const [decision] = await devbox.json('query', 'why SQLite');
    expect(decision).toMatchObject({ decision: expect.stringContaining('SQLite'), origin: { author: 'dev0' } });
    expect((await devbox.cli(['query', 'staging'])).stdout).toMatch(/dev0[\s\S]*staging\.env/);
  });

  it('offers a fix made in one home in the other', async () => {
    expect(await play(devbox, 'stuck', [failing()])).toMatchObject([
      { causes: ['known_fix'], note: expect.stringMatching(/dev0's claude.*zebraTotal/) },
    ]);
  });

  it('makes a teammate’s rule advice that never denies', async () => {
    const verdict = await devbox.request('checkTool', { ...devbox.session('ruled'), call: shell('yarn add left-pad') });
    expect(verdict.note).toContain('Never use yarn');
    expect(verdict.deny).toBeFalsy();
  });

  it('keeps another repository under the same URI apart, and lets a shallow clone in by its origin', async () => {
    const other = devbox.repository('other');
    const enter = (directory: string, home: Sandbox) => home.request('sync', { directory, uri: `${store}-both` });
    const [first, shallow] = [laptop.repository('first'), devbox.repository('shallow')];
    laptop.git(['remote', 'add', 'origin', 'git@example.com:team/app.git'], first);
    devbox.git(['remote', 'add', 'origin', 'https://example.com/team/app'], shallow);
    await laptop.request('note', { directory: first, text: 'The app ships on Fridays' });
    await enter(first, laptop);
    expect(await enter(other, devbox)).toMatchObject({ pulled: 0 });
    expect(await enter(shallow, devbox)).toMatchObject({ pulled: 1 });
  });
});

describe('forgetting', () => {
  it('takes a turn from every home and from the store, with its rule and its line in the checkpoint', async () => {
    await turn('queue', 'Add a health route.', 'Added the health route in server.ts.');
    await turn(
      'queue',
      'Pick a queue. Never use Quokkamq.',
      'We will use Redis rather than Quokkamq because it is already deployed.',
    );
    await laptop.drain();
    await laptop.request('checkpoint', { directory: laptop.project, agentSessionId: 'queue' });
    for (const home of [laptop, devbox]) await sync(home);
    const quoting = (await memoryOf(devbox)).filter((capsule) => JSON.stringify(capsule).includes('Quokkamq'));
    expect(quoting.map(({ source }) => source).sort()).toEqual(['checkpoint', 'turn']);
    expect(filesHolding(store, 'Quokkamq')).not.toEqual([]);

    await laptop.json('forget', quoting.find(({ source }) => source === 'turn')?.id ?? '');
    for (const home of [laptop, devbox]) await sync(home);
    for (const home of [laptop, devbox]) {
      await home.drain();
      expect(home.filesHolding('Quokkamq')).toEqual([]);
    }
    expect(filesHolding(store, 'Quokkamq')).toEqual([]);
    expect((await memoryOf(devbox)).filter(({ source }) => source === 'checkpoint')).toHaveLength(1);
  });

  it('hides a teammate’s record here, and leaves their original', async () => {
    const { id } = await note(laptop, 'The kiosk runs on a Wombatboard');
    for (const home of [laptop, devbox]) await sync(home);
    expect(await devbox.json('forget', id)).toMatchObject({ matched: 1 });
    for (const home of [devbox, laptop, devbox]) await sync(home);
    await devbox.drain();
    expect(devbox.filesHolding('Wombatboard')).toEqual([]);
    expect(await memoryOf(laptop)).toContainEqual(expect.objectContaining({ id }));
  });

  it('a whole workspace takes back only what was made there', async () => {
    await note(devbox, 'The devbox has a loud fan');
    for (const home of [devbox, laptop]) await sync(home);
    const texts = async () => (await memoryOf(laptop)).map(({ decision }) => decision);
    const before = await texts();
    await devbox.json('forget', '--workspace', '--yes');
    for (const home of [devbox, laptop]) await sync(home);
    expect(before).toContain('The devbox has a loud fan');
    expect(await texts()).toEqual(before.filter((text) => !text.includes('loud fan')));
    expect(await laptop.json('rules')).toHaveLength(1);
  });
});

describe('later syncs', () => {
  it('report a store that is gone in --status and doctor, and lose nothing', async () => {
    renameSync(store, `${store}-away`);
    await note(laptop, 'Written while the share was down');
    expect(await laptop.cli(['sync'])).toMatchObject({ code: 1, stderr: expect.stringContaining('no longer at') });
    await laptop.stop();
    expect(await laptop.json('sync', '--status')).toMatchObject({ pending: 1, error: expect.stringContaining(store) });
    expect((await laptop.cli(['doctor'])).stdout).toContain('The last sync of project failed');
    renameSync(`${store}-away`, store);
    await sync(laptop);
    expect((await laptop.cli(['sync', '--status'])).stdout).toMatch(/Waiting +0 changes\n$/);
    expect(await sync(devbox)).toMatchObject({ pulled: 1 });
  });

  it('run in the background, and do not keep the daemon from idling', async () => {
    const third = sandbox({ models: false, settings: { sync: { intervalSeconds: 0.2 } } });
    asTeam(laptop, third);
    await third.request('sync', { directory: third.project, uri: store });
    await note(third, 'Sent by the timer');
    await expect.poll(async () => JSON.stringify(await rowsIn(store)), EVENTUALLY).toContain('Sent by the timer');
    third.configure({ sync: { intervalSeconds: 0.2 }, daemon: { idleMinutes: 0.02 } });
    await expect.poll(() => third.client.isConnected(), EVENTUALLY).toBe(false);
  });

  it('end with --leave, which keeps what was received', async () => {
    const before = await memoryOf(laptop);
    expect((await laptop.cli(['sync', '--leave'])).stdout).toContain(`Left ${store}`);
    expect(await laptop.cli(['sync'])).toMatchObject({ code: 1, stderr: expect.stringContaining('not shared') });
    expect(await memoryOf(laptop)).toEqual(before);
  });
});

describe('an address', () => {
  const request = (params: { uri: string; endpoint?: string }) =>
    devbox.request('sync', { directory: devbox.project, ...params });

  it.each([
    { uri: 's3://key:hunter2@bucket/prefix' },
    { uri: 's3://bucket/prefix?secret=hunter2' },
    { uri: 's3://bucket', endpoint: 'http://key:hunter2@127.0.0.1' },
  ])('with credentials is refused without being repeated: %o', async (params) => {
    await expect(request(params)).rejects.toThrow(/^(?!.*hunter2).*no credentials or query/);
    expect(devbox.filesHolding('hunter2')).toEqual([]);
  });

  it('of another kind is refused', async () => {
    await expect(request({ uri: 'ftp://127.0.0.1/prefix' })).rejects.toThrow('expected s3://bucket/prefix or a folder');
  });

  it('that is a file gets a clear message', async () => {
    await expect(request({ uri: 'README.md' })).rejects.toThrow('Check that it is a folder');
  });
});
