import { describe, expect, test } from 'vitest';
import { HOOK_ADAPTERS } from '../../../src/agents/hooks/adapters.ts';
import { powershellHook } from '../../../src/agents/setup/commands.ts';

const { claude, copilot, gemini } = HOOK_ADAPTERS;
const warning = { note: '[waymark] Looping.', deny: false, line: 'Looping.' };

describe('a warning', () => {
  test('shows the user a line, beside the context for the model', () => {
    expect(claude.reply(warning, 'tool', 'PostToolBatch')).toEqual([
      {
        hookSpecificOutput: { hookEventName: 'PostToolBatch', additionalContext: warning.note },
        systemMessage: 'Looping.',
      },
    ]);
    expect(copilot.reply(warning, 'tool', 'postToolUse')).toEqual([
      { type: 'progress', message: 'Looping.' },
      { additionalContext: warning.note },
    ]);
  });

  test.each(Object.entries(HOOK_ADAPTERS))('before a tool neither approves nor denies it in %s', (_, { reply }) => {
    expect(JSON.stringify(reply(warning, 'before-tool', 'PreToolUse'))).not.toMatch(/decision|"deny":true/i);
  });

  test('is held back after a Gemini tool that errored, where it would be dropped', () => {
    const read = (tool_response: object) =>
      gemini.read({ session_id: 's', cwd: '/app', tool_name: 'read_file', tool_response }, 'tool', 'AfterTool')?.deaf;
    expect([read({ error: { message: 'File not found' } }), read({ llmContent: 'text' })]).toEqual([true, false]);
  });
});

test('a PowerShell command quotes a name with a space and an apostrophe, and always exits 0', () => {
  const runtime = { node: '/node/node.exe', dist: '/pkg', home: "C:\\Zoë O'Neil", platform: 'win32' as const };
  expect(powershellHook(runtime, 'claude', 'Stop')).toMatch(/'--waymark-home' 'C:\\Zoë O''Neil' .*; exit 0$/);
});
