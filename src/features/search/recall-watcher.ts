import { rememberingLast } from '../../base/remember-last.ts';
import type { SessionRef } from '../../protocol/journal.ts';
import type { Services, Watcher } from '../../session/feature.ts';
import type { CapsuleEntry } from '../../store/capsule-log.ts';
import { perWorkspace, type Workspace } from '../../store/workspace.ts';
import { ownWords } from '../../text/own-words.ts';
import { subjectOf } from './bearing.ts';
import { RaritySample } from './rarity.ts';
import { recall } from './recall.ts';
import { rediscovery } from './rediscovery.ts';
import { indexerOf } from './service.ts';

const raritySample = perWorkspace(({ capsules }) => new RaritySample(capsules));
const subjectOfPrompt = rememberingLast((text) => subjectOf(ownWords(text)));

/** Answers a live prompt with what was settled earlier, if the agent cannot know it. */
export function recallWatcher(services: Services, workspace: Workspace, session: SessionRef): Watcher {
  let startedMs: number | undefined;
  let compactedMs = 0;
  let hasAnswered = false;

  /** The session's own turns since its last compaction, and the commits made while it ran. */
  const isInContext = ({ source, tsMs, agentKind, agentSessionId }: CapsuleEntry): boolean =>
    tsMs >= compactedMs &&
    (source === 'git'
      ? tsMs > (startedMs ?? tsMs)
      : agentKind === session.agentKind && agentSessionId === session.agentSessionId);

  function sources(): Workspace[] {
    const { search } = services.settings();
    const isOpen = (other: Workspace): boolean => other === workspace || !services.gate.isClosed(other);
    return search.allWorkspaces ? services.workspaces.all().filter(isOpen) : [workspace];
  }

  return {
    foresee: subjectOfPrompt,

    observe(event) {
      startedMs ??= event.tsMs;
      hasAnswered ||= event.type === 'turn';
      if (event.type === 'session-start' && event.reason === 'compact' && !event.agentId) compactedMs = event.tsMs;
    },

    async react({ event, reading }) {
      if (event.type !== 'prompt' || event.agentId !== undefined || !reading) return [];
      // The encoder is there, so vectors that had to wait for it can be made.
      const own = indexerOf(services, workspace);
      if (own.vectors.owed > 0 || !own.vectorIndex.isUsable) own.wake();
      const about = subjectOfPrompt(event.text);
      if (!about) return [];
      const subject = { ...about, followsUp: hasAnswered };
      const cue = { subject, vector: reading.vector, rarity: await raritySample(workspace).get(), isInContext };
      const indexers = sources().map((source) => indexerOf(services, source));
      const recalled = recall(indexers, cue);
      return recalled ? [rediscovery(recalled, cue, recalled.workspace !== workspace)] : [];
    },
  };
}
