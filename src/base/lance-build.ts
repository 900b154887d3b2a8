import { createRequire } from 'node:module';

const PLATFORM = `${process.platform}-${process.arch}`;
/** LanceDB names some of its packages after the C library too. */
const PACKAGES = ['', '-gnu', '-musl', '-msvc'].map((library) => `@lancedb/lancedb-${PLATFORM}${library}`);

/** LanceDB publishes no others. It dropped Intel Macs. */
const BUILT_FOR = ['darwin-arm64', 'linux-x64', 'linux-arm64', 'win32-x64', 'win32-arm64'];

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
export function missingLanceBuild(platform = PLATFORM): string | undefined {
  if (!BUILT_FOR.includes(platform)) {
    const remedy = platform === 'darwin-x64' ? ' On a Mac with Apple silicon, use the arm64 build of Node.' : '';
    return `Search cannot run: LanceDB has no build for ${platform}. Turns are still recorded.${remedy}`;
  }
  return PACKAGES.some(isInstalled) ? undefined : lanceTrouble('is not installed');
}
