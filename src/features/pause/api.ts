import { method, scopeSchema } from '../../protocol/method.ts';
import type { Closure, Pause } from '../../protocol/pause.ts';

export interface Recording {
  /** Why nothing is recorded in the workspace that was asked about, if that is so. */
  closed: Closure | null;
  /** The pauses in force, in any workspace. */
  pauses: Pause[];
}

export const pauseMethods = {
  /** With `all`, everywhere. */
  pause: method(scopeSchema).returns<Recording>(),
  /** With `all`, ends every pause. */
  resume: method(scopeSchema).returns<Recording>(),
  recording: method(scopeSchema).returns<Recording>(),
};
