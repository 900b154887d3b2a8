import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import type { ToolCall } from '../../../src/protocol/tool-call.ts';
import { sandbox, sharedSandbox } from '../../support/sandbox.ts';
import { edit, failedFixes, failing, passing, readMissing, TOTAL_ERROR, times } from './play.ts';

const box = sharedSandbox({ models: false });
const fixed = [failing(), ...failedFixes(1), edit('src/model.ts', 'a', 'get zebraTotal()'), passing()];

/** A project of its own, so that no test sees another's fixes and thumbs. */
function project(name: string) {
  const directory = box.repository(name);
  const at = (agentSessionId: string, agentKind = 'claude') => ({ directory, agentKind, agentSessionId });
  async function run(session: ReturnType<typeof at>, calls: ToolCall[]) {
    const notes: string[] = [];
    for (const call of calls) notes.push((await box.request('recordTool', { ...session, call })).note ?? '');
    return notes.filter(Boolean);
  }
  const cli = async (...args: string[]) => (await box.cli(args, { cwd: directory })).stdout;
  return { directory, at, run, cli };
}

describe('the daemon', () => {
  it('keeps count across a kill, and does not repeat itself after one', async () => {
    const { at, run } = project('killed');
    await run(at('s'), [failing(), ...failedFixes(2)]);
    await box.kill();
    expect(await run(at('s'), failedFixes(1, 2))).toEqual([expect.stringContaining('after 3 attempts')]);
    await box.kill();
    expect(await run(at('s'), failedFixes(1, 3))).toEqual([]);
  });

  it('does not take a call that is reported twice for a loop', async () => {
    const { at, run } = project('twice');
    expect(
      await run(
        at('s'),
        times(6, (n) => ({ ...failing(), id: `call-${Math.floor(n / 3)}` })),
      ),
    ).toEqual([]);
  });

  it('tells one agent what another fixed, and other projects only when asked to', async () => {
    const [shop, other] = [project('shop'), project('other')];
    await shop.run(shop.at('first'), fixed);
    expect(await shop.run(shop.at('second', 'copilot'), [failing()])).toEqual([
      expect.stringContaining('get zebraTotal()'),
    ]);
    expect(await other.run(other.at('first-elsewhere'), [failing()])).toEqual([]);
    box.configure({ search: { allWorkspaces: true } });
    expect(await other.run(other.at('second-elsewhere'), [failing()])).toEqual([
      expect.stringContaining('in the project shop'),
    ]);
    box.configure({});
    expect(await shop.cli('fixes')).toMatch(
      /cart\.total[\s\S]*in 2 sessions[\s\S]*fixed by model\.ts[\s\S]*not by +cart\.ts/,
    );
  });

  it('offers a near match from the files on disk', async () => {
    const { directory, at, run } = project('paths');
    box.write(join(directory, 'src/billing/invoice.ts'), '');
    expect(
      await run(
        at('s'),
        times(3, () => readMissing('src/invoices.ts')),
      ),
    ).toEqual([expect.stringContaining('src/billing/invoice.ts')]);
  });

  it('answers a frustrated user of a client that only records and checks turns', async () => {
    const session = { directory: project('turns').directory, agentKind: 'my-agent' };
    for (const assistantText of ['I raised the timeout in auth.ts.', 'I added a retry to auth.ts.']) {
      await box.request('recordTurn', { ...session, userText: 'Login times out', assistantText });
    }
    const { note, causes } = await box.request('checkTurn', { ...session, text: 'Ugh, auth.ts is still broken' });
    expect(causes).toEqual(['frustration']);
    expect(note).toMatch(/raised the timeout.*added a retry/);
  });

  it('tells a new session what was tried on a file in the last day, if the user is frustrated with it', async () => {
    const { at } = project('returning');
    const turn = { userText: 'Login times out', touchedPaths: ['src/auth.ts'] };
    const longAgo = Date.now() - 3 * 86_400_000;
    await box.request('recordTurn', { ...at('old'), ...turn, assistantText: 'I added a retry.', sourceTsMs: longAgo });
    await box.request('recordTurn', { ...at('recent'), ...turn, assistantText: 'I raised the timeout.' });
    await box.request('drain', {});
    const ask = (id: string, text: string) => box.request('checkTurn', { ...at(id, 'copilot'), text });
    expect((await ask('upset', 'Ugh, auth.ts is still broken')).note).toContain('day: auth.ts: I raised the timeout.');
    expect((await ask('calm', 'Add logging to auth.ts')).causes).not.toContain('frustration');
    expect((await ask('elsewhere', 'Ugh, cart.ts is still broken')).causes).not.toContain('frustration');
  });

  it('lists its notes, and a thumbs down quiets one in later sessions until it is undone', async () => {
    const { at, run, cli } = project('thumbs');
    await run(
      at('one'),
      times(3, () => failing()),
    );
    const [note] = JSON.parse(await cli('notes', '--json'));
    expect(note).toMatchObject({ causes: ['loop'], delivered: true, evidence: [expect.stringContaining(TOTAL_ERROR)] });
    expect(JSON.parse(await cli('notes', 'down', note.id.slice(0, 8), '--json'))).toMatchObject({ thumbsDown: true });
    expect(await cli('notes')).toContain('thumbs down');
    expect(
      await run(
        at('two'),
        times(3, () => failing()),
      ),
    ).toEqual([]);
    expect(await run(at('two'), failedFixes(3))).toHaveLength(1);
    await cli('notes', 'down', note.id, '--undo');
    expect(
      await run(
        at('three'),
        times(3, () => failing()),
      ),
    ).toHaveLength(1);
    expect(await box.cli(['notes', 'down', 'nothing'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('No note'),
    });
    expect((await box.cli(['notes', '--cause', 'nothing'])).code).toBe(2);
  });

  it('records and stays silent while notes are off', async () => {
    const { at, run } = project('silent');
    box.configure({ notes: { enabled: false } });
    expect(await run(at('one'), [...failedFixes(4), ...fixed.slice(-2)])).toEqual([]);
    box.configure({});
    expect(await run(at('two'), [failing()])).toHaveLength(1);
  });
});

it('forgetting a session erases its fixes, and the notes that told of them', async () => {
  const own = sandbox({ models: false });
  await own.request('recordTurn', {
    ...own.session('first'),
    userText: 'Fix it',
    assistantText: 'Fixed.',
    toolCalls: fixed,
  });
  await own.drain();
  expect((await own.request('recordTool', { ...own.session('second'), call: failing() })).note).toContain('zebraTotal');
  await own.request('forget', { directory: own.project, agentSessionId: 'first' });
  await own.drain();
  expect(own.filesHolding('zebraTotal')).toEqual([]);
});

describe('on a transcript', () => {
  function transcript(cwd: string) {
    const bodies = [
      { type: 'user', message: { role: 'user', content: 'Fix the cart total' } },
      ...[failing(), ...failedFixes(3)].flatMap(
        ({ name, command, path, oldText, newText, output = 'ok', exitCode }, at) => {
          const input = { command, file_path: path, old_string: oldText, new_string: newText };
          const result = { type: 'tool_result', tool_use_id: `t${at}`, content: output, is_error: Boolean(exitCode) };
          return [
            {
              type: 'assistant',
              message: { id: `m${at}`, role: 'assistant', content: [{ type: 'tool_use', id: `t${at}`, name, input }] },
            },
            { type: 'user', message: { role: 'user', content: [result] } },
          ];
        },
      ),
      {
        type: 'assistant',
        message: {
          id: 'last',
          role: 'assistant',
          stop_reason: 'end_turn',
          content: [{ type: 'text', text: 'All tests pass.' }],
        },
      },
      { type: 'user', message: { role: 'user', content: 'Thanks' } },
    ];
    const stamp = (at: number) => ({
      uuid: `u${at}`,
      sessionId: 'past',
      cwd,
      timestamp: new Date(1_750_000_000_000 + at * 1000).toISOString(),
    });
    return bodies.map((body, at) => `${JSON.stringify({ ...stamp(at), ...body })}\n`).join('');
  }

  it('backtest stores nothing, and says what an import logs as undelivered', async () => {
    const own = sandbox({ models: false });
    const file = own.write(join(own.root, 'past.jsonl'), transcript(own.project));
    const report = await own.json('backtest', file);
    expect(report).toMatchObject({ sessions: 1, turns: 2, toolCalls: 7 });
    expect(report.notes.map(({ causes }: { causes: string[] }) => causes)).toEqual([
      ['retry_spiral'],
      ['false_progress'],
    ]);
    expect(readdirSync(own.home.root)).toEqual(['config.json']);

    await own.json('import', file);
    const logged = (await own.request('notes', { all: true })).reverse();
    expect(logged).toMatchObject(
      report.notes.map(({ note, tsMs }: { note: string; tsMs: number }) => ({ text: note, tsMs, delivered: false })),
    );
    expect(existsSync(join(own.home.workspaces, logged[0]?.workspaceId ?? '', 'metrics.jsonl'))).toBe(true);
  });

  it('backtest fails clearly on a file that is none', async () => {
    const { code, stderr } = await box.cli(['backtest', box.write('notes.txt', 'hello\n')]);
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('No transcript') });
  });
});
