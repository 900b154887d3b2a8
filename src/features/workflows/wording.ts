import { truncate } from '../../base/text.ts';
import { topicWords } from '../../text/words.ts';
import { distinct, groupBy, top } from '../history/tally.ts';
import { isNotable } from './actions.ts';
import type { Pattern } from './mine.ts';
import type { Step } from './steps.ts';

/** The words around a workflow's steps. */
export interface Wording {
  name: string;
  title: string;
  description: string;
  /** One for each step; an empty one adds nothing. */
  instructions: string[];
  doneWhen: string[];
}

/** Leaves room in a skill's 64-character name for the suffix that avoids a clash. */
const NAME_LIMIT = 48;
export const TITLE_LIMIT = 100;
const TOPIC_WORDS = 2;
const STEPS_IN_TITLE = 4;

const FORMATS = /\b(?:fmt|format|prettier|black|gofmt)\b/;

export function slug(text: string): string {
  const joined = distinct(text.toLowerCase().match(/[a-z\d]+/g) ?? []).join('-');
  return joined.length <= NAME_LIMIT ? joined : joined.slice(0, NAME_LIMIT).replace(/-[^-]*$/, '');
}

/** The request under which each run ended. */
export function requestsOf({ runs }: Pattern): string[] {
  return runs.map(({ steps }) => steps.at(-1)?.request ?? '');
}

/** The words that two thirds of the requests share, in whatever form. */
function topicOf(requests: string[]): string {
  const stemOf = (word: string): string | undefined => [...topicWords(word)][0];
  const words = requests.flatMap((request) => {
    const said = (request.toLowerCase().match(/[\p{L}']{3,20}/gu) ?? []).filter(stemOf);
    return [...groupBy(said, stemOf).values()].map(([word]) => word);
  });
  const shared = [...groupBy(words, stemOf).values()].filter(({ length }) => length * 3 >= requests.length * 2);
  return top(shared, TOPIC_WORDS, ({ length }) => length)
    .map(([word]) => word)
    .join(' ');
}

/** A step's key, with the `run` that the key of a package script leaves out. */
function labelOf({ key, words: [program, verb, script] }: Step): string {
  return verb === 'run' && key === `${program} ${script}` ? `${program} run ${script}` : key;
}

const listed = (items: string[]): string => new Intl.ListFormat('en-GB').format(items);

/** What a procedure is about: checking, the topic of its requests, or failing both its last command. */
function purposeOf(pattern: Pattern, notable: Step[]): { name: string; heading: string; occasion: string } {
  if (notable.every(({ kind, key }) => kind === 'check' || FORMATS.test(key))) {
    return { name: 'check', heading: 'Check a change:', occasion: 'a change in this project is ready to be checked' };
  }
  const topic = topicOf(requestsOf(pattern));
  if (!topic)
    return { name: '', heading: 'Run', occasion: `a task in this project calls for ${notable.map(labelOf).at(-1)}` };
  const heading = `${topic.charAt(0).toUpperCase()}${topic.slice(1)}:`;
  return { name: topic, heading, occasion: `a request in this project is about "${topic}"` };
}

/** Names a procedure after its commands, and after what its requests had in common. */
export function localWording(pattern: Pattern): Wording {
  const steps = pattern.runs[0]?.steps ?? [];
  const notable = steps.filter(isNotable);
  const { name, heading, occasion } = purposeOf(pattern, notable);
  // A procedure is known by where it ends.
  const last = distinct(notable.map(labelOf)).slice(-STEPS_IN_TITLE);
  return {
    name:
      slug(
        [
          name,
          ...last.map((label) =>
            label
              .split(' ')
              .at(-1)
              ?.replace(/\.\w+$/, ''),
          ),
        ].join(' '),
      ) || 'workflow',
    title: truncate(`${heading} ${listed(last)}`, TITLE_LIMIT),
    description: `Goes through ${listed(distinct(steps.map(labelOf)))}, in that order. Use when ${occasion}.`,
    instructions: steps.map(() => ''),
    doneWhen: ['Every step has succeeded. If one fails, mend the cause and run it again before going on.'],
  };
}
