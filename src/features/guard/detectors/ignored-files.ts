import { posix } from 'node:path';
import type { Finding } from '../../../protocol/verdict.ts';
import { filesOf, isProseFile } from '../../../session/change.ts';
import { sentences } from '../../../text/words.ts';
import { episodeKey } from '../keys.ts';
import { code, latest } from '../phrases.ts';
import type { Detector } from '../scene.ts';
import type { Turn } from '../state/turn.ts';

/** An edit or two elsewhere can be groundwork for the file that was named. */
const EDITS_ELSEWHERE = 3;
const FILES_LIMIT = 180;
const DIRECTS = /\b(?:fix|change|edit|update|refactor|modify|rewrite|rename|remove|add|bug|look at|implement|in)\b/i;
/** The file is named as a model, a source or something to keep away from. */
const MENTIONS =
  /\b(?:like|similar|same as|example|based on|from|except|leave|without|(?<!(?:does|is|was) )not|don't|shouldn't|never|create|new|use|using|callers?|usages?|imports?)\b|@/i;

/** The files that the user pointed the work at, if the turn has edited others and opened none of them. */
export function ignoredIn({ request, unopened, changes }: Turn): string[] {
  if (!request || changes.length < EDITS_ELSEWHERE || unopened.length < request.paths.length) return [];
  const directions = sentences(request.text).filter((sentence) => DIRECTS.test(sentence) && !MENTIONS.test(sentence));
  return unopened.filter(
    (path) =>
      posix.extname(path) !== '' && !isProseFile(path) && directions.some((sentence) => sentence.includes(path)),
  );
}

export function describeIgnored(turn: Turn, named: string[]): Finding {
  const list = (paths: string[]): string =>
    latest(
      paths.map((path) => code(path)),
      FILES_LIMIT,
      ', ',
    );
  const facts = `The user named ${list(named)}, which has not been opened, while ${turn.changes.length} edits went to ${list(filesOf(turn.changes))}.`;
  return {
    cause: 'drift',
    key: episodeKey('ignored', named.join(), turn.seq),
    text: `${facts} Check that the work is where the user asked for it.`,
    evidence: [facts],
  };
}

/** The agent edits other files and never opens those that the user named. */
export const ignoredFiles: Detector = ({ event, session, files }) => {
  if (event.type !== 'tool' || event.agentId !== undefined || event.call.editedPaths.length === 0) return undefined;
  const exists = (path: string): boolean =>
    files.exists(path) || files.list().some((file) => file.endsWith(`/${path}`));
  const named = ignoredIn(session.turn).filter(exists);
  return named.length > 0 ? describeIgnored(session.turn, named) : undefined;
};
