import { jsonl, PROJECT, stamped } from '../transcripts/support.ts';

export const user = (content: unknown, more: object = {}): object => ({
  type: 'user',
  message: { role: 'user', content },
  ...more,
});

export const assistant = (id: string, block: object, outputTokens = 10): object => ({
  type: 'assistant',
  message: {
    id,
    model: 'claude-test',
    content: [block],
    usage: { input_tokens: 100, output_tokens: outputTokens, cache_read_input_tokens: 1000 },
  },
});

export const says = (id: string, text: string): object => assistant(id, { type: 'text', text });

export const runs = (id: string, callId: string, command: string): object =>
  assistant(id, { type: 'tool_use', id: callId, name: 'Bash', input: { command } });

export const result = (callId: string, content: string, isError = false): object =>
  user([{ type: 'tool_result', tool_use_id: callId, content, is_error: isError }]);

export function session(entries: object[], shared: object = {}): string {
  return jsonl(stamped(entries, 'uuid', { sessionId: 'main', cwd: PROJECT, gitBranch: 'trunk', ...shared }));
}
