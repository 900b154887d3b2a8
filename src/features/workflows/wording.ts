import { uniq } from 'es-toolkit';
import { truncate } from '../../base/text.ts';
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
const STEPS_IN_TITLE = 4;

const FORMATS = /\b(?:fmt|format|prettier|black|gofmt)\b/;

/** What a procedure is for, by the first of these signs that one of its commands shows. */
const AIMS: [string, RegExp][] = [
  ['Release', /\b(?:publish|release|goreleaser|twine upload|git tag|(?:npm|pnpm|yarn) version)\b/],
  ['Deploy', /\b(?:deploy|(?:terraform|tofu|kubectl) apply|rollout)\b/],
  ['Merge a pull request', /^gh pr merge$/],
  ['Open a pull request', /^gh pr create$/],
  ['Push a change', /^git push$/],
  ['Migrate', /migrat/],
];

export function slug(text: string): string {
  const joined = uniq(text.toLowerCase().match(/[a-z\d]+/g) ?? []).join('-');
  return joined.length <= NAME_LIMIT ? joined : joined.slice(0, NAME_LIMIT).replace(/-[^-]*$/, '');
}

/** The request under which each run ended. */
export function requestsOf({ runs }: Pattern): string[] {
  return runs.map(({ steps }) => steps.at(-1)?.request ?? '');
}

/** A step's key, with the `run` that the key of a package script leaves out. */
function labelOf({ key, words: [program, verb, script] }: Step): string {
  return verb === 'run' && key === `${program} ${script}` ? `${program} run ${script}` : key;
}

const listed = (items: string[]): string => new Intl.ListFormat('en-GB').format(items);

/** Names a procedure after what its steps do. The requests that led to it say "proceed" as often as anything. */
export function localWording({ runs }: Pattern): Wording {
  const steps = runs[0]?.steps ?? [];
  const notable = steps.filter(isNotable);
  // A procedure is known by where it ends.
  const last = uniq(notable.map(labelOf)).slice(-STEPS_IN_TITLE);
  const onlyChecks = notable.every(({ kind, key }) => kind === 'check' || FORMATS.test(key));
  const named = AIMS.find(([, sign]) => steps.some(({ key, kind }) => kind !== 'edit' && sign.test(key)))?.[0];
  const aim = named ?? (onlyChecks ? 'Check a change' : '');
  const occasion = onlyChecks
    ? 'a change in this project is ready to be checked'
    : `a task in this project calls for ${listed(last)}`;
  const verbs = last.map((label) => label.slice(label.lastIndexOf(' ') + 1).replace(/\.\w+$/, ''));
  return {
    name: slug(named ?? [onlyChecks ? 'check' : '', ...verbs].join(' ')) || 'workflow',
    title: truncate(aim ? `${aim}: ${listed(last)}` : `Run ${listed(last)}`, TITLE_LIMIT),
    description: `Goes through ${listed(uniq(steps.map(labelOf)))}, in that order. Use when ${occasion}.`,
    instructions: steps.map(() => ''),
    doneWhen: ['Every step has succeeded. If one fails, mend the cause and run it again before going on.'],
  };
}
