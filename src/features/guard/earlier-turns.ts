import { posix } from 'node:path';
import { filesOf, isProseFile, onlyProbes, toAttempt } from '../../session/change.ts';
import { inert, quote } from '../../text/note-text.ts';
import { passagesOf } from '../../text/passages.ts';
import { findSymbols } from '../../text/symbols.ts';
import { latest } from './phrases.ts';
import type { Surroundings } from './scene.ts';
import type { SessionState } from './state/session.ts';
import type { Turn } from './state/turn.ts';

const GIST_LIMIT = 90;
const SHOWN_FILES = 2;

/** A recorded turn holds all that the agent said. Its closing reply is within this many paragraphs of the end. */
const CLOSING_PARAGRAPHS = 3;

export function closingOf(said: string): string {
  return said
    .split(/\n\s*\n/)
    .slice(-CLOSING_PARAGRAPHS)
    .join('\n\n');
}

export function filesIn({ ending, changes }: Turn): string[] {
  return ending?.files ?? filesOf(changes);
}

/** Whether a turn tried something, as opposed to discussing it or adding prints. Of a client that reports no calls, any answer did. */
export function isAttempt(turn: Turn, session: SessionState): boolean {
  if (turn.changes.length > 0 && turn.changes.every(onlyProbes)) return false;
  return filesIn(turn).length > 0 || (session.agent().calls === 0 && turn.ending !== undefined);
}

/** The files and identifiers that a turn was about. */
export function symbolsIn(turn: Turn): Set<string> {
  const named = [...filesIn(turn), ...findSymbols(turn.ending?.reply ?? '')].map((name) => posix.basename(name));
  return new Set([...named, ...(turn.request?.symbols ?? [])]);
}

/** A turn's changes to the code. Only where its client reported none does its reply have to speak for them. */
function attemptIn(turn: Turn): string {
  const ofCode = turn.changes.filter(({ files }) => !files.every((file) => isProseFile(file) || file.startsWith('/')));
  const changes = ofCode.length > 0 ? ofCode : turn.changes;
  return changes.length > 0 ? toAttempt(changes).summary : describeWork(filesIn(turn), turn.ending?.reply ?? '');
}

/** What a reply says was done, with the files. Empty if it does not say. */
export function describeWork(paths: string[], reply: string): string {
  const done = passagesOf(closingOf(reply), 'agent')[0]?.text;
  if (!done) return '';
  const files = paths.slice(0, SHOWN_FILES).map((path) => inert(posix.basename(path), 40));
  return `${files.length > 0 ? `${files.join(', ')}: ` : ''}${inert(done, GIST_LIMIT).replace(/[.:]$/, '')}`;
}

/** What was done in each turn, and what the user said of it. */
export function recount(
  attempted: Turn[],
  corrected: Turn[],
  { capsuleOfTurn }: Surroundings,
): { text: string; evidence: string[]; capsuleIds: string[] } {
  const attempts = attempted.map(attemptIn).filter(Boolean);
  const shown = corrected.slice(-3);
  const corrections = shown.flatMap(({ request }) =>
    request ? quote(request.text, Math.floor(150 / shown.length)) : [],
  );
  const parts = [
    corrections.length > 0 ? `Said before: ${corrections.join('; ')}.` : '',
    attempts.length > 0 ? `Tried so far: ${latest(attempts, corrections.length > 0 ? 220 : 370)}.` : '',
  ];
  const quoted = new Set([...attempted, ...corrected]);
  return {
    text: parts.filter(Boolean).join(' '),
    evidence: [...corrections.map((words) => `said: ${words}`), ...attempts.map((attempt) => `tried: ${attempt}`)],
    capsuleIds: [...quoted].flatMap(({ ending }) => (ending ? capsuleOfTurn(ending.key) : [])),
  };
}
