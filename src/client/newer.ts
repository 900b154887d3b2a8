import compareBuild from 'semver/functions/compare-build.js';
import valid from 'semver/functions/valid.js';

/** By version, and then by build. The order is total, so two installations never take turns to replace each other. */
export function isNewer(candidate: string, than: string): boolean {
  return valid(candidate) !== null && valid(than) !== null && compareBuild(candidate, than) > 0;
}
