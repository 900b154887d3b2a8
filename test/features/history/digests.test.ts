import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Digests } from '../../../src/features/history/digests.ts';
import { Workspaces } from '../../../src/store/workspaces.ts';
import { ask, journal, read } from './sessions.ts';

const SESSION = { agentKind: 'claude', agentSessionId: 'one' };
const [prompt, first, second] = journal(ask('Find the wombat'), read('a.ts'), read('b.ts'));

async function finishedSession() {
  const root = mkdtempSync(join(tmpdir(), 'waymark-test-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const { workspace } = await new Workspaces(join(root, 'workspaces')).open(root);
  workspace.journal.append(SESSION, [prompt, first]);
  workspace.journal.seal(SESSION);
  return { workspace, digest: (digests = new Digests()) => digests.of(workspace, workspace.journal.sessions()[0]) };
}

test('a finished session is read once across restarts, and again when it grows', async () => {
  const { workspace, digest } = await finishedSession();
  const reads = vi.spyOn(workspace.journal, 'read');
  expect(await digest()).toEqual(await digest());
  expect(reads).toHaveBeenCalledTimes(1);
  workspace.journal.append(SESSION, [second]);
  expect((await digest())?.toolCalls).toBe(2);
});

test('a torn cache file is read past', async () => {
  const { workspace, digest } = await finishedSession();
  await digest();
  writeFileSync(workspace.path('cache', 'digests', `${workspace.journal.sessions()[0].id}.json`), '{"version":');
  expect((await digest())?.toolCalls).toBe(1);
});

test('erasing removes the files, and a reading under way does not bring them back', async () => {
  const { workspace, digest } = await finishedSession();
  await digest();
  const digests = new Digests();
  digests.erase(workspace);
  const reading = digest(digests);
  digests.erase(workspace);
  await reading;
  expect(readdirSync(workspace.path('cache'))).toEqual([]);
});
