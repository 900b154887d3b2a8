import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { replaceFile } from '../../base/files.ts';
import type { AgentName, HookActivity, HookKind, UnknownShapes } from '../../protocol/hooks.ts';
import type { Services } from '../../session/feature.ts';
import { readCache } from '../../store/cache.ts';

/** More sessions than anyone goes back to; an older one that is resumed starts from the folder it is then in. */
const SESSIONS_LIMIT = 200;
/** One write then serves a burst of hooks, and none of them waits for it. */
const SAVE_AFTER_MS = 2000;
/** A shape that has not come for a week is one that an update has dealt with. */
const SHAPES_MS = 7 * 86_400_000;
const SHAPES_LIMIT = 50;

interface Saved {
  activity: HookActivity;
  shapes: UnknownShapes;
  directories: Record<string, string>;
}

/** What hooks must remember across restarts: when each kind last came, and the folder that each session began in. */
export class StateFile {
  readonly activity: HookActivity;
  readonly shapes: UnknownShapes;
  private readonly path: string;
  private readonly directories = new LRUCache<string, string>({ max: SESSIONS_LIMIT });
  /** Sessions that were only seen in closed folders, of which nothing is written down. */
  private readonly unsaved = new LRUCache<string, string>({ max: SESSIONS_LIMIT });
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly services: Pick<Services, 'home' | 'log'>) {
    this.path = join(services.home.root, 'hooks.json');
    const saved = readCache<Partial<Saved>>(this.path);
    this.activity = saved?.activity ?? {};
    const recent = Object.entries(saved?.shapes ?? {}).filter(([, { lastMs }]) => lastMs > Date.now() - SHAPES_MS);
    this.shapes = Object.fromEntries(recent.slice(-SHAPES_LIMIT));
    for (const [session, directory] of Object.entries(saved?.directories ?? {}))
      this.directories.set(session, directory);
  }

  arrived(agent: AgentName, kind: HookKind | 'missed-tool', tsMs: number): void {
    this.activity[agent] = { ...this.activity[agent], [kind]: Math.max(tsMs, this.activity[agent]?.[kind] ?? 0) };
    this.timer ??= setTimeout(() => this.save(), SAVE_AFTER_MS).unref();
  }

  unknown(shape: string, count = 1): void {
    if (!this.shapes[shape] && Object.keys(this.shapes).length >= SHAPES_LIMIT) return;
    this.shapes[shape] = { count: (this.shapes[shape]?.count ?? 0) + count, lastMs: Date.now() };
    this.timer ??= setTimeout(() => this.save(), SAVE_AFTER_MS).unref();
  }

  /** A session's log lives in one workspace, so it keeps its first folder wherever the agent moves. */
  directoryOf(session: string, current: string, isClosed: boolean): string {
    const saved = this.directories.get(session);
    const directory = saved ?? this.unsaved.get(session) ?? current;
    (saved || (!isClosed && directory === current) ? this.directories : this.unsaved).set(session, directory);
    return directory;
  }

  save(): void {
    const { home, log } = this.services;
    const isDue = this.timer !== undefined;
    clearTimeout(this.timer);
    this.timer = undefined;
    // Writing would bring back a home that the user has just deleted.
    if (!isDue || !existsSync(home.root)) return;
    const saved: Saved = {
      activity: this.activity,
      shapes: this.shapes,
      directories: Object.fromEntries([...this.directories].reverse()),
    };
    try {
      replaceFile(this.path, JSON.stringify(saved));
    } catch (error) {
      log.error({ err: error }, 'could not save the state of the hooks');
    }
  }
}
