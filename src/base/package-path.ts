import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const root = dirname(createRequire(import.meta.url).resolve('waymark/package.json'));

/** A file shipped in the package, found alike from the source and from the build. */
export function packagePath(...parts: string[]): string {
  return join(root, ...parts);
}
