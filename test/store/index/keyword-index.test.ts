import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { KeywordIndex } from '../../../src/store/index/keyword-index.ts';
import { scratchFolder } from '../../support/scratch.ts';

test.runIf(process.platform === 'linux')('compaction leaves no deleted file open', async () => {
  const folder = scratchFolder();
  const index = new KeywordIndex(folder);
  for (let round = 0; round < 12; round++) {
    const ids = Array.from({ length: 120 }, (_, row) => `${round}-${row}`);
    await index.add(ids.map((id) => ({ id, textHash: id, terms: ['cart', id] })));
    await index.table.compact(true);
    expect(await index.search([`${round}-7`], 5)).toMatchObject([{ id: `${round}-7` }]);
  }
  const open = `${execFileSync('find', [`/proc/${process.pid}/fd`, '-ignore_readdir_race', '-printf', '%l\n'])}`;
  expect(open.split('\n').filter((path) => path.startsWith(folder) && path.endsWith('(deleted)'))).toEqual([]);
});
