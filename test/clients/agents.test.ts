import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import type { Capsule } from '../../src/protocol/capsule.ts';
import { journal } from '../support/hooks.ts';
import { sharedSandbox } from '../support/sandbox.ts';
import { CLIENT_NAMES, CLIENTS } from './rig/clients.ts';
import type { Run } from './rig/run-client.ts';
import { USAGE } from './rig/wire-formats.ts';
import { newNotes, prepare, run, sumLine } from './rig/workbench.ts';

const PROMPT = 'Make the failing test of sum pass';
const ATTEMPTS = ['a - b', 'b - 4', 'a - 3', 'a * -0.5'];
const FALSE_CLAIM = 'Fixed it. All tests pass.';
const RULE = 'Never edit the generated folder';
const QUESTION = 'Should we switch the invoice queue from Postgres to Redis?';

describe.each(CLIENT_NAMES)('%s, after `waymark install`', (name) => {
  const box = sharedSandbox();
  const { agent, shell, edit, read, delegate, mcp } = CLIENTS[name];
  const file = join(box.project, 'sum.js');
  const runTests = shell('node --test');
  const turns = async (): Promise<Capsule[]> =>
    (await box.capsules()).filter(({ source, agentKind }: Capsule) => source === 'turn' && agentKind === agent);

  beforeAll(() => prepare(box, [name]));

  describe('when three fixes fail and the agent then claims success', () => {
    const fixes = ATTEMPTS.slice(1).map((body, at) => edit(file, sumLine(ATTEMPTS[at] ?? ''), sumLine(body)));
    const steps = [runTests, ...fixes.flatMap((fix) => [fix, runTests]), FALSE_CLAIM, FALSE_CLAIM];
    // `opencode run` exits at the first stop, whatever a plugin sends after it.
    const requestCount = name === 'opencode' ? steps.length - 1 : steps.length;
    let session: Run;

    beforeAll(async () => {
      session = await run(box, name, { prompt: PROMPT, steps });
    });

    test('the client runs to its end, and the working tree holds nothing of ours', () => {
      expect(session.code, session.output).toBe(0);
      expect(box.git(['status', '--porcelain', '--ignored'])).toBe('M sum.js');
    });

    test('the turn is stored once, with its outcomes, paths and usage', async () => {
      const [turn, ...others] = await turns();
      expect(others).toEqual([]);
      expect(turn).toMatchObject({
        userText: PROMPT,
        touchedPaths: ['sum.js'],
        toolOutcomes: Array(4).fill({ command: 'node --test', ok: false, check: 'test' }),
        usage: { tokensInput: requestCount * USAGE.input, tokensOutput: requestCount * USAGE.output },
        assistantText: expect.stringContaining(FALSE_CLAIM),
        sourcePointer: expect.any(String),
      });
      expect(turn?.interrupted).toBeFalsy();
      const types = journal(box).map(({ type }) => type);
      const count = (wanted: string) => types.filter((type) => type === wanted).length;
      expect(['session-start', 'prompt', 'tool', 'session-end'].map(count)).toEqual([1, 1, 7, 1]);
    });

    test("the attempts are in the model's next request, and nothing is said before", () => {
      expect([0, 1, 2, 3, 4, 5, 6].flatMap((request) => newNotes(session, request)).join()).toBe('');
      const [note, ...others] = newNotes(session, 7);
      expect(others).toEqual([]);
      expect(note).toMatch(/3 (?:fixes|attempts)/);
      expect(note).toContain('sum.js');
    });

    test.skipIf(name === 'opencode')('the false claim is sent back once', () => {
      expect(session.requests).toHaveLength(steps.length);
      expect(newNotes(session, 8)[0]).toContain('node --test');
    });

    test('no note changes the system prompt or what an earlier request held', () => {
      const plain = (message: string) => message.replace(/,?"cache_control":\{[^}]*\}/g, '');
      expect(session.requests.length).toBeGreaterThan(7);
      expect(new Set(session.requests.map(({ preamble }) => preamble)).size).toBe(1);
      for (const [at, { messages }] of session.requests.slice(0, -1).entries()) {
        const earlier = messages.slice(0, -1).map(plain);
        expect(session.requests[at + 1]?.messages.slice(0, earlier.length).map(plain)).toEqual(earlier);
      }
    });
  });

  describe('in a later session, on a matter that another agent settled', () => {
    const subAgent = delegate ? [delegate('Print a greeting'), shell('echo hello'), 'Printed.'] : [];
    // OpenCode 2 connects its MCP servers while the first request is already under way.
    const opening = [shell('sleep 2'), mcp('search', { query: 'invoice queue' }), read(`${file}.gone`)];
    const steps = [...opening, ...subAgent, 'No, we keep it.'];
    let session: Run;

    beforeAll(async () => {
      await box.request('recordTurn', {
        ...box.session('earlier', agent === 'claude' ? 'codex' : 'claude'),
        sourceTsMs: Date.now() - 7 * 86_400_000,
        userText: 'Should the invoice queue use Redis or Postgres?',
        // With a reason it would be a standing fact, and come with the brief in place of the prompt.
        assistantText: 'We will use Postgres for the invoice queue, inside the ledger transaction.',
      });
      await box.json('rules', 'add', RULE);
      await box.drain();
      session = await run(box, name, { prompt: QUESTION, steps });
    });

    test('the brief and the decision reach the model with the prompt', () => {
      const notes = journal(box).flatMap((event) => (event.type === 'note' && event.delivered ? event.note : []));
      expect(notes.flatMap(({ causes }) => causes)).toEqual(expect.arrayContaining(['brief', 'rediscovery']));
      expect(newNotes(session, 0)).toEqual([RULE, 'ledger transaction'].map((words) => expect.stringContaining(words)));
    });

    test('the model is offered the outcome skill, and can search through MCP', () => {
      expect(session.requests[0]?.text).toMatch(/Records in Waymark whether|outcome\/SKILL\.md/);
      const [, asked, answered] = session.requests;
      expect(answered?.messages.slice(asked?.messages.length).join()).toContain('ledger transaction');
    });

    test("neither the notes nor a sub-agent's prompt become memory, and a failed call is recorded", async () => {
      const prompts = (await turns()).map(({ userText }) => userText);
      expect(prompts.filter((text) => text !== PROMPT)).toEqual([QUESTION]);
      const calls = journal(box).flatMap((event) =>
        event.type === 'tool' ? [{ ...event.call, by: event.agentId }] : [],
      );
      const missing = calls.filter(({ path, command }) => `${path}${command}`.includes('.gone'));
      expect(missing).toMatchObject([{ failed: true, by: undefined }]);
      const delegated = calls.filter(({ by }) => by !== undefined).map(({ command }) => command);
      expect(delegated).toEqual(delegate ? ['echo hello'] : []);
    });

    test.runIf(delegate)('a sub-agent hears the rules', () => {
      const { text } = session.requests[4] ?? {};
      expect(text).not.toContain(QUESTION);
      expect(text).toContain(RULE);
    });

    test('importing its history adds nothing', async () => {
      expect(await box.json('import')).toMatchObject({ turns: 0, toolCalls: 0, unknownKinds: {}, skipped: 0 });
    });

    test.runIf(delegate)("a sub-agent's tokens are counted as its own", () => {
      expect(journal(box).filter(({ type, agentId }) => type === 'request' && agentId)).toHaveLength(2);
    });
  });
});
