import { describe, expect, test } from 'vitest';
import { journal } from '../support/hooks.ts';
import { type Sandbox, sandbox } from '../support/sandbox.ts';
import { CLIENT_NAMES, CLIENTS } from './rig/clients.ts';
import { prepare, run } from './rig/workbench.ts';

/** The test script prints far more than any client shows before it runs the failing test. */
const NOISY = 'seq -f "compiling module %g of the shop" 20000; node --test';
const SLOW = 'sleep 3; node --test; ended=$?; touch .git/ended; exit $ended';

async function projectTesting(box: Sandbox, name: keyof typeof CLIENTS, script: string) {
  box.write('package.json', JSON.stringify({ scripts: { test: script } }));
  await prepare(box, [name]);
}

const verdicts = (box: Sandbox) =>
  journal(box).flatMap((event) => (event.type === 'tool' && event.call.check ? event.call.check : []));
const FAILED = [{ kind: 'test', passed: false, failureCount: 1 }];

describe.each(CLIENT_NAMES)('%s:', (name) => {
  const { shell, slow } = CLIENTS[name];

  test('a failure at the end of a very long output is read, though a pipe hides the exit code', async () => {
    const box = sandbox({ models: false });
    await projectTesting(box, name, NOISY);
    await run(box, name, { prompt: 'Run the tests', steps: [shell('npm test 2>&1 | cat'), 'One fails.'] });
    expect(verdicts(box)).toMatchObject(FAILED);
  });

  test.runIf(slow)('a test run that outlasts its call counts once, by how it ended', async () => {
    const box = sandbox({ models: false });
    await projectTesting(box, name, SLOW);
    await run(box, name, { prompt: 'Run the tests', steps: [...(slow?.('npm test') ?? []), 'One fails.'] });
    await box.json('import');
    expect(verdicts(box)).toMatchObject(FAILED);
  });
});
