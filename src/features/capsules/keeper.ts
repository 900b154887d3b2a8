import { setImmediate as nextTick } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { Background } from '../../base/background.ts';
import type { Capsule } from '../../protocol/capsule.ts';
import type { SessionRef } from '../../protocol/journal.ts';
import type { Gate } from '../../session/gate/gate.ts';
import type { CapsuleChange } from '../../store/capsule-log.ts';
import type { Workspace } from '../../store/workspace.ts';
import { checkpointId, updateCheckpoint } from './checkpoint.ts';
import type { Stance } from './decisions/stance.ts';
import { Standing } from './decisions/standing.ts';
import { syncHistory } from './sources/git-sync.ts';
import { groundTurns, type Period, periodOf } from './sources/grounding.ts';
import { syncMemoryFiles } from './sources/memory-files.ts';

/** A request waits this long for the latest turns. During a large import, the answer is from what is there. */
export const CATCH_UP_MS = 2000;
/** Choices compared between two turns of the event loop, and at most while a hook waits: about 10 ms. */
const SLICE = 16;
/** A session of one turn is its own summary. */
const FEWEST_TURNS = 2;
/** A session's last turns reach the log moments after it ends, so few need to be remembered. */
const MOST_ENDED = 64;

/** Keeps what a workspace derives from its capsules in step with them, in the background. */
export class Keeper {
  private loaded: Standing | undefined;
  private ungrounded: Period | undefined;
  private readonly ended = new LRUCache<string, true>({ max: MOST_ENDED });

  constructor(
    private readonly workspace: Workspace,
    private readonly background: Background,
  ) {
    workspace.capsules.onChange((change) => this.notice(change));
  }

  /** The choices that stand, the latest changes taken into account. Older ones may still be loading. */
  choices(): Stance[] {
    if (!this.standing.isSettled) this.standing.advance(SLICE);
    if (!this.standing.isSettled) this.settleLater();
    return this.standing.current();
  }

  async settle(): Promise<void> {
    while (!this.standing.isSettled && !this.background.stopping.aborted) {
      this.standing.advance(SLICE);
      await nextTick();
    }
  }

  sumUp(session: SessionRef): void {
    this.ended.set(checkpointId(session), true);
    this.background.run('keywords', `sum up session ${checkpointId(session)} of ${this.workspace.id}`, () =>
      updateCheckpoint(this.workspace.capsules, session, FEWEST_TURNS),
    );
  }

  readGit(root: string, gate: Gate): void {
    this.background.run('keywords', `read the commits of ${root}`, () =>
      syncHistory(this.workspace, root, (commit) => gate.isPaused(this.workspace, commit)),
    );
  }

  readMemoryFiles(root: string, gate: Gate): void {
    const { workspace, background } = this;
    const isKeptOut = (path: string, tsMs: number): boolean =>
      gate.closure(path) !== undefined || gate.isPaused(workspace, { tsMs });
    background.run('keywords', `read the memory files of ${root}`, () =>
      syncMemoryFiles({ workspace, root }, isKeptOut, background.stopping),
    );
  }

  private get standing(): Standing {
    this.loaded ??= new Standing(this.workspace.capsules);
    return this.loaded;
  }

  private notice(change: CapsuleChange): void {
    this.loaded?.notice(change);
    const matters = this.loaded
      ? !this.loaded.isSettled
      : change.removed.length > 0 || change.put.some(({ decidedBy }) => decidedBy);
    if (matters) this.settleLater();
    for (const capsule of change.put) {
      this.groundLater(periodOf(capsule));
      this.reviseCheckpoint(capsule);
    }
  }

  private settleLater(): void {
    this.background.run('keywords', `compare the decisions of ${this.workspace.id}`, () => this.settle());
  }

  private reviseCheckpoint({ source, agentKind, agentSessionId }: Capsule): void {
    if (source !== 'turn' || !agentKind || !agentSessionId) return;
    const id = checkpointId({ agentKind, agentSessionId });
    if (this.ended.has(id) || this.workspace.capsules.entries.has(id)) this.sumUp({ agentKind, agentSessionId });
  }

  private groundLater(period: Period | undefined): void {
    if (!period) return;
    const { fromTsMs, toTsMs } = this.ungrounded ?? period;
    this.ungrounded = { fromTsMs: Math.min(fromTsMs, period.fromTsMs), toTsMs: Math.max(toTsMs, period.toTsMs) };
    this.background.run('enrich', `ground the turns of ${this.workspace.id}`, () => {
      const due = this.ungrounded;
      this.ungrounded = undefined;
      if (due) groundTurns(this.workspace.capsules, due);
    });
  }
}
