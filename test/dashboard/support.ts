import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Sandbox } from '../support/sandbox.ts';

/** Runs a command that serves the dashboard, and waits for the first line that it prints. */
export async function serve(box: Sandbox, args = ['ui', '--no-open', '--port', '0'], env = {}) {
  const child = box.spawn(args, { env });
  const exited = once(child, 'exit').then(([code]) => code);
  const [line = '']: string[] = await Promise.race([
    once(createInterface({ input: child.stdout }), 'line'),
    exited.then((code) => Promise.reject(new Error(`It exited with ${code}: ${child.stderr.read()}`))),
  ]);
  const url = new URL(args.includes('--json') ? JSON.parse(line).url : line);
  return {
    url,
    token: url.searchParams.get('token') ?? '',
    stop(signal: NodeJS.Signals = 'SIGTERM') {
      child.kill(signal);
      return exited;
    },
  };
}

export type Served = Awaited<ReturnType<typeof serve>>;

const shell = (command: string, output: string, exitCode = 0) => ({ name: 'Bash', command, output, exitCode });

export const calls = {
  shell,
  read: (path: string) => ({ name: 'Read', path, output: `// ${path}` }),
  edit: (path: string, newText: string) => ({ name: 'Edit', path, oldText: 'return 0', newText }),
  failing: shell(
    'npm test',
    'FAIL test/tax.test.ts\nTypeError: tax.rate is not a function\nTests: 1 failed, 3 passed',
    1,
  ),
  passing: shell('npm test', 'Tests: 4 passed, 4 total'),
};

/** Three fixes fail and the guard speaks. Returns its note. */
export async function spiral(box: Sandbox, id: string) {
  const session = box.session(id);
  await box.request('checkTurn', { ...session, text: 'Make the tax tests pass' });
  let { note } = await box.request('recordTool', { ...session, call: calls.failing });
  for (const name of ['tax', 'rates', 'invoice']) {
    await box.request('recordTool', { ...session, call: calls.edit(`src/${name}.ts`, `return ${name}()`) });
    ({ note } = await box.request('recordTool', { ...session, call: calls.failing }));
  }
  return note;
}
