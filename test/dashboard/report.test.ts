import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { sharedSandbox } from '../support/sandbox.ts';

const box = sharedSandbox({ models: false });

describe('waymark report', () => {
  it('says so when nothing is recorded here', async () => {
    const { code, stdout } = await box.cli(['report', '--out', 'empty.html']);
    expect(code).toBe(0);
    expect(stdout).toContain('nothing is recorded here yet');
  });

  it('writes one owner-only file with the decisions, and neither the conversation nor the folder', async () => {
    await box.request('recordTurn', {
      ...box.session('one'),
      userText: 'My dentist is at noon, so pick a queue quickly.',
      assistantText: 'I chose Redis instead of Kafka because we already run it.',
    });
    const file = join(box.project, 'report.html');
    expect(await box.json('report', '--out', 'report.html')).toEqual({ file, sessions: 1 });
    const html = readFileSync(file, 'utf8');
    expect(html).toContain('Redis instead of Kafka');
    expect(html).toContain("connect-src 'none'");
    expect(html).not.toContain('dentist');
    expect(html).not.toContain(box.root);
    expect(statSync(file).mode & 0o077).toBe(0);
  });

  it('replaces an earlier report, and no other file', async () => {
    expect((await box.cli(['report', '--out', 'empty.html'])).code).toBe(0);
    expect(readFileSync(join(box.project, 'empty.html'), 'utf8')).toContain('Redis');
    const page = '<!doctype html>\n<title>Waymark</title>';
    const file = box.write('index.html', page);
    expect(await box.cli(['report', '--out', file])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('not a Waymark report'),
    });
    expect(readFileSync(file, 'utf8')).toBe(page);
  });

  it('names a folder that does not exist, and needs --out', async () => {
    const { code, stderr } = await box.cli(['report', '--out', 'missing/report.html']);
    expect(code).toBe(1);
    expect(stderr).toContain('its folder does not exist');
    expect((await box.cli(['report'])).code).toBe(2);
  });
});
