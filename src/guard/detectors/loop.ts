import { guessFailure } from '../../analysis/failures.ts';
import { operands } from '../../analysis/shell.ts';
import { likeness } from '../../analysis/words.ts';
import type { Finding } from '../../protocol/verdict.ts';
import { episodeKey } from '../keys.ts';
import { callText, errorText } from '../phrases.ts';
import { isPolling, waits } from '../polling.ts';
import type { Detector } from '../scene.ts';
import type { Agent, SessionState } from '../state/session.ts';
import { changesAnything, type Step } from '../state/step.ts';

/** A second try can be a fair check for a fluke; a third is not. */
const REPEATS = 3;
/** A call that works is often needed again later, so spread out it takes more, and other signs of trouble. */
const SCATTERED_REPEATS = 5;
/** The share of their words that two calls have in common when one is the other reworded. Arguments share their names anyway. */
const NEARLY_SAME = { command: 0.6, arguments: 0.85 };
/** Shorter outputs, such as "ok" or nothing, are alike for different calls. */
const TELLING_OUTPUT = 80;
/** Clients refuse each edit of a batch until the file has been read, which is one mistake. */
const UNREAD_FILE = /not been read|must read/i;

/** A failed edit's message quotes the text it looked for, so only its first line is the result. */
function resultOf({ call }: Step): string {
  if (call.check?.passed === false)
    return call.check.failures.map(({ signature }) => signature).join() + call.check.failureCount;
  return call.kind === 'edit' && call.failed ? (call.output?.split('\n', 1)[0] ?? '') : call.outputHash;
}

const wordsOf = ({ print }: Step): Set<string> => new Set(print.match(/[\p{L}\d_.]+/gu));
const withoutOptions = ({ commands }: Step): string =>
  commands.flatMap(({ words }) => words.filter((word) => !word.startsWith('-'))).join(' ');

/** The name that a search looks for: the longest word of its pattern, unless that is a path. */
function soughtBy({ call, commands }: Step): string | undefined {
  const search = commands.find(({ words }) => /^(?:e?grep|rg|ag)$/.test(words[0] ?? ''));
  const pattern = call.kind === 'search' ? call.command?.replace(/ \S+=\S*/g, '') : search && operands(search)[0];
  if (pattern?.includes('/')) return undefined;
  const names = pattern
    ?.toLowerCase()
    .replaceAll('_', '')
    .match(/[\p{L}\d]+/gu);
  return names?.sort((a, b) => b.length - a.length)[0];
}

function asksTheSame(a: Step, b: Step): boolean {
  if (a.print === b.print) return true;
  const { kind, name, path, failed, output = '', outputChars } = a.call;
  if (name !== b.call.name && kind !== 'shell') return false;
  if (kind === 'edit') return failed && path === b.call.path && !UNREAD_FILE.test(output);
  const onlyLooks = kind === 'search' || (kind === 'shell' && a.purposes.every((purpose) => purpose === 'inspect'));
  if (!failed && outputChars < TELLING_OUTPUT)
    return onlyLooks && soughtBy(a) !== undefined && soughtBy(a) === soughtBy(b);
  if (kind === 'shell' && !a.commands.some(({ input }) => input) && withoutOptions(a) === withoutOptions(b))
    return true;
  // Passing checks of different files print the same.
  return path === b.call.path && !a.call.check?.passed && likeness(wordsOf(a), wordsOf(b)) >= NEARLY_SAME[kind === 'shell' ? 'command' : 'arguments'];
}

/** The calls like the last one since anything last changed, and how many other calls came between them. */
function repeatsOf(last: Step, window: Step[]): { repeats: Step[]; between: number } {
  const isRepeat = (step: Step): boolean => resultOf(step) === resultOf(last) && asksTheSame(last, step);
  const isFresh = (step: Step): boolean =>
    waits(step) || (step.print === last.print ? !isRepeat(step) : changesAnything(step));
  const stretch = window.slice(window.findLastIndex(isFresh) + 1);
  const repeats = stretch.filter(isRepeat);
  const from = stretch.indexOf(repeats.at(-REPEATS) ?? last);
  return { repeats, between: stretch.length - from - REPEATS };
}

/** The same call, or nearly, keeps getting the same result while nothing changes. */
export function loopIn(agent: Agent, session: SessionState, agentId?: string): Finding | undefined {
  const last = agent.window.at(-1);
  if (!last?.print || last.missing) return undefined;
  const { call } = last;
  // What worked is fair to do again when the user asks again.
  const window = call.failed
    ? agent.window
    : agent.window.filter(({ seq }) => seq > session.turn.seq || !session.turn.prompted);
  const { repeats, between } = repeatsOf(last, window);
  if (repeats.length < REPEATS || isPolling(last, session.turn.request)) return undefined;
  const scattered = !call.failed && between > 0;
  if (scattered && (repeats.length < SCATTERED_REPEATS || agent.reading.state === 'stable')) return undefined;

  const [first = last] = repeats;
  const exact = repeats.every(({ print }) => print === last.print);
  const error = call.failed ? (call.check?.failures[0] ?? guessFailure((call.output ?? '').split('\n'))) : undefined;
  const outcome = error
    ? `failed the same way each time: ${errorText(error.message)}`
    : 'gave the same result each time';
  const facts = `${callText(call)} has run ${repeats.length} times${exact ? '' : ', with small variations,'} and ${outcome}`;
  return {
    cause: 'loop',
    key: episodeKey('loop', error?.signature ?? first.print, session.taskSeq, agentId),
    text: `${facts}. Nothing was changed in between, so running it again will show nothing new.`,
    evidence: [`${facts}.`],
  };
}

export const loop: Detector = ({ event, agent, session }) =>
  event.type === 'tool' && agent.window.at(-1)?.seq === event.seq ? loopIn(agent, session, event.agentId) : undefined;
