import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TranscriptTail } from '../../../src/agents/transcripts/tail.ts';
import { result, runs, says, session, user } from '../claude/entries.ts';
import { eventsIn, fileOf, folderOf, only, types } from './support.ts';

const whole = Buffer.from(session([user('Fix it'), runs('m1', 'a', 'make'), result('a', 'ok'), says('m2', 'Fixé.')]));

test('a file that is not written yet gives nothing', async () => {
  expect(await new TranscriptTail(join(folderOf({}), 'later.jsonl')).read()).toEqual([]);
});

test('a half-written line waits for its end, and the open turn comes with every read', async () => {
  const cut = whole.indexOf('é') + 1;
  const path = fileOf(whole.subarray(0, cut));
  const tail = new TranscriptTail(path);
  const first = await tail.read();
  expect(types(first)).toBe('prompt request tool turn');
  expect(first.at(-1)).toMatchObject({ interrupted: true });

  appendFileSync(path, whole.subarray(cut));
  const [second, third] = await Promise.all([tail.read(), tail.read()]);
  expect([types(second), types(third)]).toEqual(['request stop turn', 'stop turn']);
  expect(only('turn', third)).toEqual(only('turn', await eventsIn(path)));
});

test('a file that was rewritten shorter is read from its start', async () => {
  const path = fileOf(whole);
  const tail = new TranscriptTail(path);
  await tail.read();
  writeFileSync(path, session([user('Anew')]));
  expect((await tail.read())[0]).toMatchObject({ type: 'prompt', text: 'Anew' });
});
