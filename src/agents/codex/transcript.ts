import { join } from 'node:path';
import { tagged } from '../../text/tagged.ts';
import type { Conversation } from '../transcripts/conversation.ts';
import { type Fields, fields, identifier, integer, isFields, prose, text, time } from '../transcripts/fields.ts';
import type { Format } from '../transcripts/format.ts';
import { codexToolCall, summaryIn } from './tools.ts';
import { CodexCalls } from './transcript-calls.ts';
import { TokenCounts } from './transcript-usage.ts';

const BOOKKEEPING = new Set<unknown>([
  'world_state',
  'token_usage_record',
  'inter_agent_communication_metadata',
  'state',
]);

/** What Codex sends in the user's name when they accept a plan. */
const PLAN_APPROVAL = 'Implement the plan.';

/** Older clients number their turns, and start again in each session and at each resume. */
const UUID = /^[\da-f-]{36}$/;

/** The first rollouts had a bare header and bare items, where later ones wrap each in `{type, payload}`. */
const isBareHeader = (entry: Fields): boolean => 'instructions' in entry && 'id' in entry && 'timestamp' in entry;

class Rollout {
  private readonly calls: CodexCalls;
  private readonly counts = new TokenCounts();
  private hasHeader = false;
  private providerId: string | undefined;
  private modelId: string | undefined;
  private turnId: string | undefined;
  /** Whether this turn was already read in the session that this one was forked from. */
  private isCopy = false;
  /** Newer clients count a request's tokens only after the results of the calls that it made. */
  private lastResults = 0;
  /** Which of the two events that can announce a prompt this rollout uses. */
  private promptEvent: unknown;
  private proposedPlan = '';

  constructor(
    private readonly conversation: Conversation,
    private readonly path: string,
  ) {
    this.calls = new CodexCalls(conversation);
  }

  read(entry: Fields): boolean {
    const payload = fields(entry.payload);
    this.conversation.at(time(entry.timestamp));
    if (entry.type === 'session_meta') this.header(payload);
    else if (entry.type === 'turn_context') {
      this.modelId = identifier(payload.model) ?? this.modelId;
      this.conversation.enter(undefined, payload.cwd);
    } else if (entry.type === 'event_msg') this.event(payload);
    else if (entry.type === 'response_item') this.item(payload);
    else if (entry.type === 'compacted') this.compacted(entry);
    else if (isBareHeader(entry)) this.header(entry);
    else if (!('payload' in entry) && 'type' in entry) return this.bareItem(entry);
    else return BOOKKEEPING.has(entry.type ?? entry.record_type);
    return true;
  }

  /** A fork goes on to repeat its original's header, which is passed over. */
  private header(meta: Fields): void {
    if (this.hasHeader) return;
    this.hasHeader = true;
    const { subagent } = fields(meta.source);
    const parent = identifier(fields(fields(subagent).thread_spawn).parent_thread_id);
    this.conversation.enter(parent ?? identifier(subagent ? (meta.session_id ?? meta.id) : meta.id), meta.cwd);
    this.conversation.agentId = subagent ? identifier(meta.id) : undefined;
    this.conversation.branch = identifier(fields(meta.git).branch);
    this.conversation.remote = identifier(fields(meta.git).repository_url);
    this.providerId = identifier(meta.model_provider);
  }

  private event(event: Fields): void {
    const item = fields(event.item);
    if (event.type === 'task_started') {
      this.turnId = UUID.exec(prose(event.turn_id))?.[0];
      this.isCopy = this.turnId !== undefined && !this.conversation.isNew(`codex:${this.turnId}`);
    }
    if (event.type === 'token_count') this.tokens(fields(event.info));
    if (this.isCopy) return;
    if (this.calls.ended(event)) this.lastResults++;
    else if (event.type === 'user_message' || (event.type === 'item_completed' && item.type === 'UserMessage')) {
      this.promptEvent ??= event.type;
      if (this.promptEvent === event.type) this.prompt(prose(event.message ?? item.content));
    } else if (event.type === 'turn_aborted') this.conversation.unfinished();
    else if (event.type === 'thread_rolled_back') this.conversation.rewindBy(integer(event.num_turns) ?? 0);
    else if (event.type === 'task_complete') this.conversation.stop();
    else if (event.type === 'thread_settings_applied') this.modelId = identifier(fields(event.thread_settings).model);
  }

  private prompt(written: string): void {
    const sourcePointer = `codex+jsonl://${this.path}#turn=${this.turnId ?? this.conversation.tsMs}`;
    this.conversation.prompt({ text: written, turnId: this.turnId, sourcePointer });
    if (written.trim() === PLAN_APPROVAL) this.conversation.approved(this.proposedPlan);
    this.proposedPlan = '';
  }

  private tokens(info: Fields): void {
    const { conversation, providerId, modelId } = this;
    const requests = this.counts.requests(info);
    if (this.isCopy) return;
    for (const usage of requests) {
      conversation.request(conversation.makeId(), { providerId, modelId, ...usage });
      conversation.outbox.moveAhead(this.lastResults);
    }
    if (requests.length > 0) this.lastResults = 0;
  }

  private compacted(entry: Fields): void {
    if (this.isCopy) return;
    this.conversation.compacted();
    this.conversation.summarised(summaryIn(entry));
  }

  private item(item: Fields): void {
    if (this.isCopy) return;
    if (item.role !== 'developer') this.lastResults = prose(item.type).endsWith('_output') ? this.lastResults + 1 : 0;
    if (item.role === 'assistant')
      this.proposedPlan = tagged(prose(item.content), 'proposed_plan') ?? this.proposedPlan;
    if (item.type !== 'message') this.calls.read(item);
    else if (item.role === 'assistant') this.conversation.say(prose(item.content), item.phase !== 'commentary');
    else if (prose(item.content).startsWith('<hook_prompt')) this.conversation.stop();
  }

  private bareItem(item: Fields): boolean {
    if (item.role === 'user') {
      // Bare items have no times, and two equal prompts must not share a key.
      this.conversation.at(this.conversation.tsMs + 1);
      this.conversation.enter(undefined, tagged(prose(item.content), 'cwd'));
      this.prompt(prose(item.content));
    } else this.item(item);
    return /^(?:message|reasoning|\w+_call(?:_output)?)$/.test(text(item.type) ?? '');
  }
}

export const codexFormat: Format = {
  agentKind: 'codex',
  toolCall: codexToolCall,
  recognises: (entry) =>
    isBareHeader(entry) ||
    (isFields(entry.payload) && /^(?:session_meta|response_item|event_msg)$/.test(prose(entry.type))),
  reader(conversation, path) {
    const rollout = new Rollout(conversation, path);
    return (entry) => rollout.read(entry);
  },
  history: (home, env) =>
    ['sessions', 'archived_sessions'].map((name) => join(env.CODEX_HOME || join(home, '.codex'), name)),
};
