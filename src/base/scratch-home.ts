import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { makePrivateFolder } from './files.ts';
import { findHome, type Home } from './home.ts';

export interface ScratchHome {
  home: Home;
  /** The temporary folder that holds it. */
  folder: string;
  remove(): void;
}

/** A data home with these settings, which shares the user's models. It is removed when the process exits. */
export function scratchHome(purpose: string, settings: object): ScratchHome {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), `waymark-${purpose}-`)));
  const remove = (): void => {
    process.off('exit', remove);
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  };
  process.on('exit', remove);
  const home = findHome({ WAYMARK_HOME: join(folder, 'home'), WAYMARK_MODELS: findHome().models });
  makePrivateFolder(home.root);
  writeFileSync(home.config, JSON.stringify(settings));
  return { home, folder, remove };
}
