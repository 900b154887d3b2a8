import type { Home } from '../../base/home.ts';
import { INSTALLERS } from './installers.ts';
import { readReceipts } from './receipts.ts';

/** Where the installed agents load skills, each from `<folder>/<name>/SKILL.md`: in a project, or for the user. */
export function skillFolders(home: Home, projectRoot?: string): string[] {
  const folders = readReceipts(home)
    .filter(({ place }) => place.project === undefined || place.project === projectRoot)
    .map(({ agent, place }) => INSTALLERS[agent].skillFolder({ ...place, project: projectRoot }));
  return [...new Set(folders)];
}
