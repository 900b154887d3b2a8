import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readBatches } from '../../src/agents/transcripts/read.ts';
import { ImportState, NotATranscript } from '../../src/agents/transcripts/reading.ts';
import { readText } from '../../src/base/files.ts';
import type { AgentEvent } from '../../src/protocol/events.ts';
import type { ToolCall } from '../../src/protocol/tool-call.ts';

const STEP_MS = 10_000;

export function readRows<Row>(path: string): Row[] {
  return readText(path)
    .split('\n')
    .filter((line) => line.trim())
    .map((line) => JSON.parse(line));
}

/** None for a file that is no transcript. */
export async function eventsIn(path: string): Promise<AgentEvent[]> {
  const events: AgentEvent[] = [];
  try {
    for await (const batch of readBatches(path, new ImportState({ fallbackDirectory: '/unknown' })))
      events.push(...batch);
  } catch (error) {
    if (!(error instanceof NotATranscript)) throw error;
  }
  return events;
}

function eventsOf(agentSessionId: string, calls: ToolCall[]): AgentEvent[] {
  const session = { directory: '/testbed', agentKind: 'benchmark', agentSessionId };
  return calls.map((call, at) => ({ type: 'tool', ...session, tsMs: at * STEP_MS, call }));
}

export interface Run<Label> {
  id: string;
  label: Label;
  events: AgentEvent[];
}

export function miniSweRuns(data: string): Run<'resolved' | 'unresolved'>[] {
  const folder = join(data, 'trajectories', 'mini-swe-agent');
  const rows = readText(join(folder, 'LABELS.tsv')).trim().split(/\r?\n/).slice(1);
  return rows.map((row) => {
    const [id = '', resolved] = row.split('\t');
    const { messages } = JSON.parse(readText(join(folder, `${id}.traj.json`))) as {
      messages: { role: string; content: string }[];
    };
    const calls = messages.flatMap(({ role, content }, at): ToolCall[] => {
      const command = /```bash\n([\s\S]*?)\n```/.exec(content)?.[1];
      const result = /^<returncode>(-?\d+)<\/returncode>\s*([\s\S]*)/.exec(messages[at + 1]?.content ?? '');
      if (role !== 'assistant' || !command || !result) return [];
      return [
        { name: 'bash', command, exitCode: Number(result[1]), output: result[2]?.replace(/<\/?output\w*>\n?/g, '') },
      ];
    });
    return { id, label: resolved === 'true' ? 'resolved' : 'unresolved', events: eventsOf(id, calls) };
  });
}

interface StudyStep {
  action: string | { name?: string; args?: unknown; arguments?: string };
  result: string | null;
  relation_to_previous_action?: string;
}

/** A step as its agent would report it. The study appends the next action to each result, which is cut off here. */
function studyCall({ action, result }: StudyStep): ToolCall {
  const output = result
    ?.replace(/; (?:Next action|Action at iteration)[\s\S]*/, '')
    .replace(/^The result of executing.*\n Command \w+ returned:? /, '');
  const isError = /^error\b/i.test(output ?? '');
  if (typeof action === 'string')
    return { name: action.split('(')[0] ?? '', kind: 'other', command: action, output, isError };
  const name = action.name ?? '';
  if (action.arguments === undefined)
    return { name, kind: 'other', command: JSON.stringify(action.args ?? {}), output, isError };
  const { command, path, old_str: oldText, new_str, file_text, view_range } = JSON.parse(action.arguments);
  if (name === 'execute_bash') return { name, kind: 'shell', command, output };
  if (command === 'view') return { name, kind: 'read', path, command: view_range?.join('-'), output, isError };
  return { name, kind: 'edit', path, oldText, newText: new_str ?? file_text, output, isError };
}

/** `repeating`: two steps in a row are marked as repetitions. `clean`: none is. */
export function agentStudyRuns(data: string): Run<'repeating' | 'clean' | 'other'>[] {
  const folder = join(data, 'trajectories', 'agent-study');
  const runs = readdirSync(folder).flatMap((name) =>
    readRows<{ agent: string; instance_id: string; steps: StudyStep[] }>(join(folder, name)),
  );
  return runs.map(({ agent, instance_id, steps }) => {
    const repeats = steps.map((step) => step.relation_to_previous_action === 'Repetition');
    const twice = repeats.some((repeat, at) => repeat && repeats[at + 1]);
    const id = `${agent} ${instance_id}`;
    return {
      id,
      label: twice ? 'repeating' : repeats.includes(true) ? 'other' : 'clean',
      events: eventsOf(id, steps.map(studyCall)),
    };
  });
}
