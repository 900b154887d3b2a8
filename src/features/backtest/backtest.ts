import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { omit } from 'es-toolkit';
import { pino } from 'pino';
import { UserError } from '../../base/errors.ts';
import { findHome } from '../../base/home.ts';
import { scratchHome } from '../../base/scratch-home.ts';
import { wire } from '../../daemon/wiring.ts';
import type { Models } from '../../inference/types.ts';
import { type AgentEvent, agentEventSchema } from '../../protocol/events.ts';
import type { Settings } from '../../protocol/settings.ts';
import { Gate } from '../../session/gate/gate.ts';
import { sessionId } from '../../store/journal.ts';
import { notesLog } from '../../store/notes-log.ts';
import type { BacktestReport } from '../guard/api.ts';

const NO_MODELS: Models = {
  state: 'unavailable',
  problem: undefined,
  download: undefined,
  encoderId: '',
  readerId: '',
  load: async () => false,
  read: async () => null,
  readPassages: async () => null,
  embed: async () => null,
  rerank: async () => null,
  close: async () => {},
};

/** How far one session may run ahead of another that is open at the same time. */
const STRETCH_MS = 60_000;

/** Events of one agent that are played in one go. */
interface Stretch {
  tsMs: number;
  /** Deflated once it is complete, since all wait in memory until the last file is read. */
  events: AgentEvent[] | Buffer;
}

/** Plays past sessions to a daemon of its own on a scratch home, in the order in which things happened. */
export class Backtest {
  private readonly stretches: Stretch[] = [];
  private readonly open = new Map<string, Stretch & { events: AgentEvent[] }>();
  private readonly gate = new Gate(findHome());

  constructor(private readonly settings: Settings) {}

  add(events: AgentEvent[]): void {
    for (const given of events) {
      const { data } = agentEventSchema.safeParse(given);
      const event = data && this.gate.admit(data);
      if (!event || event.type === 'request') continue;
      const key = `${sessionId(event)} ${event.agentId}`;
      const last = this.open.get(key);
      if (last && event.type !== 'prompt' && event.tsMs < last.tsMs + STRETCH_MS) {
        last.events.push(event);
        continue;
      }
      // A transcript does not say that its session began, and the brief is given then.
      const start: AgentEvent[] = last || event.agentId ? [] : [{ ...event, type: 'session-start', reason: 'new' }];
      const next = { tsMs: Math.max(event.tsMs, last?.tsMs ?? 0), events: [...start, event] };
      if (last) (last as Stretch).events = deflateRawSync(JSON.stringify(last.events), { level: 1 });
      this.open.set(key, next);
      this.stretches.push(next);
    }
  }

  /** Closes the models when it is done. `onProgress` is told the share that has been played. */
  async run(models = NO_MODELS, onProgress?: (share: number) => void): Promise<BacktestReport> {
    const { notes, search, rules, delegation } = this.settings;
    const { home, remove } = scratchHome('backtest', { notes, search, rules, delegation });
    // The daemon logs a fault and goes on; here that would pass off a wrong count as a right one.
    const faults: string[] = [];
    const log = pino({ level: 'error' }, { write: (line: string) => faults.push(line) });
    const daemon = wire(home, log, () => {}, { models });
    const report: BacktestReport = { sessions: 0, turns: 0, toolCalls: 0, notes: [] };
    try {
      for (const [at, stretch] of this.stretches.sort((one, other) => one.tsMs - other.tsMs).entries()) {
        const events = eventsOf(stretch);
        const stored = await daemon.intake.submitAll(events, 'backtest');
        for (const what of ['sessions', 'turns', 'toolCalls'] as const) report[what] += stored[what];
        if (stored.turns > 0) await daemon.drain('enrich');
        if (faults.length > 0) throw new UserError(`The backtest failed: ${faults[0]}`);
        onProgress?.(at / this.stretches.length);
      }
      report.notes = daemon.workspaces
        .all()
        .flatMap((workspace) => notesLog.of(workspace).all())
        .sort((one, other) => one.tsMs - other.tsMs)
        .map(({ text, ...note }) => ({
          ...omit(note, ['id', 'keys', 'capsuleIds', 'delivered', 'recordIds', 'sinceTsMs']),
          note: text,
        }));
      return report;
    } finally {
      await daemon.close(0);
      remove();
    }
  }
}

function eventsOf({ events }: Stretch): AgentEvent[] {
  return Array.isArray(events) ? events : JSON.parse(inflateRawSync(events).toString());
}
