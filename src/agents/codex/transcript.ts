import { join } from 'node:path';
import { tagged } from '../../base/tagged.ts';
import type { Conversation } from '../transcripts/conversation.ts';
import { amount, type Fields, fields, identifier, isFields, prose, text, time } from '../transcripts/fields.ts';
import type { Format } from '../transcripts/format.ts';
import { excluding } from '../transcripts/tokens.ts';
import { codexToolCall } from './tools.ts';
import { CodexCalls } from './transcript-calls.ts';

const BOOKKEEPING = new Set<unknown>(['world_state', 'token_usage_record', 'state']);

/** The first rollouts had a bare header and bare items, where later ones wrap each in `{type, payload}`. */
const isBareHeader = (entry: Fields): boolean => 'instructions' in entry && 'id' in entry && 'timestamp' in entry;

class Rollout {
  private readonly conversation: Conversation;
  private readonly path: string;
  private readonly calls: CodexCalls;
  private hasHeader = false;
  private providerId: string | undefined;
  private modelId: string | undefined;
  private turnId: string | undefined;
  /** Whether this turn was already read in the session that this one was forked from. */
  private isCopy = false;
  private totalTokens: number | undefined;
  /** Newer clients count a request's tokens only after the results of the calls that it made. */
  private lastResults = 0;
  /** Which of the two events that can announce a prompt this rollout uses. */
  private promptEvent: unknown;

  constructor(conversation: Conversation, path: string) {
    this.conversation = conversation;
    this.path = path;
    this.calls = new CodexCalls(conversation);
  }

  read(entry: Fields): boolean {
    const payload = fields(entry.payload);
    this.conversation.at(time(entry.timestamp));
    if (entry.type === 'session_meta') this.header(payload);
    else if (entry.type === 'turn_context') this.modelId = identifier(payload.model) ?? this.modelId;
    else if (entry.type === 'event_msg') this.event(payload);
    else if (entry.type === 'response_item') this.item(payload);
    else if (entry.type === 'compacted') this.compacted();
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
    this.providerId = identifier(meta.model_provider);
  }

  private event(event: Fields): void {
    const item = fields(event.item);
    if (event.type === 'task_started') {
      this.turnId = identifier(event.turn_id);
      this.isCopy = this.turnId !== undefined && !this.conversation.isNew(`codex:${this.turnId}`);
    }
    if (event.type === 'token_count') this.tokens(fields(event.info));
    if (this.isCopy) return;
    if (event.type === 'user_message' || (event.type === 'item_completed' && item.type === 'UserMessage')) {
      this.promptEvent ??= event.type;
      if (this.promptEvent === event.type) this.prompt(prose(event.message ?? item.content));
    } else if (event.type === 'turn_aborted') this.conversation.unfinished();
    else if (event.type === 'task_complete') this.conversation.stop();
    else if (event.type === 'thread_settings_applied') this.modelId = identifier(fields(event.thread_settings).model);
  }

  private prompt(written: string): void {
    const sourcePointer = `codex+jsonl://${this.path}#turn=${this.turnId ?? this.conversation.tsMs}`;
    this.conversation.prompt({ text: written, turnId: this.turnId, sourcePointer });
  }

  /** The event is repeated when only the rate limits have changed; its running total tells. */
  private tokens(info: Fields): void {
    const total = amount(fields(info.total_token_usage).total_tokens);
    const last = info.last_token_usage;
    if (!isFields(last) || (total !== undefined && total === this.totalTokens)) return;
    this.totalTokens = total;
    if (this.isCopy) return;
    this.conversation.request(this.conversation.makeId(), {
      providerId: this.providerId,
      modelId: this.modelId,
      tokensInput: excluding(last.input_tokens, last.cached_input_tokens, last.cache_write_input_tokens),
      tokensOutput: excluding(last.output_tokens, last.reasoning_output_tokens),
      tokensReasoning: amount(last.reasoning_output_tokens),
      tokensCacheRead: amount(last.cached_input_tokens),
      tokensCacheWrite: amount(last.cache_write_input_tokens),
    });
    this.conversation.outbox.moveAhead(this.lastResults);
    this.lastResults = 0;
  }

  private compacted(): void {
    if (!this.isCopy) this.conversation.compacted();
  }

  private item(item: Fields): void {
    if (this.isCopy) return;
    if (item.role !== 'developer') this.lastResults = prose(item.type).endsWith('_output') ? this.lastResults + 1 : 0;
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
