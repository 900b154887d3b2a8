import { expect, test } from 'vitest';
import type { CapsuleView } from '../../../src/protocol/capsule.ts';
import { type Sandbox, sandbox } from '../../support/sandbox.ts';

function commit(box: Sandbox, path: string, message: string): string {
  box.write(path, message);
  box.git(['add', '.']);
  box.git(['commit', '-qm', message]);
  return box.git(['rev-parse', 'HEAD']);
}

async function from(box: Sandbox, source: CapsuleView['source']): Promise<CapsuleView[]> {
  return (await box.capsules()).filter((capsule: CapsuleView) => capsule.source === source);
}

test('commits and tags become redacted capsules as sessions go on, and leave the repository as it was', async () => {
  const box = sandbox({ models: false });
  const sha = commit(
    box,
    'src/café.ts',
    'Cache the prices\n\nThe feed is slow. password=hunter2secret\n\nSigned-off-by: dev <dev@example.com>',
  );
  await box.request('startSession', box.session('a'));
  expect(await from(box, 'git')).toMatchObject([
    {
      decision: 'Cache the prices',
      rationale: expect.not.stringContaining('Signed'),
      commitSha: sha,
      touchedPaths: ['src/café.ts'],
    },
  ]);
  expect(box.filesHolding('hunter2secret')).toEqual([]);

  box.git(['tag', '-am', 'First release', 'v1.0']);
  await box.request('recordTurn', { ...box.session('a'), userText: 'Tag it', assistantText: 'Tagged.' });
  expect((await from(box, 'git'))[1]).toMatchObject({ decision: 'Tagged v1.0: First release', commitSha: sha });
  expect(await box.json('ingest')).toMatchObject({ added: 0, updated: 0, unchanged: 2 });
  expect(box.git(['status', '--porcelain', '--ignored'])).toBe('');
});

test('a turn is grounded in the first commit to change its files, which once forgotten stays away, even amended', async () => {
  const box = sandbox({ models: false });
  await box.request('recordTurn', {
    ...box.session('a'),
    userText: 'Round it',
    assistantText: 'Rounded.',
    touchedPaths: ['cart.ts'],
  });
  commit(box, 'other.ts', 'Change something else');
  const sha = commit(box, 'cart.ts', 'Round the wombat total');
  await box.request('endSession', box.session('a'));
  expect((await from(box, 'turn'))[0]?.commits).toEqual([{ sha, subject: 'Round the wombat total' }]);

  const ids = (await from(box, 'git')).filter(({ commitSha }) => commitSha === sha).map(({ id }) => id);
  await box.request('forget', { directory: box.project, ids });
  box.write('cart.ts', 'amended');
  box.git(['commit', '-qa', '--amend', '--no-edit']);
  await box.json('ingest', '--git');
  await box.drain();
  expect(box.filesHolding('wombat')).toEqual([]);
});

test('ingest follows a folder of Markdown as it changes, and says what it could not read', async () => {
  const box = sandbox({ models: false });
  box.write(
    'docs/queue.md',
    '\ufeff# Queue\r\n\r\n## Decision\r\nWe will use NATS for events.\r\n\r\n## Costs\r\nOne more server.\r\n',
  );
  box.write('docs/node_modules/x/readme.md', '# Theirs\ntext');
  expect(await box.json('ingest', 'docs')).toMatchObject({ added: 2, skipped: [] });
  expect(await box.json('ingest', 'docs/queue.md')).toMatchObject({ added: 0, unchanged: 2 });
  box.write('docs/queue.md', '# Queue\n\n## Decision\nWe will use Kafka for events.\n');
  expect(await box.json('ingest', 'docs')).toMatchObject({ updated: 1, removed: 1 });
  expect(await from(box, 'doc')).toMatchObject([
    { intent: 'Queue › Decision', decision: 'We will use Kafka for events.' },
  ]);

  box.write('wide.md', Buffer.from('\ufeff# Wide\ntext', 'utf16le'));
  expect(await box.cli(['ingest', 'wide.md'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/wide.md.*UTF-8/),
  });
  expect(await box.cli(['ingest', 'gone.md'])).toMatchObject({ code: 1, stderr: expect.stringContaining('gone.md') });
});
