import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { hostileTexts } from '../../bench/speed/hostile-texts.ts';
import { sandbox } from '../support/sandbox.ts';

// A pattern that is quadratic in a megabyte takes hours, so finishing is the test. The benchmark gives the ratio.
it('takes a hostile megabyte in every text field without a fault', { timeout: 900_000 }, async () => {
  const box = sandbox({ models: false });
  const texts = hostileTexts(1 << 20);
  for (const [piece, text] of texts) {
    const session = box.session(JSON.stringify(piece));
    await box.request('checkTurn', { ...session, text });
    await box.request('recordTool', {
      ...session,
      call: { name: 'bash', command: 'npm test', output: text, exitCode: 1 },
    });
    await box.request('recordTool', { ...session, call: { name: 'bash', command: text } });
    await box.request('checkStop', { ...session, assistantText: text });
    await box.request('recordTurn', { ...session, userText: 'Read this', assistantText: text });
  }
  expect((await box.capsules()).filter(({ userText }) => userText === 'Read this')).toHaveLength(texts.size);
  expect(readFileSync(join(box.home.logs, 'daemon.log'), 'utf8')).not.toContain('"level":50');
});
