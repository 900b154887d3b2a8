import { uniq } from 'es-toolkit';
import { oneLine } from '../../base/text.ts';
import { groupBy, top } from '../history/tally.ts';
import type { WorkflowParameter } from './api.ts';
import type { Step } from './steps.ts';
import { slug } from './wording.ts';

export interface Template {
  steps: string[];
  parameters: WorkflowParameter[];
}

const EXAMPLES = 3;
/** A longer argument is a message or a script, written anew each time. */
const LONGEST_FIXED = 120;
const EXAMPLE_LIMIT = 60;

const VERSION = /(?<![\d.])\d{1,9}\.\d{1,9}\.\d{1,9}(?:-(?:alpha|beta|rc|pre|next|dev)[.\d]{0,9})?/;
const NEEDS_NO_QUOTES = /^[\w@%+=:,./*$~{}^>-]+$/;
const MESSAGE_OPTION = /^(?:-a?m|--message)$/;
/** What a value looks like, tried in order when no long option names it. */
const LOOKS: [string, RegExp][] = [
  ['number', /^\d+$/],
  ['bump', /^(?:major|minor|patch)$/],
  ['url', /^https?:\/\//],
  ['text', /\s/],
  ['path', /\/|\.[a-z]+$/i],
];

function shellWord(word: string, fixedPart = word): string {
  return NEEDS_NO_QUOTES.test(fixedPart) ? word : `"${word.replace(/["\\`]/g, '\\$&')}"`;
}

/** Names each thing that varies. The same values in another step are the same parameter. */
class Parameters {
  private readonly found: { name: string; values: (string | undefined)[] }[] = [];

  /** `values` has one entry for each run, absent where that run had another shape. */
  placeholder(wanted: string, values: (string | undefined)[]): string {
    const agrees = (known: (string | undefined)[]): boolean => {
      const both = values.flatMap((value, run) => (value && known[run] ? [value === known[run]] : []));
      return both.length > 0 && both.every(Boolean);
    };
    const known = this.found.find((parameter) => agrees(parameter.values));
    if (known) return `<${known.name}>`;
    const namesakes = this.found.filter(({ name }) => name.replace(/-\d+$/, '') === wanted).length;
    const name = namesakes > 0 ? `${wanted}-${namesakes + 1}` : wanted;
    this.found.push({ name, values });
    return `<${name}>`;
  }

  list(): WorkflowParameter[] {
    return this.found.map(({ name, values }) => ({
      name,
      examples: uniq(values.flatMap((value) => example(value ?? '') || [])).slice(0, EXAMPLES),
    }));
  }
}

/** A message passed as `$(cat <<'EOF'` starts on its second line. */
function example(value: string): string {
  const lines = value.split('\n');
  return oneLine(lines[value.startsWith('$(cat <<') ? 1 : 0] ?? '', EXAMPLE_LIMIT);
}

function nameFor(key: string, previous: string, values: string[]): string {
  if (MESSAGE_OPTION.test(previous) && key.startsWith('git ')) return 'message';
  if (/^git (?:checkout|switch|push|pull|merge|rebase)$/.test(key)) return 'branch';
  const looks = LOOKS.find(([, shape]) => values.every((value) => shape.test(value)))?.[0];
  const option = /^--([a-z][a-z-]*)$/.exec(previous)?.[1];
  return looks === 'path' ? looks : (option ?? looks ?? 'value');
}

function wordAt(key: string, previous: string, column: (string | undefined)[], parameters: Parameters): string {
  const values = column.filter((value) => value !== undefined);
  const [first = ''] = values;
  const fits = first.length <= LONGEST_FIXED && !first.includes('\n');
  if (fits && values.every((value) => value === first)) return shellWord(first);

  const frame = first.replace(VERSION, '\0');
  if (fits && frame !== first && values.every((value) => value.replace(VERSION, '\0') === frame)) {
    const versions = column.map((value) => value?.match(VERSION)?.[0]);
    return shellWord(frame.replace('\0', parameters.placeholder('version', versions)), first);
  }
  const [assignment = '', name = ''] = /^-{0,2}([A-Za-z][\w-]*)=/.exec(first) ?? [];
  if (assignment && values.every((value) => value.startsWith(assignment))) {
    const assigned = column.map((value) => value?.slice(assignment.length));
    return assignment + parameters.placeholder(name.toLowerCase(), assigned);
  }
  const placeholder = parameters.placeholder(nameFor(key, previous, values), column);
  return values.some((value) => /\s/.test(value)) ? `"${placeholder}"` : placeholder;
}

const shapeOf = ({ words }: Step): string => words.map((word) => /^-[\w-]*/.exec(word)?.[0] ?? '_').join(' ');

/** One step as most runs wrote it or, when they disagree on its very shape, as all of them began it. */
function commandOf(runs: [Step, ...Step[]], parameters: Parameters): string {
  const [usual = runs] = top(groupBy(runs, shapeOf).values(), 1, ({ length }) => length);
  const [{ key, words }] = usual;
  if (usual.length * 2 > runs.length && key !== 'git add') {
    const columns = words.map((_, at) => runs.map((run) => (usual.includes(run) ? run.words[at] : undefined)));
    return columns.map((column, at) => wordAt(key, words[at - 1] ?? '', column, parameters)).join(' ');
  }
  const differs = words.findIndex((word, at) => runs.some((run) => run.words[at] !== word));
  const shared = words.slice(0, differs < 0 ? words.length : differs);
  // Runs that start differently, as through two wrappers, have no beginning in common: the usual start stands for all.
  const verb = key.split(' ').at(-1) ?? '';
  if (!shared.join(' ').includes(verb)) {
    const startOf = (run: Step): string =>
      run.words.slice(0, run.words.findIndex((word) => word.includes(verb)) + 1).join(' ');
    const [alike = runs] = top(groupBy(runs, startOf).values(), 1, ({ length }) => length);
    if (alike.length < runs.length) return commandOf(alike, parameters);
  }
  const rests = runs.map((run) =>
    run.words
      .slice(shared.length)
      .map((word) => shellWord(word))
      .join(' '),
  );
  const rest = rests.some(Boolean)
    ? [parameters.placeholder(key === 'git add' ? 'files' : `${slug(verb)}-arguments`, rests)]
    : [];
  return [...shared.map((word) => shellWord(word)), ...rest].join(' ');
}

/** The folder of two runs in three, or else a parameter. */
function folderOf(runs: Step[], parameters: Parameters): string {
  const folders = runs.map(({ folder }) => folder ?? '.');
  const usual = folders.find((folder) => folders.filter((other) => other === folder).length * 3 >= runs.length * 2);
  return usual === undefined ? parameters.placeholder('folder', folders) : shellWord(usual);
}

/** Writes a sequence's steps once, with a parameter wherever its runs differ. */
export function templateOf(runs: Step[][]): Template {
  const parameters = new Parameters();
  const steps = (runs[0] ?? []).map((step, index) => {
    if (step.kind === 'edit') return step.key;
    const column: [Step, ...Step[]] = [step, ...runs.slice(1).flatMap((run) => run[index] ?? [])];
    const command = commandOf(column, parameters);
    const folder = folderOf(column, parameters);
    return folder !== '.' ? `(cd ${folder} && ${command})` : command;
  });
  return { steps, parameters: parameters.list() };
}
