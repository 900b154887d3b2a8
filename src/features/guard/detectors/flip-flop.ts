import { type Change, changeOf, onlyProbes, toAttempt, undoes } from '../../../session/change.ts';
import type { Step } from '../../../session/step.ts';
import { episodeKey } from '../keys.ts';
import type { Detector } from '../scene.ts';

/** Made, taken back and made again. Taking an edit back once is ordinary. */
const SWINGS = 3;

/** Whether an edit puts back what the one before it replaced. A whole-file write does so by repeating an earlier one. */
function swingsBack(change: Change, previous: Change, beforeThat: Change | undefined): boolean {
  if (change.oldText !== undefined) return undoes(change, previous);
  return change.newText !== undefined && change.print !== previous.print && change.print === beforeThat?.print;
}

/** An edit is made, reverted and made again. */
export const flipFlop: Detector = ({ event, agent, session }) => {
  const last = agent.window.at(-1);
  const file = last?.call.kind === 'edit' ? last.call.editedPaths[0] : undefined;
  if (event.type !== 'tool' || last?.seq !== event.seq || file === undefined) return undefined;
  const steps = agent.window.filter(({ call }) => call.kind === 'edit' && call.editedPaths[0] === file);
  if (steps.length < SWINGS) return undefined;
  const edits = steps.flatMap((step) => changeOf(step) ?? []);
  const swings =
    edits.length -
    edits.findLastIndex((edit, at) => at === 0 || !swingsBack(edit, edits[at - 1] as Change, edits[at - 2]));
  const change = edits.at(-1);
  if (swings < SWINGS || !change || onlyProbes(change)) return undefined;

  // Taking a fix out to see its test fail, then putting it back, is how a test is proved.
  const { seq } = steps.at(-swings) as Step;
  const results = new Set(agent.window.filter((step) => step.seq > seq).map(({ call }) => call.check?.passed));
  if (swings === SWINGS && results.has(true) && results.has(false)) return undefined;
  const facts = `The same edit has been made and reverted, ${swings} edits in all: ${toAttempt([change]).summary}`;
  return {
    cause: 'loop',
    key: episodeKey('flip', file, session.taskSeq, event.agentId),
    text: `${facts}. Both versions have been tried, so what is needed is probably a third.`,
    evidence: [facts],
    sinceTsMs: edits.at(-swings)?.tsMs,
  };
};
