import { chmodSync, cpSync, existsSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from '@lancedb/lancedb';
import { Field, Schema, Utf8 } from 'apache-arrow';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { addRule, rulesLog } from '../../../src/features/facts/rules/rulebook.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { SECRETS } from '../../support/secrets.ts';
import { LocalMember, noteOf } from './local-member.ts';
import { filesHolding, filesIn, rowsIn, tableIn } from './team.ts';

const NOTHING = { pushed: 0, pulled: 0, removalsPushed: 0, removalsPulled: 0 };

async function pair() {
  const folder = scratchFolder();
  const store = { uri: join(folder, 'store') };
  const start = (name: string) => new LocalMember(folder, name);
  const [a, b] = [start('a'), start('b')];
  a.note('one');
  await a.sync(store);
  await b.sync(store);
  return { folder, store, start, a, b };
}

describe('syncing', () => {
  it('sends and receives each record once, and writes nothing when nothing is new', async () => {
    const { store, start, a, b } = await pair();
    b.note('two');
    expect(await b.sync()).toMatchObject({ pushed: 1, pulled: 0 });
    expect(await a.sync()).toMatchObject({ pushed: 0, pulled: 1 });
    const files = filesIn(store.uri);
    for (const member of [a, b, start('a'), start('b')]) expect(await member.sync()).toMatchObject(NOTHING);
    expect(filesIn(store.uri)).toEqual(files);
  });

  it('passes on revisions and withdrawals', async () => {
    const { a, b } = await pair();
    a.workspace.capsules.put(noteOf('one', 'Said better'));
    await a.sync();
    await b.sync();
    expect(b.workspace.capsules.get('one')?.decision).toBe('Said better');
    a.workspace.capsules.remove(['one']);
    await a.sync();
    expect(await b.sync()).toMatchObject({ removalsPulled: 1 });
    expect(b.ids).toEqual([]);
  });

  it('settles when two homes hold one id in different words, and each keeps its own', async () => {
    const { a, b } = await pair();
    a.workspace.capsules.put(noteOf('both', 'As a has it'));
    b.workspace.capsules.put(noteOf('both', 'As b has it'));
    for (const member of [a, b]) await member.sync();
    for (const member of [a, b]) expect(await member.sync()).toMatchObject(NOTHING);
    expect(a.workspace.capsules.get('both')?.decision).toBe('As a has it');
  });

  it('keeps a rule shared while any of those who made it holds it', async () => {
    const { store, start, a, b } = await pair();
    const [rule] = [a, b].map(({ workspace }) => addRule(rulesLog.of(workspace), 'Never use yarn.', 1));
    for (const member of [a, b, a, b]) await member.sync();
    rulesLog.of(a.workspace).put({ ...rule, retiredTsMs: 2 } as never);
    for (const member of [a, b, a]) await member.sync();
    const late = start('late');
    await late.sync(store);
    expect(rulesLog.of(late.workspace).all()).toMatchObject([{ text: 'Never use yarn.', confirmed: false }]);
    expect(rulesLog.of(a.workspace).all()).toMatchObject([{ retiredTsMs: 2 }]);
  });

  it('neither loses nor doubles a record when its bookkeeping is as a crash left it', async () => {
    const { folder, store, start, a, b } = await pair();
    const [state, saved] = [a.workspace.path('sync'), join(folder, 'saved')];
    cpSync(state, saved, { recursive: true });
    a.note('two');
    b.note('three');
    await b.sync();
    await a.sync();
    for (const file of ['membership.json', 'ledger.jsonl']) {
      cpSync(join(saved, file), join(state, file));
      cpSync(join(saved, 'membership.json'), join(state, 'membership.json'));
      const restarted = start('a');
      expect(await restarted.sync()).toMatchObject({ pushed: 0 });
      expect(restarted.ids).toEqual(['one', 'three', 'two']);
    }
    expect(await rowsIn(store.uri)).toHaveLength(3);
  });

  it('does not trust the clock of a record', async () => {
    const { a, b } = await pair();
    a.workspace.capsules.put({ ...noteOf('ahead'), tsMs: Date.now() + 1e10 });
    for (const member of [a, b]) await member.sync();
    a.workspace.capsules.put({ ...noteOf('behind'), tsMs: 0 });
    for (const member of [a, b]) await member.sync();
    expect(b.ids).toEqual(['ahead', 'behind', 'one']);
    expect(b.workspace.capsules.get('ahead')?.tsMs).toBeLessThanOrEqual(Date.now());
  });

  it('changes nothing in a dry run, and counts as the real run does', async () => {
    const { folder, store, start } = await pair();
    const c = start('c');
    c.note('two');
    expect(await c.sync({ uri: join(folder, 'other') }, true)).toMatchObject({ pushed: 1, pulled: 0 });
    expect(await c.sync(store, true)).toMatchObject({ pushed: 1, pulled: 1, leaving: [{ kind: 'note' }] });
    expect([join(folder, 'other'), c.workspace.path('sync')].filter(existsSync)).toEqual([]);
    expect(await c.sync(store)).toMatchObject({ pushed: 1, pulled: 1 });
  });

  it('opens its files as far as the shared folder is open', async () => {
    const folder = scratchFolder();
    const store = { uri: join(folder, 'store') };
    mkdirSync(store.uri);
    chmodSync(store.uri, 0o770);
    const a = new LocalMember(folder, 'a');
    a.note('one');
    await a.sync(store);
    expect(new Set(filesIn(store.uri).map((file) => statSync(file).mode & 0o777))).toEqual(new Set([0o660]));
  });
});

describe('a store that has changed under its members', () => {
  it('is not made again unasked, and is refilled when asked, with what was forgotten still forgotten', async () => {
    const { store, a, b } = await pair();
    a.forget('one');
    await a.sync();
    a.note('two');
    rmSync(store.uri, { recursive: true });
    await expect(a.sync()).rejects.toThrow(/no longer at/);
    expect(existsSync(store.uri)).toBe(false);
    await a.sync(store);
    for (const member of [b, a]) await member.sync();
    expect([a.ids, b.ids]).toEqual([['two'], ['two']]);
  });

  it('gets back what a restore took from it', async () => {
    const { folder, store, a, b } = await pair();
    cpSync(store.uri, join(folder, 'backup'), { recursive: true });
    a.note('two');
    await a.sync();
    rmSync(store.uri, { recursive: true });
    cpSync(join(folder, 'backup'), store.uri, { recursive: true });
    for (const member of [a, b]) await member.sync();
    expect(b.ids).toEqual(['one', 'two']);
  });

  it('has its rows validated, redacted and stripped of unknown fields', async () => {
    const { store, b } = await pair();
    const [good] = await rowsIn(store.uri);
    const record = JSON.parse(good?.body ?? '');
    const row = (key: string, change: object) => ({ ...good, key, body: JSON.stringify({ ...record, ...change }) });
    await (await tableIn(store.uri)).add([
      { ...good, key: 'capsule:torn', body: '{"tsMs":' },
      { ...good, key: 'capsule:empty', body: null },
      row('capsule:huge', { text: 'x'.repeat(100_000) }),
      row('capsule:typed', { rejected: 'no list' }),
      row('capsule:../path', {}),
      row('secret:kind', {}),
      row('capsule:leaky', { text: `Use ${SECRETS.github}`, userText: 'smuggled', sourcePointer: '/etc/passwd' }),
    ]);
    expect(await b.sync()).toMatchObject({ pulled: 1, rejected: 6 });
    expect(b.workspace.capsules.get('leaky')).toMatchObject({ assistantText: 'Use [redacted]', userText: '' });
    expect(b.workspace.capsules.get('leaky')).not.toHaveProperty('sourcePointer');
  });

  it('is refused, and not written to, once a row has a newer format', async () => {
    const { store, a } = await pair();
    const [row] = await rowsIn(store.uri);
    await (await tableIn(store.uri)).add([{ ...row, format: '2' }]);
    a.note('two');
    await expect(a.sync()).rejects.toThrow(/newer Waymark \(format 2.*Upgrade/);
    expect(await rowsIn(store.uri)).toHaveLength(2);
  });

  it('is refused when a newer format made it', async () => {
    const folder = scratchFolder();
    const schema = new Schema([new Field('other', new Utf8())], new Map([['waymark.format', '2']]));
    await (await connect(join(folder, 'store'))).createEmptyTable('waymark_projects', schema);
    await expect(new LocalMember(folder, 'a').sync({ uri: join(folder, 'store') })).rejects.toThrow(/newer Waymark/);
  });
});

describe('forgetting', () => {
  const TEXT = 'The note called one';

  it('rewrites the files even for one row among thousands, and reaches who was away or comes late', async () => {
    const { store, start, a, b } = await pair();
    a.note(...Array.from({ length: 2500 }, (_, n) => `n${n}`), 'spare');
    await a.sync();
    a.forget('spare');
    await a.sync();
    const dataFiles = () => filesIn(store.uri).filter((file) => /\/data\//.test(file) && !/projects/.test(file));
    const before = dataFiles();
    a.forget('one');
    await a.sync();
    expect(before).toHaveLength(1);
    expect(dataFiles()).not.toContain(before[0]);
    expect((await rowsIn(store.uri)).filter(({ body }) => body.includes(TEXT))).toEqual([]);
    const late = start('late');
    await Promise.all([b.sync(), late.sync(store)]);
    expect(a.ids).toHaveLength(2500);
    expect([b.ids, late.ids]).toEqual([a.ids, a.ids]);
  });

  it('erases a copy that arrives after the record was forgotten', async () => {
    const { store, a, b } = await pair();
    const rows = await rowsIn(store.uri);
    a.forget('one');
    await a.sync();
    await (await tableIn(store.uri)).add(rows);
    expect(filesHolding(store.uri, TEXT)).not.toEqual([]);
    await b.sync();
    expect(b.ids).toEqual([]);
    expect(filesHolding(store.uri, TEXT)).toEqual([]);
  });

  it('goes over the files once more when those that it had to spare are a week old', async () => {
    const { store, a } = await pair();
    a.forget('one');
    await a.sync();
    const version = async () => (await tableIn(store.uri)).version();
    const erased = await version();
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 9 * 86_400_000 });
    onTestFinished(() => void vi.useRealTimers());
    await a.sync();
    const swept = await version();
    await a.sync();
    expect(swept).toBeGreaterThan(erased);
    expect(await version()).toBe(swept);
  });

  it('spreads after leaving and joining again', async () => {
    const { store, a, b } = await pair();
    await a.member.leave();
    a.forget('one');
    await a.sync(store);
    await b.sync();
    expect(b.ids).toEqual([]);
  });

  it('loses no append that races with it', async () => {
    const folder = scratchFolder();
    const store = { uri: join(folder, 'store') };
    const members = ['a', 'b', 'c', 'd'].map((name) => new LocalMember(folder, name));
    const kept: string[] = [];
    await Promise.all(
      members.map(async (member, index) => {
        await member.sync(store);
        for (let round = 0; round < 6; round++) {
          const id = `m${index}-${round}`;
          member.note(id, ...(index < 2 ? [`${id}-doomed`] : []));
          kept.push(id);
          await member.sync();
          if (index < 2) member.forget(`${id}-doomed`);
        }
      }),
    );
    for (const member of [...members, ...members]) await member.sync();
    for (const member of members) expect(member.ids).toEqual(kept.sort());
    expect((await rowsIn(store.uri)).filter(({ op }) => op === 'put')).toHaveLength(kept.length);
  });
});
