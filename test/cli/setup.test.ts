import { chmodSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { READING_TOOLS } from '../../src/agents/setup/install.ts';
import { AGENT_NAMES } from '../../src/agents/setup/installers.ts';
import { skillFolders } from '../../src/agents/setup/skill-folders.ts';
import { shimLog } from '../../src/base/spool.ts';
import type { Check } from '../../src/features/setup/check.ts';
import { jsonl } from '../agents/transcripts/support.ts';
import { claudeCommand, journal, PATIENT, runHook } from '../support/hooks.ts';
import { type Sandbox, sandbox } from '../support/sandbox.ts';

const SETTINGS = {
  '.claude/settings.json':
    '\uFEFF{\r\n\t// mine\r\n\t"hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "say done" }] }] }\r\n}',
  '.claude.json': '{\n  "numStartups": 3,\n  "mcpServers": {}\n}',
  '.codex/config.toml': '# mine\nmodel = "gpt"',
  '.config/opencode/opencode.jsonc': '{\n  "theme": "dark", // for the eyes\n}\n',
  '.cursor/hooks.json': '{ "version": 1, "hooks": { "stop": [{ "command": "say done" }] } }',
  '.gemini/settings.json': '',
  '.gemini/skills/outcome/SKILL.md': 'My own skill',
};

/** Every file and folder under a folder, with each file's text. */
function snapshot(folder: string) {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((path) => !/^\.git(\/|$)/.test(path));
  const textOf = (path: string) => (statSync(path).isFile() ? readFileSync(path, 'utf8') : null);
  return Object.fromEntries(paths.map((path) => [path, textOf(join(folder, path))]));
}

function setUp(settings: Record<string, string> = {}) {
  const box = sandbox({ models: false });
  const user = join(box.root, 'user');
  for (const [path, text] of Object.entries(settings)) box.write(join(user, path), text);
  const install = (...args: string[]) => box.json('install', '--no-models', ...args);
  return { box, user, install };
}

describe('install', () => {
  test('changes nothing the second time, and uninstall restores every byte', async () => {
    const { box, user, install } = setUp(SETTINGS);
    const before = snapshot(user);
    await install(...AGENT_NAMES);
    const installed = snapshot(user);
    expect(installed['.claude/settings.json']).toMatch(/\/\/ mine[\s\S]*say done[\s\S]*hook\.cjs/);
    expect(installed['.config/opencode/opencode.jsonc']).toMatch(/for the eyes[\s\S]*"mcp"/);
    expect(installed['.claude/skills/outcome/SKILL.md']).toMatch(/^---\nname: outcome/);
    expect(installed['.gemini/skills/outcome/SKILL.md']).toBe('My own skill');

    expect(await install(...AGENT_NAMES)).toEqual({ agents: AGENT_NAMES.map((agent) => ({ agent, changes: [] })) });
    expect(snapshot(user)).toEqual(installed);
    await box.json('uninstall');
    expect(snapshot(user)).toEqual(before);
  });

  test('finds the agents that are present, says what it changed and offers the import', async () => {
    const { box, user } = setUp({ '.codex/config.toml': '' });
    const bin = join(box.root, 'bin');
    box.write(join(bin, 'gemini'), '');
    const { stdout, code } = await box.cli(['install'], { env: { PATH: bin } });
    expect(code).toBe(0);
    expect(readdirSync(user).sort()).toEqual(['.codex', '.gemini']);
    expect(stdout).toMatch(/added hooks +\S+\.codex\/hooks\.json/);
    for (const advice of ['run /hooks', 'keyword', 'waymark import']) expect(stdout).toContain(advice);
  });

  test('says so when there is no agent, or none of that name', async () => {
    const { box } = setUp();
    expect(await box.cli(['install'], { env: { PATH: '' } })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('No agent was found'),
    });
    const { code, stderr } = await box.cli(['install', 'emacs']);
    expect([code, stderr]).toEqual([2, expect.stringContaining('claude, copilot')]);
  });

  test("names a file it cannot parse, leaves all of that agent's files alone and goes on to the others", async () => {
    const { box, user } = setUp({ '.claude.json': '{"a": 1,, }' });
    const { stderr, code } = await box.cli(['install', 'claude', 'gemini', '--no-models']);
    expect(code).toBe(1);
    expect(stderr).toContain(`${join(user, '.claude.json')}: it is not valid JSON`);
    expect(readdirSync(user).sort()).toEqual(['.claude.json', '.gemini']);
    expect(readFileSync(join(user, '.claude.json'), 'utf8')).toBe('{"a": 1,, }');
  });

  test('writes through a symbolic link and keeps the permissions', async () => {
    const { box, user, install } = setUp({ 'dotfiles/claude.json': '{}' });
    const [link, target] = [join(user, '.claude', 'settings.json'), join(user, 'dotfiles', 'claude.json')];
    mkdirSync(join(user, '.claude'));
    symlinkSync(target, link);
    chmodSync(target, 0o664);
    await install('claude');
    expect(lstatSync(link).isSymbolicLink()).toBe(true);
    expect(readFileSync(target, 'utf8')).toContain('hook.cjs');
    await box.json('uninstall', 'claude');
    expect([readFileSync(link, 'utf8'), statSync(target).mode & 0o777]).toEqual(['{}', 0o664]);
  });

  test('works from paths with spaces, quotes and non-ASCII letters', async () => {
    const { box } = setUp();
    const odd = join(box.root, `Zoë O'Neil "$HOME" \`x\` 日本`);
    symlinkSync(box.home.root, odd);
    await box.cli(['install', 'claude', '--no-models'], { env: { HOME: odd, WAYMARK_HOME: odd } });
    const payload = { session_id: 's', cwd: box.project, prompt: 'Add a cart' };
    await runHook(claudeCommand(odd, 'UserPromptSubmit'), payload, { env: PATIENT });
    expect(journal(box)).toMatchObject([{ text: 'Add a cart' }]);
  });

  test("with --project touches only the checkout's root, and uninstall finds it from anywhere", async () => {
    const { box, user } = setUp();
    const cwd = join(box.write('src/cart.js', ''), '..');
    const before = snapshot(box.project);
    await box.cli(['install', ...AGENT_NAMES, '--project', '--no-models'], { cwd });
    expect(snapshot(box.project)['.claude/settings.local.json']).toContain('hook.cjs');
    expect(snapshot(user)).toEqual({});
    expect(skillFolders(box.home)).toEqual([]);
    expect(skillFolders(box.home, box.project)).toContain(join(box.project, '.github', 'skills'));
    await box.cli(['uninstall'], { cwd: box.root });
    expect(snapshot(box.project)).toEqual(before);
  });

  test('is undone even after the data home was deleted', async () => {
    const { box, user, install } = setUp({ '.claude/settings.json': SETTINGS['.claude/settings.json'] });
    await install('claude');
    rmSync(box.home.root, { recursive: true });
    await box.json('uninstall');
    expect(snapshot(user)['.claude/settings.json']).toBe(SETTINGS['.claude/settings.json']);
    expect(JSON.stringify(snapshot(user))).not.toMatch(/waymark/i);
  });

  const claudeHooks = (user: string): Record<string, { hooks: { type: string }[] }[]> =>
    JSON.parse(readFileSync(join(user, '.claude', 'settings.json'), 'utf8')).hooks;
  const toolHookTypes = (user: string) =>
    ['PreToolUse', 'PostToolBatch'].flatMap((event) => claudeHooks(user)[event]?.map(({ hooks }) => hooks[0]?.type));

  test('allows the reading tools only when asked, and takes back only what it allowed', async () => {
    const { box, user, install } = setUp({
      '.claude/settings.json': '{"permissions":{"allow":["mcp__waymark__trace"]}}',
    });
    const before = snapshot(user);
    const allowed = () => JSON.parse(snapshot(user)['.claude/settings.json'] ?? '').permissions.allow;
    expect((await box.cli(['install', 'claude', '--no-models'])).stdout).toContain('--allow-tools');
    expect(allowed()).toHaveLength(1);
    await install('claude', '--allow-tools');
    await install('claude');
    expect(allowed().sort()).toEqual(READING_TOOLS.map((tool) => `mcp__waymark__${tool}`).sort());
    await box.json('uninstall');
    expect(snapshot(user)).toEqual(before);
  });

  test('has a hook before each tool where that can give a note, and everywhere under a strict policy', async () => {
    const { box, user, install } = setUp();
    const hookedFiles = () =>
      Object.values(snapshot(user)).filter((text) => /preToolUse|BeforeTool|"strict": true/i.test(text ?? ''));
    await install('claude', 'codex', 'copilot', 'gemini', 'opencode');
    const lenient = snapshot(user);
    expect(hookedFiles()).toHaveLength(3);
    expect(toolHookTypes(user)).toEqual(['mcp_tool', 'mcp_tool']);
    await box.json('config', 'set', 'rules.policy', 'strict');
    expect(hookedFiles()).toHaveLength(5);
    expect(toolHookTypes(user)).toEqual(['command', 'mcp_tool']);
    await box.json('config', 'set', 'rules.policy', 'advise');
    expect(snapshot(user)).toEqual(lenient);
  });

  test("calls no MCP server that is the user's own, nor any once told not to", async () => {
    const own = setUp({ '.claude.json': '{"mcpServers": {"waymark": {"command": "mine"}}}' });
    await own.install('claude');
    expect(toolHookTypes(own.user)).toEqual(['command', 'command']);
    const { box, user, install } = setUp();
    await install('claude');
    await box.json('config', 'set', 'hooks.viaMcp', 'false');
    expect(toolHookTypes(user)).toEqual(['command', 'command']);
  });

  test('moves over a set-up whose hooks all start Node, which doctor asks for', async () => {
    const { box, user, install } = setUp();
    await install('claude');
    const current = snapshot(user);
    const receipts = join(box.home.root, 'installs.json');
    box.write(receipts, readFileSync(receipts, 'utf8').replace(/"perl": .*\n/, ''));
    const group = (event: string) => [
      { hooks: [{ type: 'command', command: `node hook.cjs claude ${event} --waymark-home ${box.home.root}` }] },
    ];
    const hooks = Object.fromEntries(['PostToolBatch', 'Stop'].map((event) => [event, group(event)]));
    box.write(join(user, '.claude', 'settings.json'), JSON.stringify({ hooks }));
    expect((await box.json('doctor')).checks).toContainEqual(
      expect.objectContaining({ status: 'warn', detail: expect.stringContaining('start Node for every event') }),
    );
    await install('claude');
    expect(claudeHooks(user)).toEqual(JSON.parse(current['.claude/settings.json'] ?? '').hooks);
  });
});

describe('doctor', () => {
  async function doctor(box: Sandbox, env: Record<string, string> = {}, ...flags: string[]) {
    const { stdout, code } = await box.cli(['doctor', '--json', ...flags], {
      env: { PATH: join(box.root, 'bin'), ...env },
    });
    const checks: Check[] = JSON.parse(stdout).checks;
    return { code, check: (name: string) => checks.find((check) => check.name === name) };
  }

  test('shows when each kind of event last came, across a restart, and warns of one that has stopped', async () => {
    const { box, install } = setUp();
    await install('claude');
    expect((await doctor(box)).check('Claude Code events')).toMatchObject({
      status: 'warn',
      detail: 'none has arrived yet',
    });
    const send = (event: string, tsMs: number) =>
      box.request('hook', {
        id: `${event}${tsMs}`,
        agent: 'claude',
        event,
        tsMs,
        payload: { session_id: 's', cwd: box.project },
      });
    await send('Stop', new Date(2020, 1, 3, 4, 5).getTime());
    for (const event of ['UserPromptSubmit', 'PostToolBatch']) await send(event, Date.now());
    await box.stop();

    const { code, check } = await doctor(box);
    expect(code).toBe(0);
    expect(['Node', 'Daemon', 'Index', 'Claude Code', 'Shims'].map((name) => check(name)?.status)).toEqual(
      Array(5).fill('ok'),
    );
    expect(check('Models')?.status).toBe('warn');
    expect(check('Claude Code events')).toMatchObject({
      status: 'warn',
      detail: expect.stringContaining('stop 2020-02-03 04:05, session-end never'),
      remedy: expect.stringContaining('No stop event'),
    });
    await send('Stop', Date.now());
    expect((await doctor(box)).check('Claude Code events')?.status).toBe('ok');
  });

  test('says connected only of a version that it knows', async () => {
    const { box, install } = setUp();
    await install('opencode');
    const seeing = async (version: string) => {
      chmodSync(box.write(join(box.root, 'bin', 'opencode'), `#!/bin/sh\necho opencode v${version}\n`), 0o755);
      return (await doctor(box)).check('OpenCode');
    };
    expect((await doctor(box)).check('OpenCode')?.detail).toContain('unchecked');
    expect(await seeing('2.2.5')).toMatchObject({ status: 'ok', detail: '2.2.5, connected for the user' });
    expect(await seeing('1.0.9')).toMatchObject({ status: 'fail', detail: expect.stringContaining('too old') });
    expect((await seeing('3.0.0'))?.status).toBe('warn');
  });

  test('names the setting that switches hooks off, and heeds the strongest', async () => {
    const { box, install } = setUp({
      '.claude/settings.json': '\uFEFF{ // mine\r\n"disableAllHooks": true }',
      '.codex/config.toml': '[features]\nhooks = false\n',
      '.copilot/settings.json': '{ "disableAllHooks": true }',
      '.gemini/settings.json': '{ "hooksConfig": { "enabled": false } }',
    });
    await install('claude', 'codex', 'copilot', 'gemini');
    const { check } = await doctor(box);
    for (const name of ['Claude Code', 'Codex CLI', 'Copilot CLI', 'Gemini CLI'])
      expect(check(name), name).toMatchObject({ status: 'fail', detail: expect.stringContaining('switched off') });
    box.write('.claude/settings.json', '{ "disableAllHooks": false }');
    expect((await doctor(box)).check('Claude Code')?.status).toBe('ok');
  });

  test("warns until Codex's hooks are trusted", async () => {
    const { box, user, install } = setUp();
    await install('codex');
    expect((await doctor(box)).check('Codex CLI')?.detail).toContain('not yet trusted');
    const state = `[hooks.state."${join(user, '.codex', 'hooks.json')}:user_prompt_submit:0:0"]\ntrusted_hash = "sha256:0"\n`;
    const config = join(user, '.codex', 'config.toml');
    box.write(config, `${state}\n${readFileSync(config, 'utf8')}`);
    expect((await doctor(box)).check('Codex CLI')?.status).toBe('ok');
  });

  test('follows CLAUDE_CONFIG_DIR, even where it names the usual folder', async () => {
    const { box, user, install } = setUp();
    const env = { CLAUDE_CONFIG_DIR: join(user, '.claude') };
    await install('claude');
    expect((await doctor(box, env)).check('Claude Code')?.status).toBe('fail');
    await box.cli(['install', 'claude', '--no-models'], { env });
    expect(snapshot(user)['.claude/.claude.json']).toContain('waymark');
    expect((await doctor(box, env)).check('Claude Code')?.status).toBe('ok');
    await box.json('uninstall');
    expect(snapshot(user)).toEqual({});
  });

  test('--live goes through every hook, stores nothing, and names one that is broken', async () => {
    const { box, user, install } = setUp();
    await install(...AGENT_NAMES);
    const hooks = join(user, '.cursor', 'hooks.json');
    box.write(hooks, readFileSync(hooks, 'utf8').replace('cursor stop', 'cursor halt'));
    const { check } = await doctor(box, {}, '--live');
    for (const name of ['Claude Code', 'Codex CLI', 'Copilot CLI', 'Gemini CLI', 'OpenCode'])
      expect(check(`${name} hooks`), name).toMatchObject({ status: 'ok' });
    expect(check('Cursor hooks')).toMatchObject({ status: 'fail', detail: 'no answer through stop' });
    expect(journal(box)).toEqual([]);
    expect(await box.request('hookActivity', {})).toEqual({});
  });

  test('counts payloads and transcript entries of an unknown shape', async () => {
    const { box } = setUp();
    const rows = [
      { type: 'user', sessionId: 's', message: { content: 'Hi there' } },
      { type: 'banner' },
      { type: 'banner' },
    ];
    const payload = { session_id: 's', cwd: box.project, transcript_path: box.write('../s.jsonl', jsonl(rows)) };
    for (const event of ['UserPromptSubmit', 'Stop'])
      await box.request('hook', { id: event, agent: 'claude', event, tsMs: Date.now(), payload });
    await box.drain();
    await box.stop();
    expect((await doctor(box)).check('Unknown shapes')?.detail).toMatch(
      /UserPromptSubmit with no prompt \(1.*banner in a transcript \(2/,
    );
  });

  test('fails on lost hooks and bad settings, shows recent shim errors, and says how to mend each', async () => {
    const { box, user, install } = setUp();
    await install('claude');
    box.write(shimLog(box.home), '2020-01-01T00:00:00.000Z claude Stop: long ago\n');
    await runHook(claudeCommand(user, 'Stop'), '{');
    box.write(join(user, '.claude', 'settings.json'), '{}');
    await box.request('status', {});
    box.configure({ notes: 'none' });

    const { code, check } = await doctor(box);
    expect(code).toBe(1);
    expect(check('Claude Code')).toMatchObject({ status: 'fail', remedy: 'Run `waymark install claude`.' });
    expect(check('Settings')).toMatchObject({ status: 'fail', detail: expect.stringContaining(box.home.config) });
    expect(check('Shims')?.detail).toMatch(/^1 error in the last day.*claude Stop: the input/);
  });
});
