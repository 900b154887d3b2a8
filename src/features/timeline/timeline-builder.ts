import { turnCapsuleId } from '../../protocol/capsule.ts';
import type { JournalEvent, JournalEventOf, SessionRef } from '../../protocol/journal.ts';
import { SessionModel, type Turn } from '../../session/model.ts';
import { lastRun } from '../guard/state/fix-tracker.ts';
import { SessionState } from '../guard/state/session.ts';
import type { TimelineBody, TimelineEntry } from './api.ts';

type Prompt = Extract<TimelineEntry, { type: 'prompt' }>;

type Reply = Extract<TimelineEntry, { type: 'reply' }>;

/** A longer run of plain calls goes on in another entry, which keeps a page's size in bounds. */
const CALLS_PER_ENTRY = 30;

/** The journal ends a text that it clipped with a hash, which is of no use to a reader. */
const withoutHash = (text?: string): string | undefined => text?.replace(/\n#\w{16}$/, '');

/** Turns a session's journal into what a person would read, with the guard's own reading at each point. */
export class TimelineBuilder {
  private readonly entries: TimelineEntry[] = [];
  readonly model = new SessionModel();
  private readonly guard = new SessionState(this.model);
  private readonly prompts = new Map<Turn | undefined, Prompt>();
  /** The last reply to each prompt, and whether the agent was seen to stop with it. */
  private readonly replies = new Map<Prompt | undefined, { entry: Reply; isStop: boolean }>();
  private prompt: Prompt | undefined;

  constructor(private readonly session: SessionRef) {}

  observe(event: JournalEvent): void {
    this.guard.observe(event);
    if (event.type === 'tool') this.onTool(event);
    else if (event.type === 'note') {
      const { text, causes, evidence } = event.note;
      this.add(event, { type: 'note', text, causes, evidence, delivered: event.delivered }).id = event.id;
    } else if (event.agentId !== undefined) return;
    else if (event.type === 'session-start') this.add(event, { type: 'start', reason: event.reason });
    else if (event.type === 'session-end') this.add(event, { type: 'end' });
    else if (event.type === 'prompt') this.onPrompt(event);
    else if (event.type === 'stop' && event.assistantText) this.onStop(event);
    else if (event.type === 'turn') this.onTurn(event);
  }

  /** In order of time, which is not the journal's: a sub-agent's transcript is read after its parent's. */
  finish(): TimelineEntry[] {
    const folded: TimelineEntry[] = [];
    for (const entry of this.entries.sort((a, b) => a.tsMs - b.tsMs)) {
      const last = folded.at(-1);
      if (
        entry.type !== 'steps' ||
        last?.type !== 'steps' ||
        last.agentId !== entry.agentId ||
        last.count >= CALLS_PER_ENTRY
      )
        folded.push(entry);
      else {
        last.count += entry.count;
        last.failed += entry.failed;
        last.intensity = Math.max(last.intensity, entry.intensity);
        last.steps.push(...entry.steps);
      }
    }
    return folded;
  }

  private add({ seq, tsMs, agentId }: JournalEvent, body: TimelineBody): TimelineEntry {
    const intensity = Math.round(this.guard.agent(agentId).reading.intensity * 100) / 100;
    const entry = { ...body, id: `${body.type}-${seq}`, tsMs, agentId, intensity };
    this.entries.push(entry);
    return entry;
  }

  private onPrompt(event: JournalEventOf<'prompt'>): void {
    const { text, emotion, pushback } = event;
    this.prompt = this.add(event, {
      type: 'prompt',
      text,
      emotion: emotion?.label,
      pushback,
    }) as Prompt;
    this.prompts.set(this.model.reported, this.prompt);
  }

  private onTool(event: JournalEventOf<'tool'>): void {
    const { name, kind, command, path, failed, editedPaths: paths, oldText, newText, check } = event.call;
    if (paths.length > 0) {
      const struggle = this.guard
        .agent(event.agentId)
        .fixes.struggles.findLast((open) => lastRun(open).check.kind !== 'run');
      const attempt = check ? undefined : struggle?.runs.length;
      this.add(event, {
        type: 'edit',
        paths,
        command: kind === 'shell' ? withoutHash(command) : undefined,
        oldText: withoutHash(oldText),
        newText: withoutHash(newText),
        attempt,
      });
    }
    if (check) {
      const { failures, ...result } = check;
      this.add(event, {
        type: 'check',
        ...result,
        errors: failures.map(({ message }) => message),
        written: withoutHash(command),
      });
    } else if (paths.length === 0) {
      const label =
        kind === 'shell'
          ? (withoutHash(command) ?? name)
          : [name, path, withoutHash(command)].filter(Boolean).join(' ');
      this.add(event, { type: 'steps', count: 1, failed: Number(failed), steps: [{ kind, label, failed }] });
    }
  }

  /** Some clients report a turn only once it is over, so its prompt and reply may both be news. */
  private onTurn(event: JournalEventOf<'turn'>): void {
    const prompt = this.prompts.get(this.model.reported) ?? this.addPrompt(event);
    prompt.capsuleId = turnCapsuleId(this.session, event.turnKey);
    this.prompts.set(this.model.reported, prompt);
    if (event.assistantText) this.reviseReply(event, prompt);
  }

  private addPrompt(event: JournalEventOf<'turn'>): Prompt {
    // Its calls were journaled ahead of it, under the same time or an earlier one.
    const first = this.entries.findLastIndex(({ type }) => ['start', 'prompt', 'reply'].includes(type)) + 1;
    const tsMs = Math.min(event.tsMs, this.entries[first]?.tsMs ?? event.tsMs);
    this.prompt = this.add(event, { type: 'prompt', text: event.userText }) as Prompt;
    this.prompt.tsMs = tsMs;
    this.entries.splice(first, 0, ...this.entries.splice(-1));
    return this.prompt;
  }

  private onStop(event: JournalEventOf<'stop'>): void {
    const entry = this.add(event, { type: 'reply', text: event.assistantText }) as Reply;
    this.replies.set(this.prompt, { entry, isStop: true });
  }

  /** A turn ends with the reply of its latest version. An earlier one stays only if the agent stopped there and went on. */
  private reviseReply(event: JournalEventOf<'turn'>, prompt: Prompt): void {
    const { entries } = this;
    const earlier = this.replies.get(prompt);
    if (earlier?.isStop && event.assistantText.trimEnd().endsWith(earlier.entry.text.trim())) return;
    const from = entries.lastIndexOf(prompt);
    const next = entries.findIndex(({ type }, at) => at > from && ['prompt', 'end'].includes(type));
    const turn = entries.slice(from, next < 0 ? undefined : next);
    const own = turn.filter(({ agentId }) => agentId === undefined);
    const tsMs = own.reduce((latest, entry) => Math.max(latest, entry.tsMs), event.endTsMs ?? 0);
    const entry = this.add({ ...event, tsMs }, { type: 'reply', text: event.assistantText }) as Reply;
    entries.splice(from + turn.length, 0, ...entries.splice(-1));
    if (earlier && (!earlier.isStop || own.at(-1) === earlier.entry)) entries.splice(entries.indexOf(earlier.entry), 1);
    this.replies.set(prompt, { entry, isStop: false });
  }
}
