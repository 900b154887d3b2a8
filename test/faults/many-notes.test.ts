import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { hash } from '../../src/base/hash.ts';
import { sandbox } from '../support/sandbox.ts';

it('takes 130,000 notes of one wording as one fact, and forgets them all', { timeout: 300_000 }, async () => {
  const box = sandbox({ models: false });
  await box.json('note', 'Staging is reset every night');
  await box.stop();
  const log = join(box.home.workspaces, readdirSync(box.home.workspaces)[0] ?? '', 'capsules.jsonl');
  const note = JSON.parse(readFileSync(log, 'utf8').split('\n')[0] ?? '');
  const copies = Array.from({ length: 130_000 }, (_, n) => `${JSON.stringify({ ...note, id: hash('copy', n) })}\n`);
  appendFileSync(log, copies.join(''));
  expect(await box.request('facts', { directory: box.project })).toMatchObject([{ status: 'confirmed' }]);
  await box.json('forget', '--workspace', '--yes');
  expect(await box.json('list', '--all')).toEqual([]);
});
