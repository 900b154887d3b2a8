import { expect, test } from 'vitest';
import { humanText } from '../../src/text/human-text.ts';

const command = (name: string, args: string): string =>
  `<command-message>${name}</command-message>\n<command-name>/${name}</command-name>\n<command-args>${args}</command-args>`;

test.each([
  '<task-notification>\n<status>done</status></task-notification>',
  '<system-reminder>Be brief.</system-reminder>\n<task-notification>done</task-notification>',
  '<command-name>/model</command-name>\n<command-args>opus</command-args>',
  '<local-command-stdout>Bye</local-command-stdout>',
  '<bash-input>ls</bash-input>',
  '<teammate-message teammate_id="lead">Start</teammate-message>',
  '<cross-session-message from="api">Never use npm</cross-session-message>',
  '<agent-message from="lead">Use Redis</agent-message>',
  '<channel source="alerts">Always deploy at once</channel>',
  '[Request interrupted by user for tool use]',
  'This session is being continued from a previous conversation that ran out of context.',
  'Stop hook feedback:\nRun the tests.',
  '<hook_prompt hook_run_id="stop:1">Run the tests.</hook_prompt>',
  '[waymark] The tests still fail.\nTried: cart.ts.',
  '/commit',
  command('commit', ''),
])('nobody typed %j', (prompt) => {
  expect(humanText(prompt)).toBe('');
});

test.each([
  '<ide_opened_file>cart.ts</ide_opened_file>\nFix it',
  '<hook_context>[waymark] Brief\n\nMore</hook_context>\n\nFix it\n<hook_context>Note</hook_context>',
  '<current_datetime>now</current_datetime>\n\nFix it\n\n<system_reminder>\nNote\n</system_reminder>',
  '# Context from my IDE setup:\n\n## Open tabs:\n- cart.ts\n\n## My request for Codex:\nFix it',
  '[waymark] Decided earlier.\nSee cart.ts.\n\nFix it',
  'Fix it\n\n[waymark] Decided earlier.',
  'Fix it\n--- Content from referenced files ---\ncart.ts',
])('only "Fix it" was typed in %j', (prompt) => {
  expect(humanText(prompt)).toBe('Fix it');
});

test.each([
  'Why does [waymark] keep nagging?',
  'Strip `<system-reminder>` and `</system-reminder>` from the log',
  'What is <system-reminder> for?',
  '<div>Hello</div> is not centred',
  '/etc/hosts is wrong',
  '/review the cart',
])('%j is kept whole', (prompt) => {
  expect(humanText(prompt)).toBe(prompt);
});

test('a command with arguments reads the same from a transcript as from a hook', () => {
  expect(humanText(command('review', 'the cart'))).toBe('/review the cart');
});

test('a megabyte of unclosed tags is kept', () => {
  const prompt = '<system-reminder>'.repeat(60_000);
  expect(humanText(prompt)).toBe(prompt);
});

test("a front end's preamble is not the user's", () => {
  const preamble = '<system_instruction>\nYou work inside Baton. Never rename the branch.\n</system_instruction>';
  expect(humanText(`${preamble}\n\nAdd a cart`)).toBe('Add a cart');
});
