import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { AgentName } from '../../../src/protocol/hooks.ts';
import { jsonl } from '../../agents/transcripts/support.ts';
import { journal } from '../../support/hooks.ts';
import { type Sandbox, sandbox } from '../../support/sandbox.ts';

// Neither editor can run in a test, so these payloads follow their documentation.

const PROMPT = 'Mend the total';
const FAILING = 'TypeError: cart.total is not a function\nTests: 1 failed, 1 total';
const CLAIM = 'Fixed it. All tests pass.';

/** Sends one payload through each of the hooks that would run, and gives all their replies. */
async function fire(box: Sandbox, hooks: [AgentName, string][], payload: object): Promise<object[]> {
  const replies: object[] = [];
  for (const [agent, event] of hooks)
    replies.push(...(await box.request('hook', { id: randomUUID(), agent, event, tsMs: Date.now(), payload })).replies);
  return replies;
}

async function turns(box: Sandbox) {
  await box.drain();
  return (await box.request('export', { directory: box.project })).filter(({ source }) => source === 'turn');
}

test("Cursor's turn is stored once, through its own hooks, Claude Code's and an import", async () => {
  const box = sandbox({ models: false });
  const id = randomUUID();
  const base = { conversation_id: id, generation_id: 'g1', cursor_version: '3.1.0', workspace_roots: [box.project] };
  const send = (event: string, details: object, claudeEvent?: string) =>
    fire(box, [...(claudeEvent ? [['claude', claudeEvent] as [AgentName, string]] : []), ['cursor', event]], {
      ...base,
      hook_event_name: event,
      ...details,
    });
  const path = join(box.project, 'cart.js');
  const run = { tool_name: 'Shell', tool_input: { command: 'npm test' } };
  await send('beforeSubmitPrompt', { prompt: PROMPT }, 'UserPromptSubmit');
  await send('postToolUse', {
    tool_name: 'Write',
    tool_use_id: 'a',
    tool_input: { file_path: path },
    tool_output: '{}',
  });
  await send('postToolUse', {
    ...run,
    tool_use_id: 'b',
    tool_output: JSON.stringify({ exitCode: 1, stdout: FAILING }),
  });
  expect(await send('afterAgentResponse', { text: CLAIM })).toEqual([]);
  expect(await send('stop', { status: 'completed', loop_count: 0 }, 'Stop')).toEqual([
    { followup_message: expect.stringContaining('npm test') },
  ]);

  const says = (role: string, ...content: object[]): object => ({ role, message: { content } });
  const rows = [
    says('user', { type: 'text', text: `<user_query>\n${PROMPT}\n</user_query>` }),
    says('assistant', { type: 'tool_use', name: 'StrReplace', input: { path, old_string: 'a', new_string: 'b' } }),
    says('assistant', { type: 'tool_use', name: 'Shell', input: { command: 'npm test' } }),
    says('assistant', { type: 'text', text: CLAIM }),
  ];
  expect(await box.json('import', box.write(`../${id}.jsonl`, jsonl(rows)))).toMatchObject({ turns: 0, toolCalls: 0 });
  expect(await turns(box)).toMatchObject([
    {
      agentKind: 'cursor',
      userText: PROMPT,
      assistantText: CLAIM,
      touchedPaths: ['cart.js'],
      toolOutcomes: [{ ok: false }],
    },
  ]);
});

test("Copilot in VS Code is recorded once and as Copilot, whoever's hooks it runs", async () => {
  const box = sandbox({ models: false });
  const transcript = box.write('../chat/s1.jsonl', jsonl([{ type: 'assistant.message', data: { content: CLAIM } }]));
  const base = { session_id: 's1', cwd: box.project, transcript_path: transcript, timestamp: new Date().toISOString() };
  const send = (event: string, own: string, details: object) =>
    fire(
      box,
      [
        ['claude', event],
        ['copilot', own],
      ],
      { ...base, hook_event_name: event, ...details },
    );
  await send('UserPromptSubmit', 'userPromptSubmitted', { prompt: PROMPT });
  await send('PostToolUse', 'postToolUse', {
    tool_name: 'run_in_terminal',
    tool_use_id: 'a__vscode-1',
    tool_input: { command: 'npm test' },
    tool_response: `${FAILING}\n\nCommand exited with code 1`,
  });
  expect(await send('Stop', 'agentStop', {})).toMatchObject([{ hookSpecificOutput: { decision: 'block' } }]);
  expect(await turns(box)).toMatchObject([{ agentKind: 'copilot', assistantText: CLAIM }]);
  expect(journal(box).filter(({ type }) => type === 'tool')).toMatchObject([{ call: { id: 'a', exitCode: 1 } }]);
});
