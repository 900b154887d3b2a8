import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { makePrivateFolder } from '../../base/files.ts';
import type { Home } from '../../base/home.ts';

/**
 * LanceDB makes temporary folders that outlive the process and can hold indexed words. In the home they stay private,
 * and each daemon removes those of the last.
 */
export function keepTemporaryFilesIn(home: Home): void {
  const folder = join(home.root, 'run', 'tmp');
  rmSync(folder, { recursive: true, force: true });
  makePrivateFolder(folder);
  process.env[process.platform === 'win32' ? 'TMP' : 'TMPDIR'] = folder;
}
