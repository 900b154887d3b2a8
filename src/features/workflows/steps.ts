import { oneLine } from '../../base/text.ts';
import { callsIn, type PastTurn } from '../../session/replay.ts';
import { readCall } from '../../tools/read-call.ts';
import { verdictOf } from '../outcomes/ending.ts';
import { type Action, actionsOf, isProgramCode } from './actions.ts';

/** An action, in its place in a session. */
export interface Step extends Action {
  /** `lost`: it failed and was never made good. */
  fate: 'ok' | 'lost';
  turn: number;
  /** Steps with the same number have no new request and no change to the code between them. */
  stretch: number;
  /** The start of the request that it was done for. */
  request: string;
}

/** The latest steps of a very long session are enough to find its habits. */
const STEPS_LIMIT = 400;
const REQUEST_LIMIT = 160;

/** A session's steps in order, without the failures that a later run made good. */
export function readSteps(turns: PastTurn[]): Step[] {
  /** The steps, and the kinds of check, that succeed later on: the session is read from its end. */
  const madeGood = new Set<string>();
  const steps: Step[] = [];
  let stretch = 0;
  for (const [turn, { events, request: whole }] of [...turns.entries()].reverse()) {
    const request = oneLine(whole.slice(0, 2 * REQUEST_LIMIT), REQUEST_LIMIT);
    stretch++;
    for (const call of callsIn(events).reverse()) {
      if (steps.length >= STEPS_LIMIT) return steps.reverse();
      const actions = actionsOf(call).reverse();
      const check = verdictOf(call);
      const names = [...actions.map(({ key }) => key), ...(check ? [`${check.kind} check`] : [])];
      const ok = readCall(call).succeeded;
      if (call.editedPaths.some(isProgramCode)) stretch++;
      if (ok) for (const name of names) madeGood.add(name);
      // Which command of a line failed is not known, so any of them succeeding later makes the line good.
      else if (names.some((name) => madeGood.has(name))) continue;
      for (const action of actions) {
        const next = steps.at(-1);
        const repeated =
          next?.turn === turn && next.folder === action.folder && next.words.join(' ') === action.words.join(' ');
        if (!repeated) steps.push({ ...action, fate: ok ? 'ok' : 'lost', turn, stretch, request });
      }
    }
  }
  return steps.reverse();
}
