import { posix } from 'node:path';
import { inert } from '../../../text/note-text.ts';
import { describeWork } from '../earlier-turns.ts';
import { episodeKey } from '../keys.ts';
import { counted, latest } from '../phrases.ts';
import type { Detector } from '../scene.ts';

/** Older work on a file is seldom what a user is upset about. */
export const RECENT_MS = 24 * 3_600_000;
const TRIED_LIMIT = 370;

/** A frustrated user starts afresh on a file that another session has just worked on, of which this one knows nothing. */
export const returningUser: Detector = ({ event, session, workSince }) => {
  const { request, seq } = session.turn;
  if (event.type !== 'prompt' || seq !== event.seq || !request?.frustrated) return undefined;
  if (!request.complains) return undefined;
  const named = (files: string[]): string[] => files.filter((file) => request.symbols.has(posix.basename(file)));
  const work = workSince(event.tsMs - RECENT_MS).filter(({ files }) => named(files).length > 0);
  const [file] = work.flatMap(({ files }) => named(files));
  const tried = counted(work.map(({ files, reply }) => describeWork(named(files), reply)).filter(Boolean));
  if (!file || tried.length === 0) return undefined;
  return {
    cause: 'frustration',
    key: episodeKey('returning', file),
    text: `The user is back on ${inert(posix.basename(file), 40)}, and it is still not right. Tried in other sessions in the last day: ${latest(tried, TRIED_LIMIT)}. Before trying again, say what they want and why this missed it.`,
    evidence: tried.map((attempt) => `tried: ${attempt}`),
    capsuleIds: work.map(({ capsuleId }) => capsuleId),
  };
};
