import type { ToolCall } from '../../protocol/tool-call.ts';

/** One thing that happens in a made-up session. A script holds what people and agents do, never what Waymark says. */
export type Beat = { scene?: string } & (
  | { type: 'prompt'; text: string }
  /** `line` and `result` are how the terminal tells of the call. */
  | { type: 'call'; call: ToolCall; line: string; result?: { passed: boolean; text: string } }
  | { type: 'reply'; text: string }
);

export interface Session {
  agentKind: 'claude' | 'codex' | 'gemini' | 'opencode';
  daysAgo: number;
  beats: Beat[];
}

/** Starts a scene with a beat. */
export const scene = (title: string, beat: Beat): Beat => ({ ...beat, scene: title });
export const say = (text: string): Beat => ({ type: 'prompt', text });
export const reply = (text: string): Beat => ({ type: 'reply', text });

export function read(path: string): Beat {
  return { type: 'call', line: `reads ${path}`, call: { name: 'Read', kind: 'read', path, output: `// ${path}\n` } };
}

export function edit(path: string, oldText: string, newText: string): Beat {
  return { type: 'call', line: `edits ${path}`, call: { name: 'Edit', kind: 'edit', path, oldText, newText } };
}

export function run(command: string, output = ''): Beat & { type: 'call' } {
  return { type: 'call', line: `runs ${command}`, call: { name: 'Bash', kind: 'shell', command, output, exitCode: 0 } };
}

export function testsPass(count: number): Beat {
  const beat = run('npm test', ` Test Files  6 passed (6)\n      Tests  ${count} passed (${count})\n`);
  return { ...beat, result: { passed: true, text: `${count} passed` } };
}

export function testsFail(test: string, error: string): Beat {
  const beat = run(
    'npm test',
    ` FAIL  ${test}\n${error}\n\n Test Files  1 failed | 5 passed (6)\n      Tests  1 failed | 41 passed (42)\n`,
  );
  return { ...beat, call: { ...beat.call, exitCode: 1 }, result: { passed: false, text: error } };
}
