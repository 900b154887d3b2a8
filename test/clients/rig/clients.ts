import { join, resolve } from 'node:path';
import type { AgentName } from '../../../src/protocol/hooks.ts';
import type { Step } from './run-client.ts';
import type { Call } from './wire-formats.ts';

export const CLIENTS_ROOT = resolve(process.env.WAYMARK_TEST_CLIENTS ?? 'node_modules/.cache/waymark-clients');
/** Any port is free in a client's own network namespace. */
export const MODEL_PORT = 8900;
const MODEL_URL = `http://127.0.0.1:${MODEL_PORT}`;
const PLATFORM = `linux-${process.arch}`;

/** How to drive one real client against the scripted model. */
export interface Client {
  agent: AgentName;
  binary: string;
  env: Record<string, string>;
  /** The user's settings before Waymark is installed, by path in the home. `{project}` stands for its folder. */
  settings: Record<string, string>;
  args(prompt: string, resume: boolean): string[];
  shell(command: string): Call;
  /** Replaces one whole line. */
  edit(path: string, from: string, to: string): Call;
  read(path: string): Call;
  mcp(tool: string, input: object): Call;
  delegate?(prompt: string): Call;
  /** The steps that start a command which outlasts its call, and then wait until its end is known. */
  slow?(command: string): Step[];
}

const installed = (folder: string, path: string) => join(CLIENTS_ROOT, folder, 'node_modules', path);
/** Ends once the slow command has left its mark. */
const WAIT = 'until [ -e .git/ended ]; do sleep 0.2; done; sleep 2';
const json = (value: object) => `${JSON.stringify(value, null, 2)}\n`;

const claude: Client = {
  agent: 'claude',
  binary: installed('claude', `@anthropic-ai/claude-code-${PLATFORM}/claude`),
  env: {
    ANTHROPIC_BASE_URL: MODEL_URL,
    ANTHROPIC_API_KEY: 'dummy',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
  },
  settings: {},
  args: (prompt, resume) => [
    ...['-p', prompt, '--permission-mode', 'acceptEdits', '--allowedTools', 'Bash,Read,Edit,Agent,mcp__waymark'],
    ...(resume ? ['--continue'] : []),
  ],
  shell: (command) => ({ name: 'Bash', input: { command, description: 'Run a command' } }),
  edit: (file_path, old_string, new_string) => ({ name: 'Edit', input: { file_path, old_string, new_string } }),
  read: (file_path) => ({ name: 'Read', input: { file_path } }),
  slow: (command) => [{ name: 'Bash', input: { command, run_in_background: true } }, claude.shell(WAIT)],
  mcp: (tool, input) => ({ name: `mcp__waymark__${tool}`, input }),
  delegate: (prompt) => ({
    name: 'Agent',
    input: { description: 'Side job', prompt, subagent_type: 'general-purpose', run_in_background: false },
  }),
};

const copilot: Client = {
  agent: 'copilot',
  binary: installed('copilot', `@github/copilot-${PLATFORM}/copilot`),
  env: {
    COPILOT_OFFLINE: 'true',
    COPILOT_AUTO_UPDATE: 'false',
    COPILOT_MODEL: 'scripted',
    COPILOT_PROVIDER_BASE_URL: `${MODEL_URL}/v1`,
    COPILOT_PROVIDER_API_KEY: 'dummy',
    // It unpacks itself into the cache at its first start, so all runs share one.
    XDG_CACHE_HOME: join(CLIENTS_ROOT, 'cache'),
  },
  settings: {},
  args: (prompt, resume) => ['-p', prompt, '--allow-all-tools', '--trust-folder', ...(resume ? ['--continue'] : [])],
  shell: (command) => ({ name: 'bash', input: { command, description: 'Run a command' } }),
  edit: (path, old_str, new_str) => ({ name: 'edit', input: { path, old_str, new_str } }),
  read: (path) => ({ name: 'view', input: { path } }),
  slow: (command) => [
    { name: 'bash', input: { command, description: 'Run a command', shellId: 't', mode: 'async' } },
    { name: 'read_bash', input: { shellId: 't', delay: 60 } },
  ],
  mcp: (tool, input) => ({ name: `waymark-${tool}`, input }),
  delegate: (prompt) => ({
    name: 'task',
    input: { name: 'side', description: 'Side job', prompt, agent_type: 'task', mode: 'sync' },
  }),
};

const opencode: Client = {
  agent: 'opencode',
  binary: installed('opencode', `opencode-${PLATFORM}/bin/opencode`),
  env: {
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    // Without this it waits over a minute on the npm registry before it loads plugins.
    npm_config_offline: 'true',
  },
  settings: {
    '.config/opencode/opencode.json': json({
      $schema: 'https://opencode.ai/config.json',
      model: 'rig/scripted',
      provider: {
        rig: {
          npm: '@ai-sdk/openai-compatible',
          options: { baseURL: `${MODEL_URL}/v1`, apiKey: 'dummy' },
          models: { scripted: {} },
        },
      },
    }),
  },
  // It puts quotes around an argument that holds a space.
  args: (prompt, resume) => ['run', ...(resume ? ['--continue'] : []), ...prompt.split(' ')],
  shell: (command) => ({ name: 'bash', input: { command, description: 'Run a command' } }),
  edit: (filePath, oldString, newString) => ({ name: 'edit', input: { filePath, oldString, newString } }),
  read: (filePath) => ({ name: 'read', input: { filePath } }),
  mcp: (tool, input) => ({ name: `waymark_${tool}`, input }),
  delegate: (prompt) => ({ name: 'task', input: { description: 'Side job', prompt, subagent_type: 'general' } }),
};

const opencode2: Client = {
  ...opencode,
  binary: installed('opencode2', `@opencode/cli-${PLATFORM}/bin/opencode`),
  // Without the flag it leaves a server running.
  args: (prompt, resume) => ['run', '--standalone', ...opencode.args(prompt, resume).slice(1)],
  shell: (command) => ({ name: 'shell', input: { command } }),
  edit: (path, oldString, newString) => ({ name: 'edit', input: { path, oldString, newString } }),
  read: (path) => ({ name: 'read', input: { path } }),
  slow: (command) => [{ name: 'shell', input: { command, background: true } }, opencode2.shell(WAIT)],
  mcp: (tool, input) => ({ name: 'execute', input: { code: `return await tools.waymark.${tool}(${json(input)})` } }),
  delegate: (prompt) => ({ name: 'subagent', input: { description: 'Side job', prompt, agent: 'general' } }),
};

/** Codex's default model calls every tool from a script. */
const scripted = (tool: string, input: unknown): Call => ({
  name: 'exec',
  input: `text(await tools.${tool}(${JSON.stringify(input)}));`,
});

const codex: Client = {
  agent: 'codex',
  binary: installed('codex', '.bin/codex'),
  env: { RIG_KEY: 'dummy' },
  settings: {
    '.codex/config.toml': `model_provider = "rig"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false

[model_providers.rig]
name = "rig"
base_url = "${MODEL_URL}/v1"
env_key = "RIG_KEY"
wire_api = "responses"

[projects."{project}"]
trust_level = "trusted"
`,
  },
  // The flag is Codex's own switch for automation whose hooks are already vetted.
  args: (prompt, resume) => [
    ...['exec', '-s', 'workspace-write', '--dangerously-bypass-hook-trust'],
    ...(resume ? ['resume', '--last'] : []),
    prompt,
  ],
  shell: (cmd) => scripted('exec_command', { cmd, login: false }),
  edit: (path, from, to) =>
    scripted('apply_patch', `*** Begin Patch\n*** Update File: ${path}\n@@\n-${from}\n+${to}\n*** End Patch\n`),
  read: (path) => codex.shell(`cat "${path}"`),
  slow: (cmd) => [
    {
      name: 'exec',
      input: `store('run', await tools.exec_command(${JSON.stringify({ cmd, login: false, yield_time_ms: 250 })}));`,
    },
    {
      name: 'exec',
      input: "text(await tools.write_stdin({ session_id: load('run').session_id, yield_time_ms: 60000 }));",
    },
  ],
  mcp: (tool, input) => scripted(`mcp__waymark__${tool}`, input),
};

const gemini: Client = {
  agent: 'gemini',
  binary: installed('gemini', '.bin/gemini'),
  env: { GEMINI_API_KEY: 'dummy', GOOGLE_GEMINI_BASE_URL: MODEL_URL, GEMINI_CLI_TRUST_WORKSPACE: 'true' },
  settings: {
    '.gemini/settings.json': json({
      security: { auth: { selectedType: 'gemini-api-key' } },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      tools: { useRipgrep: false },
    }),
  },
  args: (prompt, resume) => ['--yolo', '-p', prompt, ...(resume ? ['--resume', 'latest'] : [])],
  shell: (command) => ({ name: 'run_shell_command', input: { command } }),
  edit: (file_path, old_string, new_string) => ({
    name: 'replace',
    input: { file_path, instruction: 'Change the line', old_string, new_string },
  }),
  read: (file_path) => ({ name: 'read_file', input: { file_path } }),
  mcp: (tool, input) => ({ name: `mcp_waymark_${tool}`, input }),
};

export const CLIENTS = { claude, copilot, opencode, opencode2, codex, gemini };
export type ClientName = keyof typeof CLIENTS;
export const CLIENT_NAMES = Object.keys(CLIENTS) as ClientName[];
