import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import type { Home } from '../../base/home.ts';
import { expandHome, isExcluded, isWithin } from '../../base/paths.ts';
import { clip } from '../../base/text.ts';
import type { AgentEvent } from '../../protocol/events.ts';
import type { Closure, Pause } from '../../protocol/pause.ts';
import type { RecordedCall, ToolCall } from '../../protocol/tool-call.ts';
import type { Workspace } from '../../store/workspace.ts';
import { splitShell } from '../../tools/shell.ts';
import { withPathFromName } from '../../tools/tool-kind.ts';
import { type Limits, limitsOf } from './limits.ts';
import { type Located, Worktrees } from './worktrees.ts';

/** As much of a command as is ever read for the journal. */
const COMMAND_CHARS = 32_000;
/** The longest path that a file system takes. */
const PATH_CHARS = 4096;

type Timed = { tsMs: number; endTsMs?: number };
type Span = Required<Pick<Pause, 'fromMs' | 'toMs'>>;

/** Without a span, whether the pause is in force. */
function overlaps({ fromMs, toMs }: Pause, span: Span | undefined): boolean {
  return span ? span.toMs >= fromMs && span.fromMs < (toMs ?? Number.POSITIVE_INFINITY) : toMs === undefined;
}

/** A repository inside a paused folder is a workspace of its own. */
function holds({ folders }: Pause, { path, checkout }: Located): boolean {
  return folders?.some((folder) => isWithin(path, folder) && (!checkout || isWithin(folder, checkout.main))) ?? true;
}

function spanOf({ tsMs, endTsMs = tsMs }: Timed): Span {
  return { fromMs: tsMs, toMs: Math.max(tsMs, endTsMs) };
}

/** What a call works on, and whatever in its command may be a path. */
function pathsOf(given: ToolCall & Partial<RecordedCall>): string[] {
  const { name, path, paths = [], editedPaths = [], command = name } = withPathFromName(given) as typeof given;
  const line = clip(command, COMMAND_CHARS).replace(/\$\{?HOME\b\}?/g, homedir);
  const isPathLike = (word: string): boolean => /[\\/]/.test(word) && !word.includes('\n');
  const named = line.split(/[\s"'`=:,;()<>]/).filter(isPathLike);
  let folder = '.';
  const from = (word: string): string => (isAbsolute(word) || word.startsWith('~') ? word : join(folder, word));
  for (const { words, writes } of splitShell(line)) {
    // A bare word may be the name of an excluded folder, as in `ls clients`.
    named.push(...[...words.slice(1), ...writes].filter((word) => !word.includes('\n')).map(from));
    if (words[0] === 'cd' && words[1] && folder.length < PATH_CHARS) folder = from(words[1]);
  }
  return [...new Set([...(path ? [path] : []), ...paths, ...editedPaths, ...named])];
}

/** Decides what may be recorded or said: the one reader of `exclude` and the pauses, for the daemon and the shims. */
export class Gate {
  readonly limits: () => Limits;
  private readonly worktrees: Worktrees;

  /** `mayWrite`: whether to remember closed worktrees on disk, which is for the daemon to do. */
  constructor(
    home: Home,
    private readonly mayWrite = false,
  ) {
    this.limits = limitsOf(home);
    this.worktrees = new Worktrees(join(home.root, 'closed-worktrees.json'));
  }

  /** Why a file or folder is closed, now or during `span`. */
  closure(path: string, span?: Span): Closure | undefined {
    const { exclude, pauses, problem } = this.limits();
    if (problem) return 'unreadable';
    const during = pauses.filter((pause) => overlaps(pause, span));
    if (exclude.length + during.length === 0) return undefined;
    const located = this.worktrees.locate(path);
    const isOut = isExcluded(path, exclude) || (located.path !== path && isExcluded(located.path, exclude));
    if (!isOut && !during.some((pause) => holds(pause, located))) return undefined;
    if (this.mayWrite) this.worktrees.remember(located);
    return isOut ? 'excluded' : 'paused';
  }

  /** Whether a workspace is excluded or paused, in any of its clones. */
  isClosed(workspace: Workspace): boolean {
    const folders = [workspace.root, ...workspace.manifest.paths.filter((path) => existsSync(path))];
    return this.isPaused(workspace) || folders.some((folder) => this.closure(folder) !== undefined);
  }

  /** Whether a workspace is paused, or was at an event. This knows a clone or a move that the pause does not name. */
  isPaused({ manifest }: Workspace, event?: Timed): boolean {
    const isOwn = ({ folders }: Pause): boolean => folders?.some((folder) => manifest.paths.includes(folder)) ?? true;
    return this.limits().pauses.some((pause) => overlaps(pause, event && spanOf(event)) && isOwn(pause));
  }

  /** The event without what touches a closed place; undefined if nothing of it may be kept. */
  admit(event: AgentEvent): AgentEvent | undefined {
    const { exclude, pauses, problem } = this.limits();
    const span = spanOf(event);
    if (!problem && exclude.length === 0 && !pauses.some((pause) => overlaps(pause, span))) return event;
    const folders = [event.directory, ...(event.workedIn ?? [])];
    const isOpen = (path: string): boolean =>
      path.length > PATH_CHARS || !this.closure(resolve(folders.at(-1) ?? '', expandHome(path)), span);
    const isOpenCall = (call: ToolCall): boolean => pathsOf(call).every(isOpen);
    if (!folders.every(isOpen) || ('call' in event && !isOpenCall(event.call))) return undefined;
    if (event.type !== 'turn') return event;
    return {
      ...event,
      toolCalls: event.toolCalls?.filter(isOpenCall),
      touchedPaths: event.touchedPaths?.filter(isOpen),
    };
  }

  problems(): string[] {
    const { problem } = this.limits();
    return problem ? [problem] : [];
  }
}
