import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { packagePath } from '../../../src/base/package-path.ts';
import type { Log } from '../../../src/store/define-log.ts';
import { Workspaces } from '../../../src/store/workspaces.ts';
import { type Sandbox, sandbox } from '../../support/sandbox.ts';

const CANARY = 'quokkafjord';

/** Found in the source, so that a new log is covered even if no feature lists it. */
async function declaredLogs(): Promise<Log[]> {
  const logs: Log[] = [];
  for (const name of readdirSync(packagePath('src'), { recursive: true, encoding: 'utf8' })) {
    const path = packagePath('src', name);
    const source = name.endsWith('.ts') ? readFileSync(path, 'utf8') : '';
    for (const [, exported = ''] of source.matchAll(/(\w+)(?:: [^=\n]+)? = defineLog\b/g))
      logs.push((await import(path))[exported]);
  }
  return logs;
}

/** A session with the canary in everything that a client sends, and a second one that is told of it. */
async function work(box: Sandbox) {
  const at = box.session('first');
  const userText = `Which queue suits ${CANARY}? Never use ${CANARY}mq in this repo.`;
  const assistantText = `We will use ${CANARY}db rather than Kafka because it is smaller.`;
  const test = { name: 'bash', command: `npm test -- ${CANARY}` };
  const failing = { ...test, output: `TypeError: ${CANARY} is not a function\nTests: 1 failed`, exitCode: 1 };
  await box.request('checkTurn', { ...at, text: userText });
  for (const call of [
    failing,
    { name: 'edit', path: `src/${CANARY}.ts`, oldText: 'a', newText: CANARY },
    { ...test, output: 'Tests: 1 passed', exitCode: 0 },
    { name: 'task', kind: 'delegate' as const, command: `Review ${CANARY}`, output: `${CANARY} is fine` },
  ])
    await box.request('recordTool', { ...at, call });
  await box.request('recordTurn', { ...at, userText, assistantText });
  await box.request('endSession', at);
  await box.drain();
  await box.request('startSession', box.session('second'));
  await box.drain();
}

const workspaceOf = (box: Sandbox) => new Workspaces(box.home.workspaces).all()[0];

it.each([
  ['a session', { agentSessionId: 'first' }],
  ['the workspace', { wholeWorkspace: true }],
])('forgetting %s leaves its words in no declared log, not even in a removed record', async (_, target) => {
  const box = sandbox({ models: false });
  const files = (await declaredLogs()).map(({ name }) => `${name}.jsonl`);
  await work(box);
  await box.stop();
  const { folder } = workspaceOf(box);
  const holding = () => files.filter((name) => box.filesHolding(CANARY).includes(join(folder, name)));
  expect(holding().length).toBeGreaterThan(1);
  const undeclared = readdirSync(folder).filter((name) => name.endsWith('.jsonl') && !files.includes(name));
  expect(undeclared).toEqual(['capsules.jsonl']);

  for (const name of files)
    appendFileSync(join(folder, name), `{"v":1,"id":"old","text":"${CANARY}"}\n{"v":1,"id":"old","deleted":true}\n`);
  expect(holding()).toEqual(files);
  await box.request('forget', { directory: box.project, ...target });
  await box.drain();
  expect(box.filesHolding(CANARY)).toEqual([]);
});
