import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { CapsuleLog } from '../../src/store/capsule-log.ts';
import { Journal } from '../../src/store/journal.ts';
import { RecordLog } from '../../src/store/record-log.ts';
import { scratchFolder } from '../support/scratch.ts';

const edit = (path: string, change: (text: string) => string) =>
  writeFileSync(path, change(readFileSync(path, 'utf8')));

describe('a record log', () => {
  function filled() {
    const path = join(scratchFolder(), 'log.jsonl');
    new RecordLog(path).put({ id: 'a' }, { id: 'b' }, { id: 'c' });
    return { path, ids: () => new RecordLog(path).all().map(({ id }) => id) };
  }

  it('lets the last record for an id win, a tombstone included', () => {
    const { path } = filled();
    const log = new RecordLog<{ id: string; text?: string }>(path);
    log.put({ id: 'a', text: 'revised' });
    log.remove('b');
    expect(new RecordLog(path).all()).toEqual([{ id: 'a', text: 'revised' }, { id: 'c' }]);
  });

  it('finds records by key through revisions and erasures', () => {
    const log = new RecordLog<{ id: string; tag: string }>(join(scratchFolder(), 'log.jsonl'), undefined, ({ tag }) => [
      tag,
    ]);
    const tagged = (tag: string) => log.withKey(tag).map(({ id }) => id);
    log.put({ id: 'a', tag: 'x' }, { id: 'b', tag: 'x' });
    expect(tagged('x')).toEqual(['a', 'b']);
    log.put({ id: 'a', tag: 'y' }, { id: 'c', tag: 'x' });
    log.remove('b');
    expect([tagged('x'), tagged('y')]).toEqual([['c'], ['a']]);
    log.erase(({ id }) => id === 'c');
    expect([tagged('x'), tagged('y')]).toEqual([[], ['a']]);
  });

  it('loses only a torn last line, and writes on after it', () => {
    const { path, ids } = filled();
    appendFileSync(path, '{"v":1,"id":"to');
    new RecordLog(path).put({ id: 'd' });
    expect(ids()).toEqual(['a', 'b', 'c', 'd']);
  });

  it('skips and reports a damaged line in mid-file', () => {
    const { path } = filled();
    edit(path, (text) => text.replace('"b"', '\0\0'));
    const log = new RecordLog(path);
    expect(log.all()).toEqual([{ id: 'a' }, { id: 'c' }]);
    expect(log.problems()).toEqual([expect.stringContaining('1 damaged line')]);
  });

  it('reads the same after an editor gave it a byte-order mark, CRLF and blank lines', () => {
    const { path, ids } = filled();
    edit(path, (text) => `\ufeff${text.replaceAll('\n', '\r\n\r\n')}`);
    expect(ids()).toEqual(['a', 'b', 'c']);
  });

  it('erases every revision, and keeps records of a newer format that it cannot read', () => {
    const { path, ids } = filled();
    appendFileSync(path, '{"v":2,"id":"future"}\n');
    const log = new RecordLog<{ id: string; text?: string }>(path);
    log.put({ id: 'a', text: 'secret' }, { id: 'a', text: 'plain' });
    expect(log.problems()).toEqual([expect.stringContaining('newer Waymark')]);
    log.erase(({ id }) => id === 'b');
    expect(ids()).toEqual(['a', 'c']);
    expect(readFileSync(path, 'utf8')).toContain('future');
    expect(readFileSync(path, 'utf8')).not.toContain('secret');
  });
});

describe('the capsule log', () => {
  const lists = { rejected: [], nextSteps: [], questions: [], symbols: [], touchedPaths: [] };
  const capsule = (id: string, assistantText = '') => ({ id, tsMs: 1, decision: '', ...lists, assistantText }) as never;

  function withCatalog() {
    const folder = scratchFolder();
    const log = new CapsuleLog(folder);
    log.put(capsule('a'), ...Array.from({ length: 300 }, (_, n) => capsule(`n${n}`, 'x'.repeat(8000))));
    log.saveCatalog();
    expect(existsSync(join(folder, 'cache/catalog.json'))).toBe(true);
    return { folder, log };
  }

  it('reads what was written after its catalog was saved', () => {
    const { folder, log } = withCatalog();
    log.put(capsule('late', 'after'));
    log.remove(['a']);
    const reopened = new CapsuleLog(folder);
    expect([reopened.entries.size, reopened.get('late')?.assistantText, reopened.get('a')]).toEqual([
      301,
      'after',
      undefined,
    ]);
  });

  it('does not trust a catalog once the log has been edited', () => {
    const { folder } = withCatalog();
    edit(join(folder, 'capsules.jsonl'), (text) => text.replaceAll('\n', '\r\n'));
    expect(new CapsuleLog(folder).get('n299')?.id).toBe('n299');
  });

  it('refuses an erased id for good, but not a removed one', () => {
    const folder = scratchFolder();
    const log = new CapsuleLog(folder);
    log.put(capsule('erased'), capsule('removed'));
    log.remove(['removed']);
    log.erase(['erased']);
    log.erase([]);
    const reopened = new CapsuleLog(folder);
    reopened.put(capsule('erased'), capsule('removed'));
    expect([...reopened.entries.keys()]).toEqual(['removed']);
  });
});

describe('the journal', () => {
  const session = { agentKind: 'claude', agentSessionId: '../odd id' };
  const event = (seq: number) => ({ type: 'session-end', seq, tsMs: seq }) as const;
  const seqs = (folder: string) => [...new Journal(folder).read(session)].map(({ seq }) => seq);

  it('keeps every event through sealing, and takes more afterwards', () => {
    const folder = scratchFolder();
    const journal = new Journal(folder);
    for (const seq of [1, 2]) {
      journal.append(session, [event(seq)]);
      journal.seal(session);
    }
    expect(new Journal(folder).sessions()).toMatchObject([{ ...session, sealed: true }]);
    journal.append(session, [event(3)]);
    expect(seqs(folder)).toEqual([1, 2, 3]);
  });

  it('doubles nothing when a crash left a sealed log in place', () => {
    const folder = scratchFolder();
    const journal = new Journal(folder);
    journal.append(session, [event(1), event(2)]);
    const path = join(folder, `${journal.sessions()[0]?.id}.jsonl`);
    const log = readFileSync(path);
    journal.seal(session);
    writeFileSync(path, log);
    journal.append(session, [event(3)]);
    expect(seqs(folder)).toEqual([1, 2, 3]);
  });

  it('still lists a session whose first line is damaged once it is written to again', () => {
    const folder = scratchFolder();
    const journal = new Journal(folder);
    journal.append(session, [event(1)]);
    edit(join(folder, `${journal.sessions()[0]?.id}.jsonl`), (text) => text.slice(0, 20));
    new Journal(folder).append(session, [event(1)]);
    expect(new Journal(folder).sessions()).toMatchObject([session]);
  });

  it('serves the later events when the archive is damaged', () => {
    const folder = scratchFolder();
    const journal = new Journal(folder);
    journal.append(session, [event(1)]);
    journal.seal(session);
    journal.append(session, [event(2)]);
    writeFileSync(join(folder, `${journal.sessions()[0]?.id}.jsonl.gz`), 'not gzip');
    const reopened = new Journal(folder);
    expect([...reopened.read(session)].map(({ seq }) => seq)).toEqual([2]);
    expect(reopened.problems()).toEqual([expect.stringContaining('.gz')]);
  });
});
