// The fixtures were written by the release that introduced their format. They are never edited: a new format adds its own.
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { packagePath } from '../../src/base/package-path.ts';
import { failing } from '../features/guard/play.ts';
import released from '../fixtures/home-v1.json';
import { sandbox } from '../support/sandbox.ts';

const all = { all: true };

/** A clone of the project that the fixtures remember. */
function clone(fixture: string, copyTo: string) {
  const box = sandbox();
  cpSync(packagePath('test', 'fixtures', fixture), join(box.root, copyTo), { recursive: true });
  box.git(['remote', 'add', 'origin', 'git@example.com:team/shop.git']);
  return box;
}

describe('a data home of format 1', () => {
  it.each([
    ['as it was left', []],
    ['from its logs alone', ['lancedb', 'cache']],
  ])('opens whole %s', async (_, derived) => {
    const box = clone('home-v1', 'data');
    const workspace = join(box.home.workspaces, released.export[0]?.workspaceId ?? '');
    for (const name of derived) rmSync(join(workspace, name), { recursive: true });
    await box.drain();

    for (const method of ['export', 'rules', 'notes', 'knownErrors', 'workflows', 'sessions'] as const) {
      expect(await box.request(method, all), method).toMatchObject(released[method]);
    }
    const [best] = await box.request('query', { ...all, text: 'storage engine for billing without a network' });
    expect(best?.decision).toContain('SQLite');
    expect((await box.request('status', {})).problems).toEqual([]);
  });

  it('goes on from where it was: its fixes are offered, and what it forgot stays forgotten', async () => {
    const box = clone('home-v1', 'data');
    const call = { ...failing(), command: 'pnpm test' };
    const { note } = await box.request('recordTool', { ...box.session('today'), call });
    expect(note).toContain('Cart.from(saved)');

    const forgotten = {
      turnKey: 'turn-2',
      userText: 'The safe is behind the heron painting.',
      assistantText: 'Noted.',
    };
    await box.request('recordTurn', { ...box.session('first'), ...forgotten });
    await box.drain();
    expect(box.filesHolding('heron')).toEqual([]);
  });
});

it('a shared store of format 1 gives a new member all that it holds', async () => {
  const box = clone('store-v1', 'store');
  const scope = { directory: box.project };
  expect(await box.request('sync', { ...scope, uri: join(box.root, 'store') })).toMatchObject({ rejected: 0 });

  const shared = released.export.filter(({ source, decidedBy }) =>
    source === 'turn' ? decidedBy : source === 'note' || source === 'checkpoint',
  );
  const gist = ({ id, decision }) => `${id} ${decision}`;
  expect((await box.request('export', scope)).map(gist).sort()).toEqual(shared.map(gist).sort());
  expect(await box.request('rules', scope)).toMatchObject(released.rules.map(({ text }) => ({ text })));
  expect(await box.request('knownErrors', scope)).toMatchObject([{ fix: { files: ['src/storage.ts'] } }]);
});
