import { expect, test } from 'vitest';
import type { CapsuleView } from '../../../src/protocol/capsule.ts';
import { type Sandbox, sandbox } from '../../support/sandbox.ts';

const HOUR = 3_600_000;

/** Records a turn some hours ago. */
function record(
  box: Sandbox,
  session: string,
  hoursAgo: number,
  userText: string,
  assistantText: string,
  touchedPaths?: string[],
) {
  const sourceTsMs = Date.now() - hoursAgo * HOUR;
  return box.request('recordTurn', { ...box.session(session), sourceTsMs, userText, assistantText, touchedPaths });
}

test('a new session is briefed on a turn of a moment ago, and again after compaction; an empty project says nothing', async () => {
  const box = sandbox({ models: false });
  expect(await box.request('startSession', box.session('a'))).toMatchObject({ note: null, causes: [] });
  const reply = "We'll use SQLite rather than Postgres because it needs no server. Next, add the migration.";
  await record(box, 'a', 0, 'Use SQLite or Postgres? Never commit to main.', reply);
  const { note, causes } = await box.request('startSession', box.session('b', 'opencode'));
  expect(causes).toEqual(['brief']);
  expect(note).toMatch(/Never commit to main.*SQLite.*Add the migration/s);
  expect((await box.request('startSession', { ...box.session('b', 'opencode'), reason: 'compact' })).note).toBe(note);
});

test('after choosing A and then B, B is served and A appears only as rejected, until B is forgotten', async () => {
  const box = sandbox({ models: false });
  await record(
    box,
    'later',
    1,
    'Sessions vanish',
    "We'll use Postgres instead of Redis for sessions, because it keeps them on disk.",
    ['src/session.ts'],
  );
  await record(
    box,
    'earlier',
    9,
    'Where do sessions go?',
    "We'll use Redis rather than files for sessions, because it is shared. Next, tune Redis.",
    ['src/session.ts'],
  );
  await record(box, 'earlier', 8, 'Why is login slow?', 'It might be DNS. Perhaps we could use Unbound.');
  await record(box, 'earlier', 7, 'Add a footer', 'Added the footer.', ['web/footer.tsx']);
  await box.drain();

  const [old, current, ...rest]: CapsuleView[] = await box.json('trace', 'src/session.ts');
  expect([old?.supersededBy, current?.supersededBy, rest]).toEqual([current?.id, undefined, []]);
  expect((await box.json('trace', 'redis')).map(({ id }: CapsuleView) => id)).toEqual([old?.id, current?.id]);
  expect(await box.json('trace', 'kubernetes')).toEqual([]);
  expect((await box.cli(['trace', 'sessions'])).stdout).toContain(`replaced by ${current?.id}`);
  const { text } = await box.json('brief');
  expect(text).toContain('Postgres instead of Redis');
  expect(text.replaceAll('instead of Redis', '')).not.toMatch(/Redis|Unbound|DNS/);
  expect((await box.json('brief', 'web')).text).toMatch(/^(?!.*Postgres).*footer/s);

  await box.stop();
  await box.request('forget', { directory: box.project, ids: [current?.id ?? ''] });
  expect((await box.json('brief')).decisions).toMatchObject([
    { text: expect.stringContaining('Redis rather than files') },
  ]);
});

test('a note supersedes a turn, is redacted, and survives reindex', async () => {
  const box = sandbox({ models: false });
  await record(box, 'a', 1, "Let's use Redis for sessions.", 'Done.');
  const note = await box.json(
    'note',
    'Use Postgres for sessions instead of Redis, at postgres://app:hunter2secret@db/app',
  );
  await box.json('reindex');
  expect((await box.capsules())[0].supersededBy).toBe(note.id);
  expect((await box.json('query', 'postgres'))[0]).toMatchObject({ id: note.id, source: 'note' });
  expect(box.filesHolding('hunter2secret')).toEqual([]);
});

test('a session gets one checkpoint when it ends or another begins, and forgetting a turn takes it out', async () => {
  const box = sandbox({ models: false });
  for (const session of ['ended', 'left']) {
    await record(box, session, 2, `Add ${session} export`, `Added the ${session} export.`);
    await record(
      box,
      session,
      session === 'left' ? 0.5 : 1,
      `Never touch ${session}-quokka.ts`,
      `Renamed the ${session}-quokka module.`,
    );
  }
  await box.request('endSession', box.session('ended'));
  await box.request('startSession', box.session('new'));
  await box.drain();
  const listed: CapsuleView[] = await box.json('checkpoint', 'list');
  expect(listed.map(({ agentSessionId }) => agentSessionId)).toEqual(['left', 'ended']);
  expect(await box.json('checkpoint')).toEqual(listed[0]);
  expect(listed[1]?.assistantText).toMatch(/ended export.*ended-quokka/s);

  const turn = (await box.capsules()).find(({ userText }: CapsuleView) => userText.includes('ended-quokka'));
  await box.request('forget', { directory: box.project, ids: [turn.id] });
  expect(box.filesHolding('ended-quokka')).toEqual([]);
  expect((await box.json('checkpoint', '--session', 'ended')).assistantText).toContain('ended export');
  expect(await box.json('rules')).toMatchObject([{ text: 'Never touch left-quokka.ts' }]);
});

test('a brief that comes back in a prompt, or text that a client injected, makes no new memory', async () => {
  const box = sandbox({ models: false });
  await record(box, 'a', 1, 'Never commit to main.', "We'll use SQLite rather than Postgres.");
  const { note } = await box.request('startSession', box.session('b'));
  const before = [await box.capsules(), await box.json('rules')];
  await record(box, 'b', 0, note ?? '', '');
  await record(box, 'b', 0, "<system-reminder>Always use tabs. We'll use Mongo.</system-reminder>", '');
  expect([await box.capsules(), await box.json('rules')]).toEqual(before);

  await record(box, 'b', 0, `${note}\n\nAdd a health check`, 'Added a health check.');
  const { intent, decision, userText } = (await box.capsules()).at(-1);
  expect([intent, decision, userText]).toEqual(['Add a health check', 'Added a health check.', 'Add a health check']);
});
