import { createRequire } from 'node:module';

const PLATFORM = `${process.platform}-${process.arch}`;
/** LanceDB names some of its packages after the C library too. */
const PACKAGES = ['', '-gnu', '-musl', '-msvc'].map((library) => `@lancedb/lancedb-${PLATFORM}${library}`);

export function lanceTrouble(state: string): string {
  return (
    `Search cannot run: LanceDB's build for ${PLATFORM} ${state}. Turns are still recorded. ` +
    'Install Waymark again with its optional dependencies, then run `waymark daemon stop`.'
  );
}

function isInstalled(name: string): boolean {
  try {
    return Boolean(createRequire(import.meta.url).resolve(name));
  } catch {
    return false;
  }
}

/** What to tell the user if npm left out LanceDB's native package. It loads nothing. */
export function missingLanceBuild(): string | undefined {
  return PACKAGES.some(isInstalled) ? undefined : lanceTrouble('is not installed');
}
