import type { Step } from '../../../session/step.ts';
import type { Request } from '../../../text/read-prompt.ts';
import { likeness } from '../../../text/words.ts';
import type { Samples } from './channels.ts';
import { shows } from './fix-tracker.ts';
import type { Agent } from './session.ts';
import type { Turn } from './turn.ts';

/** Turns with fewer calls than this are never a spike, however short the earlier ones were. */
const USUAL_CALLS = 10;
/** The multiple of the usual effort at which the channel is full. */
const FULL_SPIKE = 4;
/** Shorter outputs, such as "ok", are alike without meaning anything. */
const TELLING_OUTPUT = 20;

/** What a call says about its channels. It is already in the tracker, and not yet in the window or the turn. */
export function sampleStep(step: Step, { window, fixes }: Agent, turn: Turn): Samples {
  const { call, fingerprint } = step;
  const samples: Samples = {
    repetition: Number(fingerprint !== '' && window.some((earlier) => earlier.fingerprint === fingerprint)),
  };
  if (call.kind !== 'edit' && call.outputChars >= TELLING_OUTPUT) {
    samples.noveltyCollapse = Number(window.some((earlier) => earlier.call.outputHash === call.outputHash));
  }
  if (call.check) {
    const before = fixes.failed?.runs.at(-2)?.check;
    samples.semanticStall = Number(
      before !== undefined && call.check.failures.some((failure) => shows(before, failure)),
    );
  }
  if (call.editedPaths.length > 0) {
    const rewrites = turn.changes.some(
      ({ files, newText }) => files[0] === call.editedPaths[0] && newText && (call.oldText?.includes(newText) ?? true),
    );
    samples.logicChurn = Number(rewrites);
  }
  if (call.path !== undefined || step.missing) samples.pathHallucination = Number(step.missing !== undefined);
  return samples;
}

export function sampleRequest(request: Request, earlier: Turn[]): Samples {
  const alike = earlier.map((turn) => (turn.request ? likeness(turn.request.topic, request.topic) : 0));
  return {
    alignmentDebt: Number(request.complains || request.frustrated),
    instructionStaticness: Math.max(0, ...alike),
  };
}

export function sampleEnding(turn: Turn, earlier: Turn[]): Samples {
  const usual = Math.max(USUAL_CALLS, earlier.reduce((sum, { calls }) => sum + calls, 0) / (earlier.length || 1));
  const named = turn.request?.paths.length ?? 0;
  return {
    effortSpike: Math.min(Math.max((turn.calls / usual - 1) / (FULL_SPIKE - 1), 0), 1),
    fluency: Number(Boolean(turn.claims?.length)),
    groundingStall: named > 0 && turn.calls > 0 ? turn.unopened.length / named : 0,
  };
}
