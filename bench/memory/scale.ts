// Times a brief, and the comparison of decisions, in a small log and in one of 100,000 capsules.
// Usage: npx tsx bench/memory/scale.ts
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { briefOf, gather } from '../../src/features/brief/brief.ts';
import { Standing } from '../../src/features/capsules/decisions/standing.ts';
import { plainCapsule } from '../../src/features/capsules/plain-capsule.ts';
import type { Capsule } from '../../src/protocol/capsule.ts';
import { CapsuleLog } from '../../src/store/capsule-log.ts';

const BATCH = 1000;

/** One turn in ten is a choice, and each matter is decided several times. */
function turn(index: number): Capsule {
  const isChoice = index % 10 === 0;
  const decision = isChoice ? `We'll use Store${index} for topic${index % 7000}.` : `Changed module${index}.`;
  return plainCapsule({
    id: `turn${index}`,
    tsMs: index * 60_000,
    source: 'turn',
    agentKind: 'claude',
    agentSessionId: `session${Math.floor(index / 20)}`,
    category: 'feature',
    intent: `Work on topic${index % 7000}`,
    decision,
    decidedBy: isChoice ? 'user' : undefined,
    assistantText: decision,
  });
}

function medianMs(work: (run: number) => unknown): string {
  const times = Array.from({ length: 21 }, (_, run) => {
    const started = process.cpuUsage();
    work(run);
    const { user, system } = process.cpuUsage(started);
    return (user + system) / 1000;
  });
  return `${times.sort((one, other) => one - other)[10]?.toFixed(1)} ms of CPU`;
}

for (const size of [1000, 100_000]) {
  const folder = mkdtempSync(join(tmpdir(), 'waymark-bench-'));
  const log = new CapsuleLog(folder);
  for (let from = 0; from < size; from += BATCH) log.put(...Array.from({ length: BATCH }, (_, at) => turn(from + at)));
  const standing = new Standing(log);
  log.onChange((change) => standing.notice(change));
  const settle = (): void => {
    while (!standing.isSettled) standing.advance(BATCH);
  };
  settle();
  const brief = medianMs(() => briefOf({ rules: [], fixes: [], ...gather(log) }));
  const choice = medianMs((run) => {
    log.put(turn(size + run * 10));
    settle();
  });
  console.log(`${size} capsules: a brief ${brief}; storing a choice and marking what it replaces ${choice}`);
  rmSync(folder, { recursive: true });
}
