import { expect, test } from 'vitest';
import { claudeHooks } from '../../../src/agents/claude/hooks.ts';
import { claudeToolCall } from '../../../src/agents/claude/tools.ts';
import { codexToolCall } from '../../../src/agents/codex/tools.ts';
import { copilotToolCall } from '../../../src/agents/copilot/tools.ts';
import { geminiToolCall } from '../../../src/agents/gemini/tools.ts';
import { opencodeToolCall } from '../../../src/agents/opencode/tools.ts';
import { session, user } from '../claude/entries.ts';
import { eventsIn, fileOf, only, PROJECT } from './support.ts';

const options = [
  { label: 'Keep, for now', description: 'Costs nothing' },
  { label: 'Drop', description: 'Saves a table' },
];
const questions = [
  { id: 'log', question: 'What of the "audit" log?', options },
  { id: 'day', question: 'When?', options: [] },
  { id: 'who', question: 'Who?', options: [] },
];
const quoted = `User has answered your questions: "What of the "audit" log?"="Keep, for now", "When?"="After "Q3"". You can now continue with the user's answers in mind.`;

test.each([
  ['AskUserQuestion', claudeToolCall, quoted],
  ['question', opencodeToolCall, { output: quoted }],
  ['ask_user', geminiToolCall, { llmContent: JSON.stringify({ answers: { 0: 'Keep, for now', 1: 'After "Q3"' } }) }],
  [
    'request_user_input',
    codexToolCall,
    JSON.stringify({ answers: { log: { answers: ['Keep, for now'] }, day: { answers: ['user_note: After "Q3"'] } } }),
  ],
])('%s gives each answered question with the option or the words', (name, read, result) => {
  expect(read({ name, input: { questions }, result }).evidence).toEqual([
    { kind: 'answer', about: 'What of the "audit" log?', text: 'Keep, for now: Costs nothing' },
    { kind: 'answer', about: 'When?', text: 'After "Q3"' },
  ]);
});

test("several options and the user's notes are kept, and an option's preview is not", () => {
  const result = `Your questions have been answered: "What of the "audit" log?"="Drop, Keep, for now" selected preview:\nDROP TABLE user notes: ask Ann. You can now continue with these answers in mind.`;
  expect(claudeToolCall({ name: 'AskUserQuestion', input: { questions }, result }).evidence).toMatchObject([
    { text: 'Drop: Saves a table\nKeep, for now: Costs nothing\nask Ann' },
  ]);
});

test("Copilot's one question has its answer", () => {
  const call = { name: 'ask_user', input: { question: 'Which port?' }, result: 'User responded: 8080' };
  expect(copilotToolCall(call).evidence).toEqual([{ kind: 'answer', about: 'Which port?', text: '8080' }]);
});

test.each([
  [
    'Bash',
    claudeToolCall,
    "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nuse pnpm\n\nNote: The user's next message may matter.",
  ],
  ['bash', copilotToolCall, 'The user rejected this tool call. User feedback: use pnpm'],
  ['shell', opencodeToolCall, 'The user rejected permission to use this call with the following feedback: use pnpm'],
])("a refused %s call has the user's reason", (name, read, result) => {
  expect(read({ name, input: { command: 'npm i' }, result, isError: true }).evidence).toEqual([
    { kind: 'refusal', about: `${name} npm i`, text: 'use pnpm' },
  ]);
});

test('a plan counts once it is approved, as the user left it', () => {
  const call = { name: 'ExitPlanMode', input: { plan: 'Use a queue' } };
  const result = 'User has approved your plan.\n\n## Approved Plan (edited by user):\nUse two queues';
  expect(claudeToolCall({ ...call, result }).evidence).toEqual([{ kind: 'plan', text: 'Use two queues' }]);
  expect(claudeToolCall({ ...call, result: "The user doesn't want to.", isError: true }).evidence).toBeUndefined();
  expect(claudeToolCall(call).evidence).toBeUndefined();
});

test("a compaction has its summary, from the transcript and at the hook, which takes no earlier one's", async () => {
  const framed =
    'This session is being continued from before.\n\nWe chose a queue.\n\nContinue the conversation from where it left off.';
  const file = (more: object): string =>
    fileOf(
      session([{ type: 'system', subtype: 'compact_boundary' }, user(framed, { isCompactSummary: true, ...more })]),
    );
  const atHook = (transcript_path: string): unknown =>
    claudeHooks.read({ session_id: 's', cwd: PROJECT, source: 'compact', transcript_path }, 'session-start', '')
      ?.events;
  expect(only('session-start', await eventsIn(file({})))).toMatchObject([{ summary: 'We chose a queue.' }]);
  expect(atHook(file({ timestamp: new Date().toISOString() }))).toMatchObject([{ summary: 'We chose a queue.' }]);
  expect(atHook(file({}))).toMatchObject([{ summary: undefined }]);
});
