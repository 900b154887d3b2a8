import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DAY_MS } from '../../../src/base/amounts.ts';
import type { Fact } from '../../../src/features/facts/api.ts';
import { sandbox, sharedSandbox } from '../../support/sandbox.ts';
import { shell } from '../guard/play.ts';

const RETRIES =
  "Let's retry a payment five times at most instead of ten, because the bank locks the account at the sixth.";
const box = sharedSandbox();
const texts = (facts: Fact[]): string[] => facts.map(({ text }) => text);

/** A project of its own, whose turns are a day apart. */
function project(name: string) {
  const directory = box.repository(name);
  let tsMs = Date.now() - 30 * DAY_MS;
  const session = (id: string) => ({ ...box.session(id), directory });
  return {
    directory,
    session,
    async turn(userText: string, assistantText = 'Done.', more = {}) {
      tsMs += DAY_MS;
      await box.request('recordTurn', { ...session(`${tsMs}`), sourceTsMs: tsMs, userText, assistantText, ...more });
      await box.drain();
    },
    facts: (status?: Fact['status']) => box.request('facts', { directory, status }),
    json: async (...args: string[]) => JSON.parse((await box.cli([...args, '--json'], { cwd: directory })).stdout),
  };
}

describe('what is learned', () => {
  test("the user's choice stands with its quotation, and one-off requests and narration are no facts", async () => {
    const { turn, facts } = project('choice');
    await turn('Release 2.1 now', 'Let me look at the changelog first. I have tagged the release.');
    await turn(RETRIES);
    expect(await facts()).toMatchObject([{ status: 'standing', by: 'user', sources: [{ quote: RETRIES }] }]);
  });

  test('a trap that ends a hunt stands, and the state of the work beside it is no fact', async () => {
    const { turn, facts } = project('hunt');
    const trap = 'The carrier API silently drops parcels whose postcode has a space, so strip it before sending.';
    await turn('Why are some labels missing?', `${trap}\n\nPR #12 is open, and 31 tests pass.`);
    expect(await facts()).toMatchObject([{ status: 'standing', kind: 'trap', text: trap }]);
  });

  test('what a compaction summary says is only suggested', async () => {
    const { session, turn, facts } = project('summary');
    const summary = 'Never deploy on Fridays, because the warehouse cannot restart its scanners over the weekend.';
    await turn('Carry on', 'Done.', {
      ...session('a'),
      toolCalls: [{ name: 'Task', evidence: [{ kind: 'summary', text: summary }] }],
    });
    expect(await facts()).toMatchObject([{ status: 'suggested', text: summary }]);
  });

  test('the same thing said again gains a source', async () => {
    const { turn, facts } = project('repeated');
    await turn(RETRIES);
    await turn(
      "Let's retry a payment at most five times rather than ten, since the bank locks the account at the sixth.",
    );
    expect((await facts()).map(({ sources }) => sources.length)).toEqual([2]);
  });

  test('a later choice retires the earlier', async () => {
    const { turn, facts } = project('replaced');
    await turn("Let's use RabbitMQ for the job queue, because it retries failed deliveries.");
    await turn("Let's use Kafka instead of RabbitMQ for the job queue, because we need to replay events.");
    const [current, ...others] = await facts();
    expect([current?.text, others]).toEqual([expect.stringContaining('Kafka'), []]);
    expect(await facts('retired')).toMatchObject([{ replacedBy: current?.id }]);
  });

  test('a fact whose file has left the checkout is not current', async () => {
    const { directory, turn, facts } = project('gone');
    box.write(join(directory, 'src/legacy.ts'), 'export {};\n');
    const commit = () =>
      [
        ['add', '-A'],
        ['commit', '-m', 'Change the loader'],
      ].map((args) => box.git(args, directory));
    commit();
    const text = "Let's use callbacks instead of promises in src/legacy.ts, because the old runtime has no promises.";
    await turn(text, 'Done.', { sourceTsMs: Date.now() + 2000 });
    expect(texts(await facts())).toEqual([text]);
    box.git(['rm', 'src/legacy.ts'], directory);
    commit();
    await box.stop();
    expect(await facts()).toEqual([]);
  });

  test('a command that was corrected in two sessions is a trap, and is in the brief', async () => {
    const { session, facts, json } = project('trap');
    for (const id of ['a', 'b']) {
      const calls = [
        shell('python gen.py all', 'bash: python: command not found', 127),
        shell('python3 gen.py all', 'ok'),
      ];
      for (const call of calls) await box.request('recordTool', { ...session(id), call });
    }
    expect(await facts()).toMatchObject([{ kind: 'trap', text: expect.stringContaining('python3 gen.py') }]);
    expect((await json('brief')).traps).toHaveLength(1);
  });

  test('of a commit, one passage stands', async () => {
    const { directory, facts, json } = project('commit');
    const body = [
      'The CDN caches a 404 for an hour, so assets must be uploaded before the pages that name them.',
      'Never purge the whole zone, because the origin cannot serve a cold cache during office hours.',
    ];
    box.git(['commit', '--allow-empty', '-m', 'Order the uploads', ...body.flatMap((text) => ['-m', text])], directory);
    await json('ingest', '--git');
    expect((await facts()).map(({ status }) => status)).toEqual(['standing', 'suggested']);
  });

  test("a dependency bump's release notes are no facts", async () => {
    const { directory, facts, json } = project('bump');
    const notes = 'Never call `close()` twice, because the second call frees the socket of another client.';
    box.git(['commit', '--allow-empty', '-m', 'Bump sockets from 1.2.0 to 1.3.0', '-m', notes], directory);
    await json('ingest', '--git');
    expect(await facts()).toEqual([]);
  });
});

describe('the user', () => {
  test('retracts a fact for good, and its turn stays', async () => {
    const { turn, facts, json } = project('retract');
    await turn(RETRIES);
    await json('facts', 'retract', (await facts())[0]?.id.slice(0, 8) ?? '');
    await json('reindex');
    await turn(RETRIES);
    expect(await facts()).toEqual([]);
    expect(await json('list')).toHaveLength(2);
  });

  test('corrects and pins a fact, which no agent can then change', async () => {
    const { directory, turn, facts, json } = project('correct');
    await turn(RETRIES);
    const { id } = await json('facts', 'correct', (await facts())[0]?.id ?? '', 'Retry a payment four times at most');
    await json('facts', 'pin', id);
    const asAgent = { directory, id, by: 'agent' as const };
    await expect(box.request('retractFact', asAgent)).rejects.toThrow(/confirmed/);
    await expect(box.request('correctFact', { ...asAgent, text: 'Retry for ever' })).rejects.toThrow(/confirmed/);
    expect(await facts()).toMatchObject([{ id, status: 'confirmed', pinned: true }]);
    expect(texts((await json('brief')).decisions)).toEqual(['Retry a payment four times at most']);
  });

  test("exports the confirmed facts into a block of AGENTS.md, and leaves the file's own text", async () => {
    const own = sandbox({ models: false });
    const path = own.write(join(own.project, 'AGENTS.md'), '# Ours\r\n\r\nBe brief.\r\n');
    await own.json('facts', 'add', 'Staging is reset every night');
    await own.request('addFact', { directory: own.project, text: 'The cache is shared by all tenants', by: 'agent' });
    expect((await own.cli(['facts', 'export', '--dry-run'])).stdout).toContain('Staging is reset');
    expect(readFileSync(path, 'utf8')).not.toContain('Staging');
    await own.json('facts', 'export', '--yes');
    const written = readFileSync(path, 'utf8');
    expect(written).toMatch(/^# Ours\r\n\r\nBe brief\.\r\n(?!.*tenants).*Staging is reset/s);
    await own.json('facts', 'export', '--yes');
    expect(readFileSync(path, 'utf8')).toBe(written);
  });
});

describe('a file', () => {
  const FILE = 'src/retry.ts';
  const SAID = `Let's keep \`MAX_TRIES\` in ${FILE} at five instead of ten, because the bank locks the account at the sixth.`;

  async function setUp(name: string, prompt: string) {
    const { directory, session, turn } = project(name);
    box.write(join(directory, FILE), 'const MAX_TRIES = 5;\n');
    await turn(SAID, 'Done.', { touchedPaths: [FILE] });
    await turn('Fix the typo in the footer', 'Fixed the typo in the footer.', { touchedPaths: ['src/footer.ts'] });
    await box.request('checkTurn', { ...session('later'), text: prompt });
    return (call: object) => box.request('recordTool', { ...session('later'), call: { name: 'Read', ...call } });
  }

  test('with a decision of its own tells it once, and plain history is not told', async () => {
    const call = await setUp('opened', 'Checkout gives up too soon on a flaky network');
    expect((await call({ path: 'src/footer.ts' })).note).toBeNull();
    expect(await call({ path: FILE })).toMatchObject({
      causes: ['file_history'],
      note: expect.stringContaining('bank locks'),
    });
    expect((await call({ path: FILE })).note).toBeNull();
  });

  test('speaks when an edit takes out what was written for a reason', async () => {
    const call = await setUp('undone', 'Tidy the constants');
    const { note } = await call({ name: 'Edit', path: FILE, oldText: 'const MAX_TRIES = 5;', newText: '' });
    expect(note).toMatch(/written for a reason.*bank locks/);
  });
});

describe('what is not told', () => {
  test('an earlier one-off request, to a prompt that resembles it', async () => {
    const { session, turn } = project('routine');
    await turn('Drop the staging database, then open a pull request for this branch and ask for a review');
    await turn('Fix the typo in the footer', 'Fixed the typo in the footer.');
    const text = 'Open a pull request for this branch and ask for a review';
    expect((await box.request('checkTurn', { ...session('later'), text })).note).toBeNull();
  });

  test('a fact that names one of several files of that name, on another of them', async () => {
    const { directory, session, turn } = project('namesakes');
    const said = "Let's keep index.ts free of side effects instead of registering there, because the bundler drops it.";
    await turn('Add both packages', 'Added them. Each exports its own schema, which the other must not import.', {
      touchedPaths: ['cart/index.ts', 'mail/index.ts'],
    });
    await turn(said);
    const call = { name: 'Read', path: join(directory, 'mail/index.ts') };
    expect((await box.request('recordTool', { ...session('later'), call })).note).toBeNull();
  });

  test('a fact that mentions a command in passing, when that is run', async () => {
    const { session, turn } = project('mention');
    await turn(
      "Let's store release ids instead of hashes, because hashes do not survive a rewrite such as `git cherry-pick`.",
    );
    await turn(
      "Never run `make purge` here, let's use the cleanup job instead of it, because it wipes the shared cache.",
    );
    const run = (command: string) => box.request('recordTool', { ...session('later'), call: shell(command) });
    expect((await run('git cherry-pick a1b2c3d')).note).toBeNull();
    expect((await run('make purge')).note).toContain('make purge');
  });
});

test("the reason in an agent's memory file is told with the point that it is for", async () => {
  const { directory, turn, facts } = project('memory');
  const newText = `---
description: Run migrations only through the deploy job
---
Migrations go through the deploy job.

**Why:** a migration run by hand locks the orders table for an hour, because the replica cannot keep up.
`;
  const toolCalls = [{ name: 'Write', path: join(directory, '.claude/memory/migrations.md'), newText }];
  await turn('Remember how we migrate', 'Saved.', { toolCalls });
  expect(texts(await facts())).toContainEqual(expect.stringMatching(/^Run migrations only through.*Why:.*locks/));
});
