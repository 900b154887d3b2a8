import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { extractLocally } from '../../src/memory/extract/local.ts';
import type { Capsule } from '../../src/protocol/capsule.ts';

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'waymark-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** The capsule of an exchange at time `tsMs`, whose id is `t<tsMs>`. */
export function turnAt(tsMs: number, userText: string, assistantText = 'Done.', more: Partial<Capsule> = {}): Capsule {
  const turn = { userText, assistantText, touchedPaths: more.touchedPaths ?? [], toolOutcomes: more.toolOutcomes };
  const session = { agentKind: 'claude', agentSessionId: 'one' };
  return { id: `t${tsMs}`, tsMs, source: 'turn', ...session, ...turn, ...extractLocally(turn), ...more };
}
