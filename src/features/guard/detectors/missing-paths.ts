import { posix } from 'node:path';
import { distance } from 'fastest-levenshtein';
import { isProseFile } from '../../../session/change.ts';
import type { Step } from '../../../session/step.ts';
import type { Request } from '../../../text/read-prompt.ts';
import { episodeKey } from '../keys.ts';
import { code, latest } from '../phrases.ts';
import type { Detector, ProjectFiles } from '../scene.ts';

/** One or two wrong guesses are how anyone finds their way round a project. */
const MISSES = 3;
/** The share of a name's letters that may differ in a near match. */
const NAME_TOLERANCE = 0.34;
const PATHS_LIMIT = 200;
const HINTS_LIMIT = 280;
/** Of what lies outside the project, nothing is known that would help. */
const OUTSIDE = /^(?:[/~]|\.$)/;
const ASKS_FOR_FILE = /\b(?:create|add|new|write|make|generate|scaffold)\b/i;

/** Asking whether something is there, or looking for optional configuration, is not losing one's way. */
function isProbe({ commands, missing = '' }: Step, request: Request | undefined): boolean {
  const name = posix.basename(missing);
  if (request && ASKS_FOR_FILE.test(request.text) && request.symbols.has(name)) return true;
  return commands.some(({ words, joint }) => joint === '||' || /^(?:ls|test|stat|rm|find)$/.test(words[0] ?? ''));
}

function isOptional(path: string): boolean {
  return isProseFile(path) || /(?:^|\/)\.|\.(?:json|toml|ya?ml|cfg|ini)$|config|^[^.]*$/.test(path);
}

/** The paths that the agent has lately used in vain, unless it went on to create them. */
export function recentMisses(window: Step[], request: Request | undefined): Step[] {
  const misses = window.filter((step) => step.missing && !OUTSIDE.test(step.missing) && !isProbe(step, request));
  const created = new Set(window.flatMap(({ call }) => call.editedPaths));
  const standing = misses.filter(({ missing = '' }) => !created.has(missing));
  const paths = new Set(standing.map(({ missing = '' }) => missing));
  const looksAround =
    paths.size === standing.length && standing.every(({ missing = '', call }) => isOptional(missing) && !call.check);
  return standing.length >= MISSES && !looksAround ? standing : [];
}

/** The file that a path was probably meant to be: one with nearly its name, and among those the nearest path. */
function nearMatch(path: string, files: string[]): string | undefined {
  const stem = (file: string): string => posix.parse(file).name.toLowerCase().replace(/[-_]/g, '');
  const name = stem(path);
  const isBelow = (file: string): boolean => file.startsWith(`${posix.dirname(path)}/`);
  const cost = (file: string): number =>
    (2 * distance(stem(file), name) + Number(!isBelow(file))) * path.length + distance(file, path);
  const near = files.filter((file) => {
    const other = stem(file);
    return (
      file !== path &&
      (distance(other, name) <= name.length * NAME_TOLERANCE || (other.length > 3 && name.startsWith(other)))
    );
  });
  return near.sort((a, b) => cost(a) - cost(b))[0];
}

function hint({ missing = '', call }: Step, files: ProjectFiles, known: string[]): string | undefined {
  const fromRoot = known.includes(missing) || files.exists(missing);
  if (fromRoot)
    return call.kind === 'shell'
      ? `${code(missing)} exists from the project's root, so the shell is in another folder`
      : undefined;
  const match = posix.extname(missing) ? nearMatch(missing, known) : undefined;
  return match && `${code(match)} exists`;
}

/** Where the latest missing paths probably are. `used` are paths that calls have found. */
export function hintsFor(misses: Step[], used: string[], files: ProjectFiles): string[] {
  const distinct = [...new Map(misses.map((step) => [step.missing, step])).values()];
  const known = [...new Set([...used, ...files.list()])];
  return [...new Set(distinct.slice(-MISSES).flatMap((step) => hint(step, files, known) ?? []))];
}

export function describeMisses(misses: Step[]): string {
  const paths = [...new Set(misses.map(({ missing = '' }) => code(missing)))];
  return `${misses.length} recent calls used paths that do not exist: ${latest(paths, PATHS_LIMIT, ', ')}.`;
}

/** The agent keeps using paths that do not exist. */
export const missingPaths: Detector = ({ event, agent, session, files }) => {
  if (event.type !== 'tool' || !session.step?.missing) return undefined;
  const misses = recentMisses(agent.window, session.turn.request);
  if (misses.at(-1)?.seq !== event.seq) return undefined;
  const used = agent.window.flatMap(({ call }) => (call.path && !call.failed ? call.path : []));
  const hints = hintsFor(misses, used, files);
  const facts = describeMisses(misses);
  const advice =
    hints.length > 0
      ? latest(hints, HINTS_LIMIT)
      : 'Check the working folder and list its files before using another path';
  return {
    cause: 'drift',
    key: episodeKey('missing', misses[0]?.missing ?? '', session.taskSeq, event.agentId),
    text: `${facts} ${advice}.`,
    evidence: [facts, ...hints],
    sinceTsMs: (hints.length > 0 ? agent.window : misses)[0]?.tsMs,
  };
};
