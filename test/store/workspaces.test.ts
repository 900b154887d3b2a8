import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readHead } from '../../src/store/checkout.ts';
import { normaliseOrigin } from '../../src/store/identity.ts';
import { Workspaces } from '../../src/store/workspaces.ts';
import { sandbox } from '../support/sandbox.ts';

function setUp() {
  const box = sandbox({ models: false });
  const at = (name: string) => join(box.root, name);
  const folder = (name: string) => mkdirSync(at(name), { recursive: true }) && at(name);
  /** As a newly started daemon would see it. */
  const idOf = async (directory = '') => (await new Workspaces(box.home.workspaces).open(directory)).workspace.id;
  return { box, at, folder, idOf };
}

it('worktrees, subfolders and clones share a workspace', async () => {
  const { box, at, folder, idOf } = setUp();
  box.git(['worktree', 'add', '-q', at('tree')]);
  box.git(['clone', '-q', box.project, at('clone')]);
  const id = await idOf(at('tree'));
  for (const directory of [box.project, folder('project/src/deep'), at('clone')])
    expect(await idOf(directory)).toBe(id);
});

it('unrelated folders with one name do not share', async () => {
  const { box, folder, idOf } = setUp();
  const ids = [];
  for (const directory of [box.repository('a/app'), box.repository('b/app'), folder('c/app'), folder('d/app')])
    ids.push(await idOf(directory));
  expect(new Set(ids).size).toBe(4);
});

it('a folder keeps its workspace through git init, a new origin and a move', async () => {
  const { box, at, folder, idOf } = setUp();
  const id = await idOf(folder('plain'));
  box.repository('plain');
  expect(await idOf(at('plain'))).toBe(id);
  box.git(['remote', 'add', 'origin', 'git@example.com:team/plain.git'], at('plain'));
  expect(await idOf(at('plain'))).toBe(id);
  renameSync(at('plain'), at('moved'));
  expect(await idOf(at('moved'))).toBe(id);
});

it('a folder without git keeps its workspace in a subfolder and after a move', async () => {
  const { at, folder, idOf } = setUp();
  const id = await idOf(folder('notes'));
  expect(await idOf(folder('notes/drafts'))).toBe(id);
  renameSync(at('notes'), at('renamed'));
  expect(await idOf(at('renamed'))).toBe(id);
});

it('another repository at a reused path gets a workspace of its own', async () => {
  const { box, idOf } = setUp();
  const before = await idOf(box.project);
  rmSync(box.project, { recursive: true });
  renameSync(box.repository('other'), box.project);
  expect(await idOf(box.project)).not.toBe(before);
});

it('projects made from one template do not share, while forks do', async () => {
  const { box, at, idOf } = setUp();
  const ids = [];
  for (const [name, origin] of Object.entries({ one: 'team/shop', two: 'fork/shop', three: 'team/blog' })) {
    box.git(['clone', '-q', box.project, at(name)]);
    box.git(['remote', 'set-url', 'origin', `https://example.com/${origin}`], at(name));
    ids.push(await idOf(at(name)));
  }
  expect([ids[1] === ids[0], ids[2] === ids[0]]).toEqual([true, false]);
});

it('a folder that is gone is keyed by its path', async () => {
  const { at, idOf } = setUp();
  const id = await idOf(at('gone'));
  expect([await idOf(at('gone')), await idOf(at('gone/other'))].map((other) => other === id)).toEqual([true, false]);
});

it('reading from an unknown folder makes no workspace', async () => {
  const { box } = setUp();
  const workspaces = new Workspaces(box.home.workspaces);
  expect([await workspaces.select({ directory: box.project }), workspaces.all()]).toEqual([[], []]);
});

it('an origin has one spelling, without credentials', () => {
  const urls = [
    'git@Example.com:team/app.git',
    'https://me:pw@example.com/team/app/',
    'ssh://git@example.com:2222/team/app.git',
  ];
  expect(new Set(urls.map(normaliseOrigin))).toEqual(new Set(['example.com/team/app']));
});

it('the branch and commit are read from worktrees, packed refs and a detached head', () => {
  const { box, at } = setUp();
  const headSha = box.git(['rev-parse', 'HEAD']);
  box.git(['worktree', 'add', '-qb', 'feature/x', at('tree')]);
  box.git(['pack-refs', '--all']);
  expect(readHead(at('tree'))).toEqual({ branch: 'feature/x', headSha });
  box.git(['checkout', '-q', '--detach']);
  expect(readHead(box.project)).toEqual({ headSha });
});
