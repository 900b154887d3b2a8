import { sumBy, uniq } from 'es-toolkit';
import { day } from '../../base/text.ts';
import type { Workspace } from '../../store/workspace.ts';
import { isOwnTurn } from '../capsules/entries.ts';
import { type Part, unreadParts } from './parts.ts';

/** The instructions, the held facts, a usual answer, and a share of the next consolidation. */
const TOKENS_PER_REQUEST = 3500;
export const TYPICAL_SESSION_TOKENS = 6000;
/** Enough working days to even out a busy one. */
const FORECAST_DAYS = 10;

/** Prose about code has about 3.5 bytes to a token, and so has text in the scripts that take several bytes a letter. */
const tokensIn = (text: string): number => Buffer.byteLength(text) / 3.5;

export function estimate(parts: Part[]): number {
  return Math.round(sumBy(parts, ({ digests }) => TOKENS_PER_REQUEST + sumBy(digests, ({ text }) => tokensIn(text))));
}

/** It does not wait for the local reader, and so counts the sessions that would be skipped too. */
export async function tokensPerDay(workspaces: Workspace[]): Promise<number | null> {
  const turns = workspaces.flatMap(({ capsules }) => [...capsules.entries.values()].filter(isOwnTurn));
  const days = uniq(turns.map(({ tsMs }) => day(tsMs)))
    .sort()
    .slice(-FORECAST_DAYS);
  const sinceTsMs = new Date(`${days[0]}T00:00`).getTime();
  let tokens = 0;
  for (const workspace of days.length > 0 ? workspaces : []) {
    const parts = await unreadParts(workspace, {}, { sinceTsMs });
    tokens += estimate(parts.filter(({ read }) => read.toTsMs >= sinceTsMs));
  }
  return tokens > 0 ? Math.round(tokens / days.length) : null;
}
