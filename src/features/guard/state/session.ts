import { remember } from '../../../base/recent.ts';

import { clip } from '../../../base/text.ts';
import type { JournalEvent, JournalEventOf } from '../../../protocol/journal.ts';
import { filesOf } from '../../../session/change.ts';
import type { Checks } from '../../../session/checks.ts';
import type { SessionModel } from '../../../session/model.ts';
import type { Step } from '../../../session/step.ts';
import { type Request, readRequest } from '../../../text/read-prompt.ts';
import { linesOf } from '../../../tools/check.ts';
import { findFailures } from '../../../tools/failures.ts';
import { Limits } from '../rules/limits.ts';
import { advance, CALM, higher, type Reading, type Samples } from './channels.ts';
import { CiRounds } from './ci-rounds.ts';
import { FixTracker } from './fix-tracker.ts';
import { sampleEnding, sampleRequest, sampleStep } from './samples.ts';
import { continuesTask, reportsFault } from './task.ts';
import { addNote, addStep, newTurn, type Turn } from './turn.ts';

/** The main agent, or one sub-agent. */
export interface Agent {
  /** Its latest calls for the current task, oldest first. */
  window: Step[];
  fixes: FixTracker;
  ci: CiRounds;
  reading: Reading;
  calls: number;
}

/** Holds three rounds of the longest cycle, with room for other calls between. */
const WINDOW = 30;
/** A complaint about older turns than these is a new matter. */
const TURN_LIMIT = 8;
/** The two ends of a reply say what was done. */
const REPLY_LIMIT = 4000;
/** More sub-agents than a client runs at once. */
const AGENT_LIMIT = 32;
/** After a break this long, the world has moved on and what came before is no sign of being stuck. */
const LONG_PAUSE_MS = 30 * 60_000;

/** All that the detectors know of a session. It depends on the events alone, so replaying them restores it. */
export class SessionState {
  /** Oldest first. */
  readonly turns: Turn[] = [];
  readonly limits = new Limits();
  turnCount = 0;
  /** The event with which the current task began. */
  taskSeq = 0;
  private readonly main = newAgent();
  private readonly subAgents = new Map<string, Agent>();
  private seq = 0;
  private tsMs = 0;

  constructor(private readonly model: SessionModel) {}

  get checks(): Checks {
    return this.model.checks;
  }

  /** The latest call, whether or not the window holds it. */
  get step(): Step | undefined {
    return this.model.step;
  }

  get turn(): Turn {
    return this.turns.at(-1) ?? this.open(0);
  }

  agent(id?: string): Agent {
    if (id === undefined) return this.main;
    const agent = this.subAgents.get(id) ?? newAgent();
    this.subAgents.delete(id);
    this.subAgents.set(id, agent);
    const [oldest = ''] = this.subAgents.keys();
    if (this.subAgents.size > AGENT_LIMIT) this.subAgents.delete(oldest);
    return agent;
  }

  observe(event: JournalEvent): void {
    this.seq = event.seq;
    if (event.type === 'turn' && event.agentId === undefined) this.end(event);
    if (event.late) return;
    this.limits.observe(event);
    // A turn carries the time of its prompt, so only these two tell how time passes.
    if (event.agentId === undefined && (event.type === 'prompt' || event.type === 'tool')) this.pass(event.tsMs);
    if (event.type === 'tool') this.onTool(event);
    if (event.agentId !== undefined) return;
    if (event.type === 'note') addNote(this.turn, event);
    if (event.type === 'stop') {
      this.turn.claims = event.claims ?? [];
      this.turn.reportsFault ||= event.answersFault;
    }
    // After compaction the agent has to read everything again.
    if (event.type === 'session-start') this.main.window = [];
    if (event.type !== 'prompt') return;
    const request = readRequest(event.text, event);
    if (request)
      this.ask(
        Object.assign(this.open(event.seq), { prompted: true, source: this.model.reported }),
        request,
        event.text,
      );
  }

  /** Completes the turn that a record is about. Doing so again, for a revision, replaces what it set. */
  end(record: JournalEventOf<'turn'>): Turn | undefined {
    const turn = this.turnOf(record);
    if (!turn) return undefined;
    const files = [...new Set([...filesOf(turn.changes), ...record.touchedPaths])];
    turn.claims ??= record.claims;
    turn.reportsFault ||= record.answersFault;
    if (!turn.ending && turn === this.turn) this.sample(sampleEnding(turn, this.turns.slice(0, -1)));
    const { usage, failureMode, failureSignals, signalsSinceTsMs } = record;
    turn.ending = {
      key: record.turnKey,
      seq: this.seq,
      reply: clip(record.assistantText, REPLY_LIMIT),
      files,
      interrupted: record.interrupted === true,
      tokens: usage && (usage.tokensInput ?? 0) + (usage.tokensOutput ?? 0) + (usage.tokensCacheRead ?? 0),
      failureMode,
      failureSignals,
      signalsSinceTsMs,
    };
    return turn;
  }

  private turnOf(record: JournalEventOf<'turn'>): Turn | undefined {
    const { userText, tsMs } = record;
    const { reported, current } = this.model;
    const known = this.turns.find(({ source }) => source === reported);
    if (known || reported !== current) return known;
    // A client that reports only whole turns tells the request after the calls made for it.
    const turn = this.turn.source ? this.open((this.turn.ending?.seq ?? this.turn.seq) + 1) : this.turn;
    this.ask(Object.assign(turn, { tsMs, source: reported }), readRequest(userText, record), userText);
    return turn;
  }

  private pass(tsMs: number): void {
    if (tsMs - this.tsMs > LONG_PAUSE_MS) Object.assign(this.main, { window: [], reading: CALM });
    this.tsMs = tsMs;
  }

  private open(seq: number): Turn {
    const turn = newTurn(seq, this.tsMs);
    remember(this.turns, turn, TURN_LIMIT);
    this.turnCount += 1;
    return turn;
  }

  /** Gives the latest turn its request. */
  private ask(turn: Turn, request: Request | undefined, prompt: string): void {
    if (!request) return;
    const { main } = this;
    const earlier = this.turns.slice(0, -1);
    turn.pasted = findFailures(linesOf(prompt)).failures;
    turn.reportsFault = reportsFault(request, turn.pasted);
    const opened = earlier.flatMap((past) => past.opened);
    const unopened = request.paths.filter((path) => !opened.some((file) => `/${file}`.endsWith(`/${path}`)));
    Object.assign(turn, { request, unopened: turn.prompted ? unopened : [] });
    // Words typed on refusing a call steer the work in hand.
    const steers = this.step?.stopped && this.step.seq >= (earlier.at(-1)?.seq ?? 0);
    turn.continues = steers || continuesTask(request, earlier.at(-1)?.request, main.fixes.struggles);
    if (!turn.continues) {
      this.taskSeq = turn.seq;
      main.window = main.window.filter(({ seq }) => seq >= turn.seq);
      main.fixes.restart(turn.seq);
      main.ci = new CiRounds();
      main.reading = CALM;
    }
    this.sample(sampleRequest(request, earlier));
  }

  private onTool(event: JournalEventOf<'tool'>): void {
    const step = this.model.step as Step;
    const agent = this.agent(event.agentId);
    const turn = this.turn.ending && !this.turn.prompted ? this.open(event.seq) : this.turn;
    agent.calls += 1;
    agent.fixes.observe(step, this.checks);
    agent.ci.observe(step);
    if (!isBookkeeping(step) && !step.stopped) {
      agent.reading = advance(agent.reading, sampleStep(step, agent, turn));
      remember(agent.window, step, WINDOW);
    }
    // A sub-agent's transcript is read after its parent's, so its calls may belong to a turn long past.
    if (event.agentId !== undefined && event.tsMs < this.tsMs) return;
    turn.peak = higher(turn.peak, agent.reading);
    addStep(turn, step, agent.fixes.won);
  }

  private sample(samples: Samples): void {
    this.main.reading = advance(this.main.reading, samples);
    this.turn.peak = higher(this.turn.peak, this.main.reading);
  }
}

function newAgent(): Agent {
  return { window: [], fixes: new FixTracker(), ci: new CiRounds(), reading: CALM, calls: 0 };
}

/** Commits, to-do lists and the like repeat in any healthy session, so the window leaves them out. */
function isBookkeeping({ call, commit }: Step): boolean {
  if (call.failed) return false;
  return call.kind === 'shell'
    ? Boolean(commit) && !call.check
    : /todo|^task(?:create|update|list)|plan|waymark|report_intent/i.test(call.name);
}
