import { clip, oneLine } from '../../base/text.ts';
import { turnCapsuleId } from '../../protocol/capsule.ts';
import type { JournalEvent, JournalEventOf, SessionRef } from '../../protocol/journal.ts';
import { SessionModel, type Turn } from '../../session/model.ts';
import { lastRun } from '../guard/state/fix-tracker.ts';
import { SessionState } from '../guard/state/session.ts';
import type { TimelineBody, TimelineEntry } from './api.ts';

type Prompt = Extract<TimelineEntry, { type: 'prompt' }>;

/** The capsule has the rest. */
const TEXT_LIMIT = 2000;
const LABEL_LIMIT = 160;
const ERRORS_SHOWN = 3;
const STEPS_SHOWN = 30;

/** Turns a session's journal into what a person would read, with the guard's own reading at each point. */
export class TimelineBuilder {
  private readonly entries: TimelineEntry[] = [];
  readonly model = new SessionModel();
  private readonly guard = new SessionState(this.model);
  private readonly prompts = new Map<Turn | undefined, Prompt>();
  private readonly answered = new WeakSet<Prompt>();
  private prompt: Prompt | undefined;
  private latestTsMs = 0;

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
    else if (event.type === 'stop') this.reply(event, event.assistantText, this.prompt);
    else if (event.type === 'turn') this.onTurn(event);
  }

  /** In order of time, which is not the journal's: a sub-agent's transcript is read after its parent's. */
  finish(): TimelineEntry[] {
    const folded: TimelineEntry[] = [];
    for (const entry of this.entries.sort((a, b) => a.tsMs - b.tsMs)) {
      const last = folded.at(-1);
      if (entry.type !== 'steps' || last?.type !== 'steps' || last.agentId !== entry.agentId) folded.push(entry);
      else {
        last.count += entry.count;
        last.failed += entry.failed;
        last.intensity = Math.max(last.intensity, entry.intensity);
        if (last.steps.length < STEPS_SHOWN) last.steps.push(...entry.steps);
      }
    }
    return folded;
  }

  private add({ seq, tsMs, agentId }: JournalEvent, body: TimelineBody): TimelineEntry {
    const intensity = Math.round(this.guard.agent(agentId).reading.intensity * 100) / 100;
    const entry = { ...body, id: `${body.type}-${seq}`, tsMs, agentId, intensity };
    this.latestTsMs = Math.max(this.latestTsMs, tsMs);
    this.entries.push(entry);
    return entry;
  }

  private onPrompt(event: JournalEventOf<'prompt'>): void {
    const { text, emotion, pushback } = event;
    this.prompt = this.add(event, {
      type: 'prompt',
      text: clip(text, TEXT_LIMIT),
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
        command: kind === 'shell' ? command : undefined,
        oldText,
        newText,
        attempt,
      });
    }
    if (check) {
      const { failures, ...result } = check;
      this.add(event, {
        type: 'check',
        ...result,
        errors: failures.slice(0, ERRORS_SHOWN).map(({ message }) => message),
      });
    } else if (paths.length === 0) {
      const label = oneLine(kind === 'shell' ? (command ?? name) : `${name} ${path ?? command ?? ''}`, LABEL_LIMIT);
      this.add(event, { type: 'steps', count: 1, failed: Number(failed), steps: [{ kind, label, failed }] });
    }
  }

  /** Some clients report a turn only once it is over, so its prompt and reply may both be news. */
  private onTurn(event: JournalEventOf<'turn'>): void {
    const prompt = this.prompts.get(this.model.reported) ?? this.addPrompt(event);
    prompt.capsuleId = turnCapsuleId(this.session, event.turnKey);
    this.prompts.set(this.model.reported, prompt);
    if (this.answered.has(prompt) || prompt !== this.prompt) return;
    this.reply({ ...event, tsMs: event.late ? event.tsMs : this.latestTsMs }, event.assistantText, prompt);
  }

  private addPrompt(event: JournalEventOf<'turn'>): Prompt {
    const text = clip(event.userText, TEXT_LIMIT);
    // Its calls were journaled ahead of it, under the same time or an earlier one.
    const first = this.entries.findLastIndex(({ type }) => ['start', 'prompt', 'reply'].includes(type)) + 1;
    const tsMs = Math.min(event.tsMs, this.entries[first]?.tsMs ?? event.tsMs);
    this.prompt = this.add(event, { type: 'prompt', text }) as Prompt;
    this.prompt.tsMs = tsMs;
    this.entries.splice(first, 0, ...this.entries.splice(-1));
    return this.prompt;
  }

  private reply(event: JournalEvent, text: string, prompt: Prompt | undefined): void {
    if (text === '') return;
    this.add(event, { type: 'reply', text: clip(text, TEXT_LIMIT) });
    if (prompt) this.answered.add(prompt);
  }
}
