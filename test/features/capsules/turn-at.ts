import { extractLocally } from '../../../src/features/capsules/extract/local.ts';
import type { Capsule } from '../../../src/protocol/capsule.ts';

/** The capsule of an exchange at time `tsMs`, whose id is `t<tsMs>`. */
export function turnAt(tsMs: number, userText: string, assistantText = 'Done.', more: Partial<Capsule> = {}): Capsule {
  const turn = { userText, assistantText, touchedPaths: more.touchedPaths ?? [], toolOutcomes: more.toolOutcomes };
  const session = { agentKind: 'claude', agentSessionId: 'one' };
  return { id: `t${tsMs}`, tsMs, source: 'turn', ...session, ...turn, ...extractLocally(turn), ...more };
}
