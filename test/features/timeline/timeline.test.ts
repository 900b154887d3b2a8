import { describe, expect, it } from 'vitest';
import type { Params } from '../../../src/protocol/methods.ts';
import { calls, spiral } from '../../dashboard/support.ts';
import { sharedSandbox } from '../../support/sandbox.ts';

const box = sharedSandbox({ models: false });
const scope = { directory: box.project };
const LONG_AGO = Date.UTC(2025, 0, 6);

async function timeline(agentSessionId: string, page: Partial<Params<'timeline'>> = {}) {
  const [workspace] = await box.request('workspaces', scope);
  return box.request('timeline', { workspaceId: workspace?.id ?? '', agentKind: 'claude', agentSessionId, ...page });
}

const typesOf = async (id: string) => (await timeline(id)).entries.map(({ type }) => type);

describe('timeline', () => {
  it('numbers the fixes, and puts the note after the check that led to it, on a rising curve', async () => {
    const note = await spiral(box, 'spiral');
    const { entries, curve, active } = await timeline('spiral');
    expect(entries.map(({ type }) => type).join(' ')).toBe('prompt check edit check edit check edit check note');
    expect(entries.flatMap((entry) => (entry.type === 'edit' ? entry.attempt : []))).toEqual([1, 2, 3]);
    const [record] = await box.request('notes', { ...scope, agentSessionId: 'spiral' });
    expect(entries.at(-1)).toMatchObject({ id: record?.id, text: note, causes: ['retry_spiral'] });
    expect(curve.at(-1)?.intensity).toBeGreaterThan(curve[1]?.intensity ?? 1);
    expect(active).toBe(true);
  });

  it('shows a turn that was reported only at its end as prompt, calls and reply', async () => {
    for (const [at, userText] of ['Look at the tax code', 'And the rates'].entries()) {
      const toolCalls = [calls.read(`a${at}.ts`), calls.read(`b${at}.ts`), calls.passing];
      await box.request('recordTurn', {
        ...box.session('whole'),
        sourceTsMs: LONG_AGO + at,
        userText,
        assistantText: 'Fine.',
        toolCalls,
      });
    }
    await box.drain();
    expect((await typesOf('whole')).join(' ')).toBe('prompt steps check reply prompt steps check reply');
    const [prompt, steps] = (await timeline('whole')).entries;
    expect(steps).toMatchObject({ count: 2 });
    const id = prompt?.type === 'prompt' ? prompt.capsuleId : undefined;
    expect(await box.request('show', { id: id ?? '' })).toMatchObject({ userText: 'Look at the tax code' });
  });

  it('shows a turn once when it comes both live and as a record', async () => {
    const session = box.session('twice');
    await box.request('checkTurn', { ...session, text: 'Explain the rounding' });
    await box.request('checkStop', { ...session, assistantText: 'Half up.' });
    await box.request('recordTurn', {
      ...session,
      turnKey: 'k',
      userText: 'Explain the rounding',
      assistantText: 'Half up.',
    });
    expect(await typesOf('twice')).toEqual(['prompt', 'reply']);
  });

  it("shows a revised turn's last reply, whole, also when a later turn has come", async () => {
    const last = `${'The rate comes from the table. '.repeat(200)}That is all.`;
    const versions = [
      ['a', 'Let me look.'],
      ['a', 'Still looking.'],
      ['b', 'Yes.'],
      ['a', last],
    ];
    for (const [turnKey = '', assistantText = ''] of versions)
      await box.request('recordTurn', {
        ...box.session('revised'),
        turnKey,
        userText: `Ask ${turnKey}`,
        assistantText,
      });
    expect((await timeline('revised')).entries).toMatchObject(
      ['Ask a', last, 'Ask b', 'Yes.'].map((text) => ({ text })),
    );
  });

  it('pages a long session, finds the page of an entry and thins the curve', async () => {
    const events = Array.from({ length: 900 }, (_, at) => ({
      ...box.session('long'),
      type: 'tool' as const,
      tsMs: LONG_AGO + at,
      call: { ...calls.edit(`src/${at}.ts`, 'return 1'), id: `call-${at}` },
    }));
    await box.request('importEvents', { events });
    const first = await timeline('long');
    expect(first).toMatchObject({ offset: 0, active: false });
    expect(first.total).toBeGreaterThanOrEqual(900);
    expect(first.entries).toHaveLength(200);
    expect(first.curve.length).toBeLessThanOrEqual(400);
    expect(await timeline('long', { focus: first.curve.at(-1)?.id })).toMatchObject({ offset: 800 });
    expect(await timeline('long', { offset: 5000 })).toMatchObject({ offset: 800 });
  });

  it('no longer has a session that was forgotten', async () => {
    await box.request('checkTurn', { ...box.session('gone'), text: 'Something private' });
    expect(await typesOf('gone')).toEqual(['prompt']);
    await box.request('forget', { ...scope, agentSessionId: 'gone' });
    await expect(timeline('gone')).rejects.toThrow('no such session');
  });
});

describe('revision', () => {
  const revision = async () => (await box.request('revision', scope)).revision;

  it('changes with an event and with a rule, and not with reading', async () => {
    await box.drain();
    const before = await revision();
    await timeline('spiral');
    expect(await revision()).toBe(before);
    await box.request('recordTool', { ...box.session('spiral'), call: calls.read('src/tax.ts') });
    const afterEvent = await revision();
    await box.request('addRule', { ...scope, text: 'Use pnpm, never npm' });
    expect(new Set([before, afterEvent, await revision()]).size).toBe(3);
  });
});

describe('memorySummary', () => {
  it('counts facts apart from plain work', async () => {
    const directory = box.repository('other');
    for (const assistantText of ['I chose Redis instead of Kafka because we already run it.', 'It has two callers.'])
      await box.request('recordTurn', { directory, agentKind: 'codex', userText: 'Look at the queue', assistantText });
    await box.drain();
    expect(await box.request('memorySummary', { directory })).toMatchObject({
      capsules: 2,
      facts: 1,
      agents: ['codex'],
      latest: [{ text: expect.stringContaining('Redis') }],
    });
  });
});
