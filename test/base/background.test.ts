import { pino } from 'pino';
import { expect, it, onTestFinished, vi } from 'vitest';
import { Background } from '../../src/base/background.ts';
import { Chunker } from '../../src/features/capsules/chunker.ts';

function start() {
  const background = new Background(pino({ enabled: false }));
  onTestFinished(() => background.stop());
  return background;
}

it('a failing job neither blocks the others nor vanishes, and a later drain tries it again', async () => {
  const background = start();
  const done: string[] = [];
  let isBroken = true;
  background.run('keywords', 'flaky', () => {
    if (isBroken) throw new Error('Disk on fire.');
    done.push('flaky');
  });
  background.run('keywords', 'sound', () => done.push('sound'));
  expect([await background.drain(), done, background.problems()]).toEqual([
    1,
    ['sound'],
    [expect.stringContaining('Disk on fire.')],
  ]);
  isBroken = false;
  expect([await background.drain(), done, background.problems()]).toEqual([0, ['sound', 'flaky'], []]);
});

it('enrichment waits for an import and its keywords, even one that fails', async () => {
  const background = start();
  const done: string[] = [];
  const importing = async () => {
    await Promise.resolve();
    background.run('enrich', 'vectors', () => done.push('vectors'));
    background.run('keywords', 'words', () => done.push('words'));
    throw new Error('Cut short.');
  };
  await expect(background.aheadOfEnrichment(importing())).rejects.toThrow('Cut short.');
  expect([await background.drain(), done]).toEqual([0, ['words', 'vectors']]);
});

it('a job asked for while it runs goes once more, and never twice at once', async () => {
  const background = start();
  const steps: string[] = [];
  const work = async () => {
    steps.push('in');
    if (steps.length === 1) for (const _ of [1, 2]) background.run('enrich', 'job', work);
    await new Promise(setImmediate);
    steps.push('out');
  };
  background.run('enrich', 'job', work);
  expect(await Promise.all([background.drain(), background.drain()])).toEqual([0, 0]);
  expect(steps).toEqual(['in', 'out', 'in', 'out']);
});

it('a drain returns what is left at its timeout, and need not wait for a later stage', async () => {
  const background = start();
  background.run(
    'enrich',
    'stuck',
    () => new Promise((resolve) => background.stopping.addEventListener('abort', resolve)),
  );
  expect([await background.drain('keywords'), await background.drain('enrich', 50)]).toEqual([0, 1]);
});

it('the chunker flushes on idle, size, turn count, a commit and a change of session', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const chunks: number[] = [];
  const chunker = new Chunker((turns) => chunks.push(turns.length));
  const add = (userText = 'Go on', agentSessionId = 'a') =>
    chunker.add({ session: { agentSessionId }, turn: { userText, assistantText: '' } } as never);

  add();
  expect(chunks).toEqual([]);
  vi.advanceTimersByTime(2000);
  for (const text of ['Go on', 'x'.repeat(64_000)]) add(text);
  for (let turn = 0; turn < 8; turn++) add();
  for (const text of ['Go on', 'Go on', 'Open a PR']) add(text);
  add();
  add('Go on', 'b');
  expect(chunks).toEqual([1, 2, 8, 3, 1]);
});
