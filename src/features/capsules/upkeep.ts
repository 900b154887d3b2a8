import { setImmediate as nextTick } from 'node:timers/promises';
import type { Background } from '../../base/background.ts';
import { replaceFile } from '../../base/files.ts';
import { turnCapsuleId } from '../../protocol/capsule.ts';
import type { JournalEventOf, SessionRef } from '../../protocol/journal.ts';
import type { Sessions } from '../../session/sessions.ts';
import { readCache } from '../../store/cache.ts';
import { latestTurns } from '../../store/journal.ts';
import type { Workspace } from '../../store/workspace.ts';
import type { Recorder } from './recorder.ts';

/** A session silent for this long is over: its open turn is closed and its journal compressed. */
const SEAL_AFTER_MS = 24 * 60 * 60_000;
/** A daemon that never idles still compresses its old journals. */
const SEAL_EVERY_MS = 6 * 60 * 60_000;

/** The sizes that the logs had when every turn in the journal was known to have its capsule. */
interface Settled {
  capsuleBytes: number;
  sessions: Record<string, number>;
}

/** Finishes what a crash left undone, and compresses old journals. Start-up reads only what changed since it last ran. */
export class Upkeep {
  private readonly recovered = new Set<Workspace>();
  private readonly timer = setInterval(() => this.sealAll(), SEAL_EVERY_MS).unref();

  constructor(
    private readonly sessions: Sessions,
    private readonly recorder: Recorder,
    private readonly background: Background,
  ) {}

  start(workspace: Workspace): void {
    let isTrusted = true;
    const recover = (): void =>
      this.background.run('keywords', `recover the turns of ${workspace.id}`, async () => {
        this.recovered.delete(workspace);
        await this.recover(workspace, isTrusted);
        if (this.background.stopping.aborted) return;
        this.recovered.add(workspace);
        this.sealLater(workspace);
      });
    workspace.capsules.onDamage(() => {
      isTrusted = false;
      recover();
    });
    recover();
  }

  /** Saves what spares the next start its work. */
  close(): void {
    clearInterval(this.timer);
    for (const workspace of this.recovered) {
      workspace.capsules.saveCatalog();
      if (this.recorder.held > 0) continue;
      const sessions = Object.fromEntries(workspace.journal.sessions().map(({ id, bytes }) => [id, bytes]));
      const settled = JSON.stringify({ capsuleBytes: workspace.capsules.bytes, sessions } satisfies Settled);
      if (settled !== JSON.stringify(readCache(settledPath(workspace)))) replaceFile(settledPath(workspace), settled);
    }
  }

  private async recover(workspace: Workspace, isTrusted: boolean): Promise<void> {
    const settled = readCache<Settled>(settledPath(workspace));
    const trusted = isTrusted && settled && workspace.capsules.bytes >= settled.capsuleBytes ? settled.sessions : {};
    for (const { id, bytes, agentKind, agentSessionId } of workspace.journal.sessions()) {
      if (this.background.stopping.aborted) return;
      if (trusted[id] === bytes) continue;
      const session = { agentKind, agentSessionId };
      this.recorder.take(workspace, session, unwrittenTurns(workspace, session));
      await nextTick();
    }
  }

  private sealAll(): void {
    for (const workspace of this.recovered) this.sealLater(workspace);
  }

  private sealLater(workspace: Workspace): void {
    this.background.run('enrich', `compress the journals of ${workspace.id}`, async () => {
      const at = { origin: 'history', directory: workspace.root, root: workspace.root } as const;
      for (const { sealed, modifiedMs, agentKind, agentSessionId } of workspace.journal.sessions()) {
        if (sealed || Date.now() - modifiedMs < SEAL_AFTER_MS || this.background.stopping.aborted) continue;
        const ref = { agentKind, agentSessionId };
        await this.sessions.use(workspace, ref, (session) => session.closeTurn(at, false));
        await this.sessions.alter(workspace, ref, () => workspace.journal.seal(ref));
        await nextTick();
      }
    });
  }
}

function settledPath(workspace: Workspace): string {
  return workspace.path('cache', 'settled.json');
}

function unwrittenTurns({ journal, capsules }: Workspace, session: SessionRef): JournalEventOf<'turn'>[] {
  return latestTurns(journal.read(session)).filter(({ turnKey, seq }) => {
    const id = turnCapsuleId(session, turnKey);
    return !capsules.forgotten.has(id) && capsules.get(id)?.journalSeq !== seq;
  });
}
