import { expect, test } from 'vitest';
import { claudeToolCall } from '../../../src/agents/claude/tools.ts';
import { codexToolCall } from '../../../src/agents/codex/tools.ts';
import { copilotToolCall } from '../../../src/agents/copilot/tools.ts';
import { geminiToolCall } from '../../../src/agents/gemini/tools.ts';
import { opencodeToolCall } from '../../../src/agents/opencode/tools.ts';

const input = { command: 'npm test' };
const failed = { kind: 'shell', command: 'npm test', output: '1 failing', exitCode: 3, isError: true };
const copilotText = '1 failing\n<shellId: 0 completed with exit code 3>';
const geminiText = '<untrusted_context>\nOutput: 1 failing\nExit Code: 3\nProcess Group PGID: 9\n</untrusted_context>';

test.each([
  [
    'claude',
    claudeToolCall({ name: 'Bash', input, result: 'Exit code 3\n1 failing' }),
    claudeToolCall({ name: 'Bash', input, result: [{ text: 'Exit code 3\n1 failing' }], isError: true }),
  ],
  [
    'copilot',
    copilotToolCall({ name: 'Bash', input, result: { result_type: 'success', text_result_for_llm: copilotText } }),
    copilotToolCall({ name: 'bash', input: JSON.stringify(input), result: { content: copilotText }, isError: false }),
  ],
  [
    'opencode',
    opencodeToolCall({ name: 'bash', input, result: { output: '1 failing\n', metadata: { exit: 3 } } }),
    opencodeToolCall({
      name: 'bash',
      input,
      result: { output: '1 failing\n\n[waymark] Again.', metadata: { exit: 3 } },
    }),
  ],
  [
    'gemini',
    geminiToolCall({ name: 'run_shell_command', input, result: { llmContent: geminiText } }),
    geminiToolCall({
      name: 'run_shell_command',
      input,
      result: [{ functionResponse: { response: { output: `${geminiText}\n\n<hook_context>Again.</hook_context>` } } }],
    }),
  ],
])("a failing command is the same call in %s's hook and transcript", (_, live, recorded) => {
  expect(live).toMatchObject(failed);
  expect(recorded).toEqual(live);
});

test("Codex's hook names the same call as its rollout, but cannot say how it ended", () => {
  const recorded = codexToolCall({
    name: 'exec_command',
    input: '{"cmd":"npm test"}',
    result: 'Exit code: 3\nOutput:\n1 failing',
  });
  expect(recorded).toMatchObject(failed);
  expect(codexToolCall({ name: 'Bash', input, result: '1 failing' })).toEqual({
    ...recorded,
    exitCode: undefined,
    isError: undefined,
  });
});

test('a patch names all its files, however the client passes it', () => {
  const patch = '*** Begin Patch\n*** Update File: a.ts\n@@\n-old\n+new\n*** Add File: b.ts\n+more\n*** End Patch';
  const calls = [
    copilotToolCall({ name: 'apply_patch', input: patch }),
    codexToolCall({ name: 'apply_patch', input: { command: patch } }),
    opencodeToolCall({ name: 'apply_patch', input: { patchText: patch } }),
  ];
  for (const call of calls) {
    expect(call).toMatchObject({ kind: 'edit', paths: ['a.ts', 'b.ts'], oldText: 'old', newText: 'new\nmore' });
  }
});

test('arguments tell calls apart whatever their order', () => {
  const grep = (given: object): unknown => claudeToolCall({ name: 'Grep', input: given }).command;
  expect(grep({ pattern: 'TODO', path: 'src', glob: '*.ts', '-n': true })).toBe('TODO -n=true glob=*.ts');
  expect(grep({ '-n': true, glob: '*.ts', pattern: 'TODO' })).toBe('TODO -n=true glob=*.ts');
});

test('a failed edit is an error even where the hook has no flag for it', () => {
  const edits = [
    { old_string: 'a', new_string: 'b' },
    { old_string: 'c', new_string: 'd' },
  ];
  const result = '<tool_use_error>String not found</tool_use_error>';
  expect(claudeToolCall({ name: 'MultiEdit', input: { file_path: '/a.ts', edits }, result })).toMatchObject({
    path: '/a.ts',
    oldText: 'a\nc',
    output: 'String not found',
    isError: true,
  });
});

test('only a command that has ended gets an exit code', () => {
  const exitCode = (result: unknown): unknown =>
    claudeToolCall({ name: 'Bash', input, result, isError: false }).exitCode;
  expect(exitCode({ stdout: 'Exit code 4', stderr: '' })).toBe(0);
  expect(exitCode({ stdout: '', backgroundTaskId: 'b1' })).toBeUndefined();
  expect(exitCode('Command did not complete within its 1s timeout and was moved to the background')).toBeUndefined();
});
