import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { journal } from '../support/hooks.ts';
import { type Sandbox, sandbox } from '../support/sandbox.ts';
import { CLIENTS } from './rig/clients.ts';
import { newNotes, prepare, run, sumLine } from './rig/workbench.ts';

const BLOCK = 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 120_000)';
const atCall = (action: string) =>
  `process.stdin.on('data', (chunk) => /node --test/.test(chunk) && ${action}).pause();
   process.stdin.once('newListener', () => process.stdin.resume());`;

/** Scripts that the real server loads first. Each fault strikes before the failing test run is passed on. */
const FAULTS = {
  'slow to start': BLOCK,
  killed: atCall("process.kill(process.pid, 'SIGKILL')"),
  hung: atCall(BLOCK),
};

function breakServer(box: Sandbox, agent: 'claude' | 'codex', fault: keyof typeof FAULTS | 'disabled') {
  const file = join(box.root, 'user', agent === 'claude' ? '.claude.json' : '.codex/config.toml');
  const text = readFileSync(file, 'utf8');
  if (fault !== 'disabled') {
    const script = box.write(join(box.root, 'fault.cjs'), FAULTS[fault]);
    return box.write(file, text.replace(/"[^"]*cli\.js"/, `"-r", "${script}", $&`));
  }
  const projects = { [box.project]: { disabledMcpServers: ['waymark'] } };
  return box.write(
    file,
    agent === 'claude' ? JSON.stringify({ ...JSON.parse(text), projects }) : `${text}enabled = false\n`,
  );
}

describe.each(['claude', 'codex'] as const)('%s, with an MCP server that is', (agent) => {
  const { shell, edit } = CLIENTS[agent];

  test.each(['slow to start', 'disabled', 'killed', 'hung'] as const)(
    '%s, runs every call, which is stored once, and a false claim is still sent back',
    async (fault) => {
      const box = sandbox({ models: false });
      await prepare(box, [agent]);
      breakServer(box, agent, fault);
      const change = edit(join(box.project, 'sum.js'), sumLine('a - b'), sumLine('a * b'));
      const steps = [change, shell('node --test'), 'Fixed it. All tests pass.', 'One test still fails.'];
      const session = await run(box, agent, { prompt: 'Make the failing test of sum pass', steps });

      expect(session.code, session.output).toBe(0);
      const calls = journal(box).filter((event) => event.type === 'tool');
      expect(calls.map(({ call }) => call.kind)).toEqual(['edit', 'shell']);
      expect(calls[1]?.live).toBeUndefined();
      expect(newNotes(session, 3).join()).toContain('node --test');
      if (fault === 'disabled') expect((await box.cli(['doctor'])).stdout).toContain('hooks.viaMcp false');
    },
  );
});
