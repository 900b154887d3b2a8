import { posix } from 'node:path';
import { filesOf, isProseFile, isTestFile } from '../../../session/change.ts';
import { quote } from '../../../text/note-text.ts';
import { shared, topicWords } from '../../../text/words.ts';
import { episodeKey } from '../keys.ts';
import { code, latest } from '../phrases.ts';
import type { Detector } from '../scene.ts';

/** A longer request has room to ask for a lot. */
const SMALL_REQUEST_WORDS = 30;
/** A small fix can reach a few callers; it seldom reaches this many files in this many folders. */
const UNRELATED_FILES = 8;
const FOLDERS = 3;
const SMALL =
  /\b(?:typo|small|quick|tiny|minor|simple|one[- ]line\w*|tweak|a bit|slightly)\b|^\W*(?:(?:please|can you|could you|just) )?(?:fix|change|correct|bump|set|update) (?:the|a|this)\b/i;
const BROAD =
  /\b(?:all|every\w*|each|across|whole|entire|throughout|refactor\w*|migrat\w+|upgrade|implement\w*|plan|rest|these|those|them|comments|issues|errors|tests|build|lint|go ahead|do it)\b/i;

/** A small request has grown into edits across many unrelated files. */
export const unboundedHorizon: Detector = ({ event, session }) => {
  const { request, changes, seq } = session.turn;
  if (event.type !== 'tool' || event.call.editedPaths.length === 0 || !request) return undefined;
  const isNarrow = SMALL.test(request.text) || request.paths.some((path) => posix.extname(path) && !isProseFile(path));
  if (request.wordCount > SMALL_REQUEST_WORDS || !isNarrow || BROAD.test(request.text)) return undefined;
  const edited = filesOf(changes);
  if (edited.length < UNRELATED_FILES) return undefined;
  const isOnTopic = (text: string): boolean => shared(topicWords(text), request.topic).length > 0;
  const related = new Set(filesOf(changes.filter(({ detail }) => isOnTopic(detail))));
  const files = edited.filter(
    (path) => !isTestFile(path) && !isProseFile(path) && !related.has(path) && !isOnTopic(posix.parse(path).name),
  );
  const folders = [...new Set(files.map((path) => posix.dirname(path)))];
  if (files.length < UNRELATED_FILES || folders.length < FOLDERS) return undefined;
  const facts = `The request was ${quote(request.text, 140)}, and the turn has now edited ${edited.length} files, in ${latest(
    folders.map((folder) => code(folder)),
    220,
    ', ',
  )}.`;
  return {
    cause: 'unbounded_horizon',
    key: episodeKey('horizon', request.text, seq),
    text: `${facts} Finish what was asked, and check with the user before widening it further.`,
    evidence: [facts],
  };
};
