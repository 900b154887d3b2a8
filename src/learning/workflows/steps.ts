import { posix } from 'node:path';
import { isCheck, purposeOf, subcommands } from '../../analysis/programs.ts';
import type { SimpleCommand } from '../../analysis/shell.ts';
import { oneLine } from '../../base/text.ts';
import type { RecordedCall } from '../../protocol/tool-call.ts';
import { commandsOf, succeeded } from '../commands.ts';
import { callsIn, type Turn } from '../turns.ts';

/** Something a session did that could be part of a procedure. */
export interface Step {
  /** What it is, without what varies: `npm version`, `git tag`, `edit CHANGELOG.md`. */
  key: string;
  /** `routine` is everyday git, which every agent knows and which makes no procedure by itself. */
  kind: 'command' | 'check' | 'routine' | 'edit';
  words: string[];
  /** The folder that its command line changed to first, when that is inside the project. */
  folder?: string;
  /** `lost`: it failed and was never made good. */
  fate: 'ok' | 'lost';
  turn: number;
  /** The start of the request that it was done for. */
  request: string;
}

/** The latest steps of a very long session are enough to find its habits. */
const STEPS_LIMIT = 400;
const REQUEST_LIMIT = 160;

/** Housekeeping that says nothing of what was being done. */
const TRIVIA =
  /^(?:rm|rmdir|mkdir|touch|chmod|kill|pkill|killall|export|unset|source|\.|open|exit|perl|patch|apply_patch|clear|mv)$/;
const ROUTINE_GIT = /^git (?:add|commit|push|pull|fetch|checkout|switch|stash|restore|reset|rm|mv|config)$/;
const GH_ACTS = /^(?:create|merge|ready|edit|close|comment|review|upload|run|rerun)$/;
const INTERPRETER = /^(?:python[\d.]*|py|node|tsx|ts-node|ruby|php|(?:ba|z)?sh|pwsh)$/;
/** Programs whose subcommands come in pairs, and subcommands that need the next word to mean anything. */
const TWO_LEVELS = /^(?:gh|aws|az|gcloud|prisma|supabase)$/;
const LEADS_ON = /^(?:run|run-script|task|compose|buildx|tool|mod|pip|db|submodule|worktree|rollout|manage\.py)$/;
const PLAIN_WORD = /^[a-z][a-z:_-]*(?:2e|18n)?$/i;
/** Programs that take files or hosts, never a subcommand. */
const NO_SUBCOMMAND = /^(?:cp|ln|tar|zip|unzip|rsync|scp|ssh|pytest|mypy|pyright|eslint|black|isort|jest|tsc|psql)$/;
/** An edit to program code is the task itself; one to a changelog, manifest or schema can be a step around it. */
const PROGRAM_CODE = /\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|rb|php|cs|swift|[ch](?:pp)?|cc|vue|svelte|s?css|html|sh)$/;

function keyOf(command: SimpleCommand): string | undefined {
  const [program = '', option] = command.words;
  const [first = '', second = ''] = subcommands(command);
  if (INTERPRETER.test(program)) {
    if (option === '--test') return `${program} --test`;
    // An inline script is written for the occasion.
    if (command.input !== undefined || !/^[\w./-]+\.\w+$/.test(first)) return undefined;
    const script = posix.basename(first);
    return LEADS_ON.test(script) ? `${script} ${second}` : script;
  }
  if (/\.\w+$/.test(program) || NO_SUBCOMMAND.test(program) || !PLAIN_WORD.test(first)) return program;
  if (first === 'run' && /^(?:npm|pnpm|yarn|bun|mise)$/.test(program)) return `${program} ${second}`.trim();
  const paired = (TWO_LEVELS.test(program) || LEADS_ON.test(first)) && PLAIN_WORD.test(second);
  return paired ? `${program} ${first} ${second}` : `${program} ${first}`;
}

function acts(command: SimpleCommand): boolean {
  const [program = ''] = command.words;
  const [first, second = ''] = subcommands(command);
  if (program === 'gh') return GH_ACTS.test(second);
  if (program === 'git' && (first === 'tag' || first === 'worktree')) {
    return second !== '' && second !== 'list' && !command.words.some((word) => word === '-l' || word === '--list');
  }
  // `npm version` alone asks; with an argument it bumps.
  if (first === 'version' && second !== '') return true;
  const purpose = purposeOf(command);
  return purpose !== 'inspect' && purpose !== 'wait' && !TRIVIA.test(program);
}

type Action = Pick<Step, 'key' | 'kind' | 'words' | 'folder'>;

function actionsOf(call: RecordedCall): Action[] {
  const actions = call.editedPaths
    .filter((path) => !posix.isAbsolute(path) && (!PROGRAM_CODE.test(path) || /version/i.test(posix.basename(path))))
    .filter(() => call.kind === 'edit' || !commandsOf(call).some(acts))
    .map((path): Action => ({ key: `edit ${path}`, kind: 'edit', words: ['edit', path] }));
  let folder: string | undefined;
  for (const command of commandsOf(call)) {
    const [program, target = ''] = command.words;
    if (program === 'cd') folder = /^\w[\w./-]*$/.test(target) ? posix.join(folder ?? '', target) : undefined;
    const key = acts(command) ? keyOf(command) : undefined;
    if (!key) continue;
    const kind = ROUTINE_GIT.test(key)
      ? 'routine'
      : isCheck(purposeOf(command)) && purposeOf(command) !== 'run'
        ? 'check'
        : 'command';
    actions.push({ key, kind, words: command.written, folder });
  }
  return actions;
}

/** A session's steps in order, without reads, trivia, and failures that a later run made good. */
export function readSteps(turns: Turn[]): Step[] {
  const calls = turns.flatMap(({ events, request }, turn) => {
    const asked = oneLine(request.slice(0, 2 * REQUEST_LIMIT), REQUEST_LIMIT);
    return callsIn(events).map((call) => ({ call, turn, request: asked }));
  });
  const laterOk = new Set<string>();
  const steps: Step[] = [];
  for (const { call, turn, request } of calls.reverse()) {
    if (steps.length >= STEPS_LIMIT) break;
    const actions = actionsOf(call).reverse();
    const ok = succeeded(call);
    // Which command of a line failed is not known, so any of them passing later makes the line good.
    if (!ok && actions.some(({ key }) => laterOk.has(key))) continue;
    for (const action of actions) {
      if (ok) laterOk.add(action.key);
      const next = steps.at(-1);
      const repeated = next?.turn === turn && next.words.join(' ') === action.words.join(' ');
      if (!repeated || !ok) steps.push({ ...action, fate: ok ? 'ok' : 'lost', turn, request });
    }
  }
  return steps.reverse();
}
