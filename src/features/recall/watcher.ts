import { rememberingLast } from '../../base/remember-last.ts';
import type { JournalEvent, SessionRef } from '../../protocol/journal.ts';
import type { RecordedCall } from '../../protocol/tool-call.ts';
import type { Finding } from '../../protocol/verdict.ts';
import type { EventContext, Services, Watcher } from '../../session/feature.ts';
import type { Workspace } from '../../store/workspace.ts';
import { ownWords } from '../../text/own-words.ts';
import { inSession } from '../capsules/entries.ts';
import { bookOf } from '../facts/book.ts';
import { loadedBy } from '../facts/instructions.ts';
import type { Statement } from '../facts/statements.ts';
import { Comparison, requestOf, type Topic } from './bearing.ts';
import type { Shelf } from './last-word.ts';
import { recallOnCommand, recallOnFile, recallOnUndoing, statementsOn } from './on-call.ts';
import { recallOnPrompt } from './on-prompt.ts';

/** A session gets one note on a file or command, and another for every so many calls. */
const CALLS_A_NOTE = 60;
/** A prompt with fewer words of its own goes on with the task before it. */
const FEWEST_TASK_TERMS = 3;
/** More files than a session opens. */
const MOST_SEEN = 2000;

const ownWordsOf = rememberingLast(ownWords);

/** Tells a live session what earlier work settled: on a prompt, and on first meeting a file or a command. */
export class RecallWatcher implements Watcher {
  private startedMs: number | undefined;
  private compactedMs = 0;
  private hasAnswered = false;
  private calls = 0;
  private fileNotes = 0;
  /** The facts and words that are in the agent's context since its last compaction. */
  private readonly told = new Set<string>();
  private readonly seen = new Set<string>();
  private task: Topic = requestOf('');

  constructor(
    private readonly services: Pick<Services, 'settings' | 'gate' | 'workspaces'>,
    private readonly workspace: Workspace,
    private readonly session: SessionRef,
  ) {}

  foresee(text: string): void {
    ownWordsOf(text);
  }

  observe(event: JournalEvent): void {
    this.startedMs ??= event.tsMs;
    this.hasAnswered ||= event.type === 'turn';
    if (event.type === 'tool') this.calls++;
    if (event.type === 'note' && event.delivered && event.agentId === undefined)
      for (const id of event.note.recordIds ?? []) this.told.add(id);
    if (event.type === 'note' && event.delivered && event.note.causes.includes('decision_conflict'))
      for (const id of event.note.capsuleIds) this.told.add(id);
    if (event.type === 'note' && event.delivered && event.note.causes.includes('file_history')) this.fileNotes++;
    if (event.type !== 'session-start' || event.reason !== 'compact' || event.agentId) return;
    this.compactedMs = event.tsMs;
    this.told.clear();
  }

  react({ event, origin, root, reading }: EventContext): Finding[] | Promise<Finding[]> {
    if (origin === 'history') return [];
    if (event.type === 'before-tool' || event.type === 'tool') return this.onCall(event.call, root);
    if (event.type !== 'prompt' || event.agentId !== undefined) return [];
    const request = requestOf(ownWordsOf(event.text), reading?.vector, this.hasAnswered);
    if (request.terms.length >= FEWEST_TASK_TERMS || this.task.terms.length === 0) this.task = request;
    if (!reading) return [];
    const { settings, workspaces, gate } = this.services;
    const others = settings().search.allWorkspaces ? workspaces.all() : [];
    const shelves = others
      .filter((other) => other !== this.workspace && !gate.isClosed(other))
      .map((workspace) => ({ workspace, root: workspace.root, book: bookOf(workspace) }));
    const shelf = this.shelfAt(root);
    return recallOnPrompt([shelf, ...shelves], request, this.newsIn(shelf));
  }

  private shelfAt(root: string): Shelf {
    return {
      workspace: this.workspace,
      root,
      book: bookOf(this.workspace),
      isLoaded: loadedBy(this.session.agentKind, root),
    };
  }

  /** Not what the agent was told, what its own session said since its last compaction, or the commits made meanwhile. */
  private newsIn({ book }: Shelf): (statement: Statement) => boolean {
    const { told, compactedMs, startedMs = 0, session } = this;
    const isInContext = ({ id, source, channel }: Statement): boolean =>
      told.has(id) ||
      told.has(source.id) ||
      (source.tsMs >= compactedMs &&
        (inSession(source, session) || (channel === 'commit' && !source.agentKind && source.tsMs > startedMs)));
    const inContext = new Set(book.statements.filter(isInContext).map(({ id }) => book.matters.get(id)));
    return ({ id }) => !inContext.has(book.matters.get(id)) && !told.has(book.known.get(id)?.fact.id ?? id);
  }

  private isFirst(meeting: string): boolean {
    return this.seen.size < MOST_SEEN && this.seen.size < this.seen.add(meeting).size;
  }

  private async onCall(call: RecordedCall, root: string): Promise<Finding[]> {
    const { kind, path, oldText, command, isError } = call;
    const hasRoom = this.fileNotes <= this.calls / CALLS_A_NOTE;
    if (kind === 'shell' && command) {
      const isTold = (id: string): boolean => this.told.has(id);
      return [(hasRoom && recallOnCommand(this.shelfAt(root), call, isTold)) || []].flat();
    }
    if (!path || isError || (kind !== 'read' && kind !== 'edit') || this.seen.has(`told ${path}`)) return [];
    const isFirst = hasRoom && this.isFirst(`${kind} ${path}`);
    if (!isFirst && !oldText) return [];
    const shelf = this.shelfAt(root);
    if (statementsOn(shelf.book, path).length === 0) return [];
    const comparison = new Comparison(shelf.book, this.task);
    const isNews = this.newsIn(shelf);
    const found =
      (oldText ? await recallOnUndoing(shelf, call, comparison, isNews) : undefined) ??
      (isFirst ? recallOnFile(shelf, path, comparison, isNews) : undefined);
    if (found) this.seen.add(`told ${path}`);
    return found ? [found] : [];
  }
}
