import { hash } from '../../base/hash.ts';

/** Starts the key of a note about the turn before its own. */
export const CARRIED = 'carried:';
/** Starts the key of a note on code that the turn before left unrun. It does not use up this turn's sending back. */
export const UNTRIED = 'untried';

/** A finding's key: what it is about, which is the same in any session, then which episode of that it is. */
export function episodeKey(name: string, subject: string, ...episode: (string | number | undefined)[]): string {
  return `${name}:${hash(subject)}#${hash(...episode)}`;
}

/** The part of a key that a thumbs down quiets, which a note shares with its carried-over form. */
export function subjectOf(key: string): string {
  return key.replace(CARRIED, '').split('#', 1)[0] ?? key;
}
