import { version } from '../../package.json';

export const VERSION: string = version;

export function isNewer(candidate: string, than: string): boolean {
  return candidate.localeCompare(than, 'en', { numeric: true }) > 0;
}
