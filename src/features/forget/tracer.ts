import { isDeepStrictEqual } from 'node:util';
import { groupBy } from 'es-toolkit';
import type { JournalEvent, SessionRef } from '../../protocol/journal.ts';
import type { Log, Sources, Stretch } from '../../store/define-log.ts';
import { sessionId } from '../../store/journal.ts';
import { ERASED_NOTE, sourcesOfNote } from '../../store/notes-log.ts';
import type { Workspace } from '../../store/workspace.ts';
import type { Plan } from './plan.ts';
import type { Quotations } from './quotations.ts';

/** A record that was named or made from what is forgotten, and what stays of it. */
export interface Derived {
  log: Log;
  record: { id: string };
  remnant?: { id: string };
}

/** Follows what is forgotten to all that one workspace made from it. */
export class Tracer {
  /** Grows with each record that goes, since another may quote it. */
  readonly ids: Set<string>;
  private readonly spans: Map<string, Stretch[]>;
  private readonly named: Set<string>;
  private readonly everything: boolean;

  /** The plan is that of `home`. Elsewhere only quotations go, and a record with the same id is its own. */
  constructor(
    private readonly workspace: Workspace,
    private readonly logs: Log[],
    plan: Plan,
    home: Workspace,
    private readonly quotations?: Quotations,
  ) {
    const { ids, ruleIds = [], revisedIds = [], derivedIds = {} } = plan;
    const isHome = workspace === home;
    const isOwn = (id: string): boolean =>
      workspace.capsules.entries.has(id) || logs.some((log) => log.of(workspace).get(id));
    const gone = [ids, ruleIds, revisedIds, derivedIds[home.id] ?? []].flat();
    this.ids = new Set(isHome ? gone : gone.filter((id) => !isOwn(id)).concat(derivedIds[workspace.id] ?? []));
    this.named = new Set(isHome ? ruleIds : []);
    this.everything = isHome && plan.everything === true;
    this.spans = new Map(Object.entries(groupBy(isHome ? plan.spans : [], sessionId)));
  }

  records(): Derived[] {
    const found = new Map<object, Derived>();
    for (let before = -1; before < found.size; ) {
      before = found.size;
      for (const log of this.logs) {
        for (const record of log.of(this.workspace).all()) {
          const isNamed = this.everything || this.named.has(record.id);
          if (found.has(record) || !(isNamed || this.isFrom(log.sources(record)))) continue;
          const remnant = isNamed ? undefined : log.remnant?.(record, this.workspace);
          if (isDeepStrictEqual(remnant, record)) continue;
          found.set(record, { log, record, remnant });
          if (remnant && log.text?.(remnant) === log.text?.(record)) continue;
          this.ids.add(record.id);
          this.quotations?.add(log.text?.(record) ?? '', true);
        }
      }
    }
    return [...found.values()];
  }

  /** The event without what Waymark itself quoted from forgotten text; the same object if there was nothing. */
  scrubbed(session: SessionRef, event: JournalEvent): JournalEvent {
    const { tsMs } = event;
    if (event.type === 'note') {
      const quotes = this.ids.has(event.id) || this.isFrom(sourcesOfNote(session, tsMs, event.note));
      return quotes && event.note.text !== ERASED_NOTE.text
        ? { ...event, note: { ...event.note, ...ERASED_NOTE } }
        : event;
    }
    if (event.type !== 'turn' || event.failureSignals.length === 0) return event;
    const { signalsSinceTsMs: fromTsMs, failureSignals } = event;
    const sources =
      fromTsMs === undefined ? { untraced: failureSignals } : { stretch: { ...session, fromTsMs, toTsMs: tsMs } };
    const quotes = this.ids.has(signalsId(session, event)) || this.isFrom(sources);
    return quotes ? { ...event, failureSignals: [] } : event;
  }

  private isFrom({ ids = [], stretch, sessions = [], untraced = [] }: Sources): boolean {
    const overlaps = ({ fromTsMs, toTsMs }: Stretch): boolean =>
      stretch !== undefined && stretch.fromTsMs <= toTsMs && stretch.toTsMs >= fromTsMs;
    return (
      ids.some((id) => id !== undefined && this.ids.has(id)) ||
      sessions.some((id) => this.spans.has(id)) ||
      (stretch !== undefined && this.spans.size > 0 && (this.spans.get(sessionId(stretch)) ?? []).some(overlaps)) ||
      untraced.some((text) => this.quotations?.isIn(text))
    );
  }
}

/** Names what the guard said of a turn, which has no id of its own. */
export function signalsId(session: SessionRef, { seq }: JournalEvent): string {
  return `${sessionId(session)}:signals:${seq}`;
}
