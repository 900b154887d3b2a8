/** A time in which nothing is recorded or said. It is kept after its end, so that no transcript brings that time in. */
export interface Pause {
  /** The main folders of the workspace's clones. Absent for a pause everywhere. */
  folders?: string[];
  fromMs: number;
  toMs?: number;
}

/** Why a place is closed. `unreadable`: it cannot be told what is excluded or paused, so every place is. */
export type Closure = 'excluded' | 'paused' | 'unreadable';
