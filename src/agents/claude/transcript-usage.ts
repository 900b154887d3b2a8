import { existsSync } from 'node:fs';
import { hash } from '../../base/hash.ts';
import type { Usage } from '../../protocol/usage.ts';
import type { Conversation } from '../transcripts/conversation.ts';
import { amount, type Fields, fields, identifier, isFields, objects, time } from '../transcripts/fields.ts';

/** Such as `[1m]`, which a model's name has in the totals and not in its requests. */
const CONTEXT_SIZE = /\[\w+\]$/;

function usageOf(counts: Fields, model: unknown): Usage {
  return {
    providerId: 'anthropic',
    modelId: identifier(model),
    tokensInput: amount(counts.input_tokens),
    tokensOutput: amount(counts.output_tokens),
    tokensCacheRead: amount(counts.cache_read_input_tokens),
    tokensCacheWrite: amount(counts.cache_creation_input_tokens),
  };
}

/** An assistant entry's request, and those that it made of an advisor model, which its own counts leave out. */
export function readUsage(conversation: Conversation, entry: Fields): void {
  const { usage: counts, model, id: messageId } = fields(entry.message);
  if (!isFields(counts) || model === '<synthetic>') return;
  const { agentId } = conversation;
  const usage = usageOf(counts, model);
  // The entries of one request repeat its input counts, which stand in for ids that were scrubbed.
  const id =
    identifier(messageId) ??
    identifier(entry.requestId) ??
    hash(agentId, usage.tokensInput, usage.tokensCacheRead, usage.tokensCacheWrite);
  conversation.request(id, { ...usage, cost: amount(entry.costUSD) });
  conversation.agentId = 'advisor';
  for (const [index, iteration] of objects(counts.iterations).entries())
    if (iteration.type === 'advisor_message')
      conversation.request(`${id}:${index}`, usageOf(iteration, iteration.model));
  conversation.agentId = agentId;
}

/** Some versions copy a sub-agent's entries into the session's file. Its own file, where there is one, is more exact. */
export function readProgress(conversation: Conversation, entry: Fields, path: string): void {
  const { type, agentId, message } = fields(entry.data);
  const agent = identifier(agentId) ?? 'sidechain';
  if (type !== 'agent_progress' || fields(message).type !== 'assistant') return;
  if (!conversation.isNew(`progress ${identifier(entry.uuid)} ${time(entry.timestamp)}`)) return;
  if (existsSync(path.replace(/(?:\.jsonl)?$/, () => `/subagents/agent-${agent}.jsonl`))) return;
  conversation.enter(identifier(fields(entry.forkedFrom).sessionId ?? entry.sessionId), entry.cwd);
  conversation.at(time(entry.timestamp));
  conversation.agentId = agent;
  readUsage(conversation, fields(message));
  conversation.agentId = undefined;
}

/** Claude Code's running totals, which it writes as it exits. */
export function readCostState(conversation: Conversation, state: Fields): void {
  const sinceMs = time(state.startTime);
  if (sinceMs === undefined || state.hasUnknownModelCost || state.sessionId !== conversation.sessionId) return;
  const costs = new Map<string, number>();
  for (const [name, totals] of Object.entries(fields(state.modelUsage))) {
    const model = identifier(name.replace(CONTEXT_SIZE, '')) ?? 'unknown';
    costs.set(model, (costs.get(model) ?? 0) + (amount(fields(totals).costUSD) ?? 0));
  }
  for (const [model, cost] of costs) if (cost > 0) conversation.priced(model, cost, sinceMs);
}
