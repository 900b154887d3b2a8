import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withoutValue, withValue } from '../../src/features/config/edit.ts';
import { findKey, parseValue } from '../../src/features/config/keys.ts';
import { sandbox } from '../support/sandbox.ts';

test.each([
  ['notes.enabled', ['false'], false],
  ['daemon.idleMinutes', ['0.5'], 0.5],
  ['llm.model', ['4'], '4'],
  ['rules.policy', ['strict'], 'strict'],
  ['notes.off', ['drift,cost', 'spec'], ['drift', 'cost', 'spec']],
  ['exclude', ['/srv/a,b', 'src'], ['/srv/a,b', join(process.cwd(), 'src')]],
  ['exclude', ['[]'], []],
  ['prices.gpt-5.4', ['{"input": 1, "output": 2}'], { input: 1, output: 2 }],
])('%s takes %j', (name, words, value) => {
  expect(parseValue(findKey(name), words)).toEqual(value);
});

test('a misspelt key gets a suggestion, and a wrong value the choices', () => {
  expect(() => findKey('note.enable')).toThrow('Did you mean notes.enabled?');
  expect(() => parseValue(findKey('rules.policy'), ['harsh'])).toThrow('expected advise or strict');
});

test('setting a value and unsetting it leaves a commented file as it was', () => {
  const text = '// Mine\r\n{\r\n\t"exclude": ["/srv"], // clients\r\n}\r\n';
  const changed = withValue(text, ['notes', 'enabled'], false);
  expect(changed).toContain('// clients\r\n\t"notes": {\r\n\t\t"enabled": false');
  expect(withoutValue(changed, ['notes', 'enabled'])).toBe(text);
  expect(withValue('// Mine', ['exclude'], [])).toBe('// Mine\n{\n  "exclude": []\n}\n');
});

test('a setting is set, read, listed and unset', async () => {
  const box = sandbox({ models: false });
  await box.json('config', 'set', 'exclude', '~/clients');
  const exclude = [join(box.root, 'user/clients')];
  expect(await box.json('config', 'get', 'exclude')).toEqual(exclude);
  expect(await box.json('config')).toMatchObject({ exclude, notes: { enabled: true } });
  expect((await box.cli(['config'])).stdout).toMatch(/notes\.enabled +true +When false/);
  expect(await box.json('config', 'unset', 'exclude')).toMatchObject({ key: 'exclude', value: [] });
});

test('a folder is added to exclude, or taken out of it, and the others stay', async () => {
  const box = sandbox({ models: false, settings: { exclude: ['~/clients'] } });
  const clients = join(box.root, 'user/clients');
  expect((await box.json('config', 'set', 'exclude', '/srv', clients)).value).toEqual([clients, '/srv']);
  expect(await box.cli(['config', 'unset', 'exclude', '/opt'])).toMatchObject({ code: 2 });
  expect((await box.json('config', 'unset', 'exclude', clients)).value).toEqual(['/srv']);
  expect((await box.json('config', 'set', 'exclude', '["/opt"]')).value).toEqual(['/opt']);
});

test('a secret is refused, a broken file is left alone, and a bad value can be mended', async () => {
  const box = sandbox({ models: false });
  const secret = `sk-ant-api03-${'aB3x'.repeat(12)}`;
  expect(await box.cli(['config', 'set', 'llm.apiKeyEnv', secret])).toMatchObject({ code: 2 });
  expect(box.filesHolding(secret)).toEqual([]);

  box.write(box.home.config, '{ "notes": ');
  const refused = await box.cli(['config', 'set', 'notes.enabled', 'false']);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining(box.home.config) });
  expect(readFileSync(box.home.config, 'utf8')).toBe('{ "notes": ');

  box.write(box.home.config, '{ "notes": { "enabled": "no" } }');
  expect(await box.json('config', 'set', 'notes.enabled', 'false')).toMatchObject({ value: false });
});

test('a strict policy gives the hook before each tool a command of its own, which can deny', async () => {
  const box = sandbox({ models: false });
  const settings = box.write(join(box.root, 'user/.claude/settings.json'), '{}');
  const hookType = () => JSON.parse(readFileSync(settings, 'utf8')).hooks.PreToolUse[0].hooks[0].type;
  await box.json('install', 'claude');
  const advising = readFileSync(settings, 'utf8');
  await box.json('config', 'set', 'rules.policy', 'strict');
  expect(hookType()).toBe('command');
  await box.json('config', 'unset', 'rules.policy');
  expect(readFileSync(settings, 'utf8')).toBe(advising);
});
