import type { AgentEvent } from '../../src/protocol/events.ts';

interface Action {
  /** The call's name and arguments. */
  asked: string;
  result: string;
  failed: boolean;
}

/** Whether the latest of an agent's actions since its last prompt completes a loop. */
type Rule = (actions: Action[]) => boolean;

/** Whether the actions end in `rounds` rounds of `period` actions that are alike in what `key` gives. */
function endsInCycle(actions: Action[], period: number, rounds: number, key: (action: Action) => string): boolean {
  const keys = actions.slice(-period * rounds).map(key);
  return keys.length === period * rounds && keys.every((value, at) => value === keys[at % period]);
}

const asked = (action: Action): string => action.asked;
const askedAndAnswered = (action: Action): string => `${action.asked}\0${action.result}`;

/** The loop rules that three agents ship. */
export const BASELINES: Record<string, Rule> = {
  'Gemini CLI': (actions) => [1, 2, 3, 4, 5].some((period) => endsInCycle(actions, period, 5, asked)),
  OpenHands: (actions) =>
    endsInCycle(actions, 1, 4, askedAndAnswered) ||
    (endsInCycle(actions, 1, 3, asked) && actions.slice(-3).every(({ failed }) => failed)) ||
    endsInCycle(actions, 2, 3, askedAndAnswered),
  Cline: (actions) => endsInCycle(actions, 1, 3, asked),
};

export interface Alarm {
  agentSessionId: string;
  tsMs: number;
  /** A baseline names none. */
  cause?: string;
}

/** A rule's alarms. One that holds for several calls in a row counts once. */
export function alarmsOf(rule: Rule, events: AgentEvent[]): Alarm[] {
  const agents = new Map<string, { actions: Action[]; ringing: boolean }>();
  const alarms: Alarm[] = [];
  for (const event of events) {
    const id = `${event.agentSessionId} ${event.agentId}`;
    if (event.type === 'prompt') agents.delete(id);
    if (event.type !== 'tool') continue;
    const agent = agents.get(id) ?? { actions: [], ringing: false };
    const { name, command, path, oldText, newText, output = '', isError, exitCode } = event.call;
    // The readers keep no arguments of some tools, such as to-do lists, and those must not look alike.
    const known = [command, path, newText].some((argument) => argument !== undefined);
    const what = JSON.stringify([name, command, path, oldText, newText, known || agent.actions.length]);
    agent.actions.push({ asked: what, result: output, failed: Boolean(isError || exitCode) });
    const ringing = rule(agent.actions);
    if (ringing && !agent.ringing) alarms.push({ agentSessionId: event.agentSessionId, tsMs: event.tsMs });
    agents.set(id, { actions: agent.actions, ringing });
  }
  return alarms;
}
