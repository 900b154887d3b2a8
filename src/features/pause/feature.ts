import { UsageError, UserError } from '../../base/errors.ts';
import { replaceFile } from '../../base/files.ts';
import type { Handlers, Scope } from '../../protocol/method.ts';
import type { Pause } from '../../protocol/pause.ts';
import type { Controls, Services } from '../../session/feature.ts';
import { identify } from '../../store/identity.ts';
import type { pauseMethods, Recording } from './api.ts';

/** What happened just before a pause is still taken in, but a large import is not waited for. */
const SETTLE_MS = 2000;

const isInForce = ({ toMs }: Pause): boolean => toMs === undefined;

/** The methods that stop and restart recording. */
export function pauseHandlers(
  { home, gate, workspaces }: Services,
  drain: Controls['drain'],
): Handlers<typeof pauseMethods> {
  /** Undefined for everywhere. A folder that was never recorded gets no workspace by being paused. */
  async function foldersOf(scope: Scope): Promise<string[] | undefined> {
    if (scope.all && scope.workspaceId !== undefined) throw new UsageError('Give either all or a workspace, not both.');
    if (scope.all) return undefined;
    const [workspace] = await workspaces.select(scope);
    const known = workspace?.manifest.paths ?? [];
    if (scope.workspaceId !== undefined || !scope.directory) return known;
    const { path } = await identify(scope.directory, (top) => (known.includes(top) ? workspace?.manifest : undefined));
    return [...new Set([path, ...known])];
  }

  function change(edit: (pauses: Pause[]) => Pause[]): void {
    const { pauses, problem } = gate.limits();
    if (problem) throw new UserError(problem);
    replaceFile(home.pauses, `${JSON.stringify(edit(pauses))}\n`);
  }

  function recording(folders: string[] | undefined): Recording {
    const pauses = gate.limits().pauses.filter(isInForce);
    const everywhere = gate.limits().problem ? 'unreadable' : pauses.some((pause) => !pause.folders) ? 'paused' : null;
    const isNamed = pauses.some((pause) => pause.folders?.some((folder) => folders?.includes(folder)));
    const here = folders?.[0] === undefined ? undefined : gate.closure(folders[0]);
    return { closed: here ?? everywhere ?? (isNamed ? 'paused' : null), pauses };
  }

  return {
    async pause(scope) {
      const folders = await foldersOf(scope);
      await drain('keywords', SETTLE_MS);
      const isSame = (pause: Pause): boolean => isInForce(pause) && String(pause.folders) === String(folders);
      change((pauses) => (pauses.some(isSame) ? pauses : [...pauses, { folders, fromMs: Date.now() }]));
      return recording(folders);
    },
    async resume(scope) {
      const folders = await foldersOf(scope);
      const ends = (pause: Pause): boolean =>
        isInForce(pause) && (!folders || folders.some((folder) => pause.folders?.includes(folder)));
      change((pauses) => pauses.map((pause) => (ends(pause) ? { ...pause, toMs: Date.now() } : pause)));
      return recording(folders);
    },
    recording: async (scope) => recording(await foldersOf(scope)),
  };
}
