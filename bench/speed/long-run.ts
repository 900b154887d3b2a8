import type { Material } from './material.ts';
import { median, type Row } from './measure.ts';
import type { Stage } from './stage.ts';

const SESSIONS = 1000;
const EVENTS_PER_SESSION = 100;

export async function longRun(stage: Stage, { prompts }: Material): Promise<Row> {
  const sizes: number[] = [];
  for (let n = 1; n <= SESSIONS; n++) {
    const session = stage.session(`long-${n}`);
    const userText = prompts[n % prompts.length] ?? '';
    await stage.client.request('checkTurn', { ...session, text: userText });
    const calls = Array.from({ length: EVENTS_PER_SESSION - 3 }, (_, at) =>
      at % 2 === 0
        ? { name: 'Edit', path: `src/file${at % 7}.ts`, oldText: `${n} ${at}`, newText: `${n} ${at + 1}` }
        : {
            name: 'Bash',
            command: 'npm test',
            output: at % 6 === 5 ? 'Tests: 3 passed' : `TypeError: part${n % 50} is not a function\nTests: 1 failed`,
          },
    );
    await Promise.all(
      calls.map((call, at) => stage.client.request('recordTool', { ...session, call: { ...call, id: `${at}` } })),
    );
    await stage.client.request('recordTurn', { ...session, userText, assistantText: 'The tests pass.' });
    await stage.client.request('endSession', session);
    if (n % (SESSIONS / 20) === 0) sizes.push(await stage.megabytes());
  }
  const what = 'Memory in the last quarter of 100,000 events in 1,000 sessions against the second';
  return {
    what,
    ours: median(sizes.slice(15)),
    baseline: median(sizes.slice(5, 10)),
    unit: 'MB',
  };
}
