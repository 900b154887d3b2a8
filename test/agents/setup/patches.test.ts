import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { mcpTable } from '../../../src/agents/codex/mcp-table.ts';
import type { Patch, Undo } from '../../../src/agents/setup/installer.ts';
import { hookGroups, mcpServer, ownFile } from '../../../src/agents/setup/patches.ts';

const handler = (event: string, home = '/data') => ({ command: `node hook.cjs ${event} --waymark-home ${home}` });
const hooks = hookGroups('settings.json', ['Stop', 'SessionStart'], handler);
const server = { command: '/bin/node', args: ['/pkg/cli.js', 'mcp'], env: { WAYMARK_HOME: 'C:\\Zoë "x"' } };
const read = (text: string) => parse(text.replace(/^\uFEFF/, ''), [], { allowTrailingComma: true });

function expectReversible(patch: Patch, original: string | null): string {
  const undo: Undo = {};
  const installed = patch.apply(original, undo);
  expect(patch.apply(installed, undo)).toBe(installed);
  expect(patch.remove(installed, undo)).toBe(original);
  return installed;
}

describe('hooks in a JSON file', () => {
  test.each([
    ['no file', null],
    ['an empty file', ''],
    ['only a comment', '// mine'],
    ['an empty object', '{}'],
    ['an empty object over two lines', '{\n}\n'],
    ['one line', '{"model":"opus","hooks":{"Stop":[{"hooks":[{"command":"say done"}]}]}}'],
    ['empty containers', '{\n  "hooks": {\n    "Stop": [ ],\n    "Other": []\n  }\n}\n'],
    ['tabs, CRLF and a byte-order mark', '\uFEFF{\r\n\t"model": "opus"\r\n}\r\n'],
    ['comments and trailing commas', '{\n  // why\n  "hooks": { /* none */ },\n  "a": [1,], // last\n}'],
    ['a comment after the last setting', '{\n    "model": "opus" // the big one \n}\n'],
  ])('are added once to %s, and removed to the byte', (_, original) => {
    const settings = read(expectReversible(hooks, original));
    expect(settings.hooks.Stop.at(-1)).toEqual({ hooks: [handler('Stop')] });
    expect(settings.hooks.SessionStart).toEqual([{ hooks: [handler('SessionStart')] }]);
  });

  test('follow the layout of the file, and leave a comment beside its setting', () => {
    const installed = hooks.apply('{\r\n\t"model": "opus" // big\r\n}', {});
    expect(installed).toContain('\t"model": "opus", // big\r\n\t"hooks": {\r\n\t\t"Stop": [\r\n\t\t\t{\r\n');
    expect(installed).not.toMatch(/[^\r]\n/);
  });

  test('are removed to the byte from any settings in any layout', () => {
    const groups = fc.array(fc.record({ hooks: fc.array(fc.record({ command: fc.string() })) }), { maxLength: 2 });
    const events = fc.dictionary(fc.constantFrom('Stop', 'SessionStart', 'Other'), groups);
    const settings = fc.record({ a: fc.jsonValue({ maxDepth: 1 }), hooks: events }, { requiredKeys: [] });
    const gaps = fc.array(fc.constantFrom('', ' ', '\n', '\r\n\t', ' /* , */ ', ' // }\n'), { minLength: 1 });
    fc.assert(
      fc.property(settings, gaps, (value, spacing) => {
        let line = 0;
        const text = JSON.stringify(value, null, 1).replace(/\n */g, () => spacing[line++ % spacing.length] ?? '');
        expect(read(expectReversible(hooks, text)).hooks.Stop.at(-1)).toEqual({ hooks: [handler('Stop')] });
      }),
      { seed: 3, numRuns: 200 },
    );
  });

  test('are updated in place, and dropped for events that are no longer wanted', () => {
    const moved = hookGroups('settings.json', ['Stop'], (event) => handler(event, '/moved'));
    expect(read(moved.apply(hooks.apply('{}', {}), {}))).toEqual({
      hooks: { Stop: [{ hooks: [handler('Stop', '/moved')] }] },
    });
  });

  test('leave behind what the user added since, even inside their group', () => {
    const undo: Undo = {};
    const settings = read(hooks.apply(null, undo));
    settings.hooks.Stop[0].hooks.push({ command: 'say done' });
    const removed = hooks.remove(JSON.stringify({ ...settings, model: 'opus' }, null, 2), undo);
    const theirs = { hooks: { Stop: [{ hooks: [{ command: 'say done' }] }] }, model: 'opus' };
    expect(removed).toBe(JSON.stringify(theirs, null, 2));
  });

  test.each([
    ['{\n  "a": 1\n  "b": 2\n}', /not valid JSON \(CommaExpected on line 3\)/],
    ['[]', /does not hold a JSON object/],
    ['{"hooks": []}', /"hooks" is not an object/],
    ['{"hooks": {"Stop": {}}}', /"hooks.Stop" is not a list/],
  ])('are refused for %j', (text, reason) => {
    expect(() => hooks.apply(text, {})).toThrow(reason);
  });
});

test("the user's own server, skill or file of the same name is never replaced", () => {
  const theirs = '{"mcpServers": {"waymark": {"command": "waymark", "args": ["mcp"]}}}';
  expect(expectReversible(mcpServer('mcp.json', 'mcpServers', server), theirs)).toBe(theirs);
  expect(expectReversible(ownFile('SKILL.md', 'skill', 'ours MARK', 'MARK'), 'mine')).toBe('mine');
  expect(() => ownFile('waymark.js', 'hooks', 'ours MARK', 'MARK').apply('mine', {})).toThrow(/did not write/);
});

describe("the MCP server in Codex's TOML", () => {
  const table = mcpTable('config.toml', server);

  test.each([null, '', 'model = "x"', '# mine\r\n[mcp_servers.other]\r\ncommand = "x"\r\n', '\uFEFFa = 1\n\n\n'])(
    'is added once to %j, and removed to the byte',
    (original) => {
      const installed = expectReversible(table, original).replace(/^\uFEFF/, '');
      expect(parseToml(installed).mcp_servers).toMatchObject({ waymark: server });
    },
  );

  test('is removed from between the tables that Codex added later', () => {
    const later = '\n[mcp_servers.waymark.tools.search]\napproval_mode = "approve"\n\n[projects.a]\ntrust = "yes"\n';
    expect(table.remove(table.apply('a = 1\n', {}) + later, {})).toBe('a = 1\n\n[projects.a]\ntrust = "yes"\n');
    expect(table.remove(`${table.apply('a = 1', {})}[b]\n`, {})).toBe('a = 1\n[b]\n');
  });

  test('is refused for a file that does not parse', () => {
    expect(() => table.apply('a = 1\nb = \n', {})).toThrow(/not valid TOML \(line 2\)/);
  });
});
