import type { Detector } from '../scene.ts';
import { carryOver } from './carry-over.ts';
import { ciSpiral } from './ci-spiral.ts';
import { cycle } from './cycle.ts';
import { falseProgress } from './false-progress.ts';
import { flipFlop } from './flip-flop.ts';
import { ignoredFiles } from './ignored-files.ts';
import { ignoredLimit, needlessStop } from './ignored-limit.ts';
import { knownFix, knownTrap } from './known-fix.ts';
import { loop } from './loop.ts';
import { missingPaths } from './missing-paths.ts';
import { pushback } from './pushback.ts';
import { repeatedAttempt } from './repeated-attempt.ts';
import { repeatedInstruction } from './repeated-instruction.ts';
import { retrySpiral } from './retry-spiral.ts';
import { returningUser } from './returning-user.ts';
import { unboundedHorizon } from './unbounded-horizon.ts';
import { unrunFault, untestedPush } from './untested.ts';

/** Of two findings with one cause, that of the earlier detector is preferred. */
export const DETECTORS: Detector[] = [
  ignoredLimit,
  needlessStop,
  falseProgress,
  untestedPush,
  retrySpiral,
  ciSpiral,
  repeatedAttempt,
  knownTrap,
  knownFix,
  flipFlop,
  loop,
  cycle,
  missingPaths,
  ignoredFiles,
  // A list of rejected attempts already says when the last one was never run.
  (scene) => pushback(scene) ?? unrunFault(scene),
  returningUser,
  repeatedInstruction,
  unboundedHorizon,
  carryOver,
];
