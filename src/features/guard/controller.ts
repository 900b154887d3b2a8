import { LRUCache } from 'lru-cache';
import { truncate } from '../../base/text.ts';
import type { JournalEventOf } from '../../protocol/journal.ts';
import type { Cause, Finding, Note } from '../../protocol/verdict.ts';
import { BRIEF_LIMIT, HANDOFF_LIMIT, NOTE_LIMIT, NOTE_MARK, RECALL_LIMIT } from '../../text/note-text.ts';
import { subjectOf } from './keys.ts';
import type { Scene } from './scene.ts';
import type { Agent, SessionState } from './state/session.ts';

/** What the user has asked not to hear. */
export interface Preferences {
  off: Cause[];
  /** Whether a note about this has had a thumbs down. */
  isQuieted(subject: string): boolean;
}

/** Most pressing first. */
const RANKING: Cause[] = [
  'brief',
  'handoff',
  'decision_conflict',
  'frustration',
  'spec',
  'false_progress',
  'retry_spiral',
  'known_fix',
  'loop',
  'drift',
  'unbounded_horizon',
  'cost',
  'file_history',
  'rediscovery',
];

/** After a note with one of the causes in `after`, the agent gets this long to act on it before it hears this one. */
const COOLDOWNS: Partial<Record<Cause, { after: Cause[]; calls?: number; turns?: number }>> = {
  loop: { after: ['loop', 'retry_spiral'], calls: 10 },
  drift: { after: ['drift'], calls: 20 },
  known_fix: { after: ['known_fix'], calls: 2 },
  spec: { after: ['spec', 'frustration'], turns: 3 },
  frustration: { after: ['frustration'], turns: 3 },
};
/** Cooldowns shrink to this share while the controller's state is `intervene`. */
const URGENT_SHARE = 0.5;
const LIMITS: Partial<Record<Cause, number>> = {
  brief: BRIEF_LIMIT,
  handoff: HANDOFF_LIMIT,
  rediscovery: RECALL_LIMIT,
};
const EVIDENCE = { items: 12, length: 600 };
/** Far more notes than a session gets. */
const REMEMBERED_NOTES = 512;

interface Said {
  delivered: boolean;
  agent: Agent;
  calls: number;
  turns: number;
}

/** The time of the earliest event that the findings quote. */
export function earliest(findings: Pick<Finding, 'sinceTsMs'>[]): number | undefined {
  const times = findings.flatMap(({ sinceTsMs }) => sinceTsMs ?? []);
  return times.length > 0 ? Math.min(...times) : undefined;
}

function frame(findings: [Finding, ...Finding[]]): Note {
  const [{ cause, deny }] = findings;
  const text = `${NOTE_MARK} ${findings.map((finding) => finding.text).join('\n')}`;
  return {
    text: truncate(text, LIMITS[findings.at(-1)?.cause ?? cause] ?? NOTE_LIMIT),
    causes: [...new Set(findings.map((finding) => finding.cause))],
    keys: findings.map(({ key }) => key),
    evidence: findings
      .flatMap(({ evidence }) => evidence.slice(0, EVIDENCE.items))
      .map((item) => truncate(item, EVIDENCE.length)),
    capsuleIds: [...new Set(findings.flatMap(({ capsuleIds = [] }) => capsuleIds))],
    recordIds: findings.flatMap(({ recordIds = [] }) => recordIds),
    sinceTsMs: earliest(findings),
    ...(deny && { deny }),
  };
}

/** Decides which findings become a note. What it remembers comes from the session's `note` events. */
export class Controller {
  /** By key and by cause. */
  private readonly said = new LRUCache<string, Said>({ maxSize: REMEMBERED_NOTES, sizeCalculation: () => 1 });

  observe({ note, delivered, agentId }: JournalEventOf<'note'>, session: SessionState): void {
    const agent = session.agent(agentId);
    for (const name of [...note.keys, ...note.causes]) {
      if (!delivered && this.said.get(name)?.delivered) continue;
      this.said.set(name, { delivered, agent, calls: agent.calls, turns: session.turnCount });
    }
  }

  choose(findings: Finding[], scene: Scene, { off, isQuieted }: Preferences): Note | null {
    const allowed = findings.filter(({ cause }) => !off.includes(cause));
    const denial = allowed.find(({ deny }) => deny);
    if (denial) return frame([denial]);
    const [first, ...others] = allowed
      .filter(
        (finding) => (finding.cause === 'brief' || this.isDue(finding, scene)) && !isQuieted(subjectOf(finding.key)),
      )
      .sort((a, b) => RANKING.indexOf(a.cause) - RANKING.indexOf(b.cause));
    if (!first) return null;
    // What is recalled rides along with any note, whole or not at all.
    let room = RECALL_LIMIT - `${NOTE_MARK} ${first.text}`.length;
    const isNews = ({ capsuleIds = [], recordIds = [] }: Finding): boolean =>
      first.cause === 'rediscovery' ||
      ![...capsuleIds, ...recordIds].some((id) => first.capsuleIds?.includes(id) || first.recordIds?.includes(id));
    const riders = others.filter((other) => {
      const fits = other.cause === 'rediscovery' && isNews(other) && other.text.length < room;
      if (fits) room -= other.text.length + 1;
      return fits;
    });
    return frame([first, ...riders]);
  }

  private isDue({ key, cause }: Finding, { live, agent, session }: Scene): boolean {
    const told = (name: string): Said | undefined => {
      const said = this.said.get(name);
      return said?.delivered || !live ? said : undefined;
    };
    // What was recalled is told again after a compaction, which its own watcher keeps track of.
    if (told(key) && cause !== 'rediscovery') return false;
    const { after = [], calls = 0, turns = 0 } = COOLDOWNS[cause] ?? {};
    const share = agent.reading.state === 'intervene' ? URGENT_SHARE : 1;
    return !after
      .map(told)
      .some(
        (said) =>
          said?.agent === agent &&
          (agent.calls - said.calls < calls * share || session.turnCount - said.turns < turns * share),
      );
  }
}
