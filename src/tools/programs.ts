import type { CheckResult } from '../protocol/tool-call.ts';
import { operands, type SimpleCommand } from './shell.ts';

/** What a command is for: a kind of check, or `inspect` (only looks), `wait`, or `chore` (changes something). */
export type Purpose = CheckResult['kind'] | 'inspect' | 'wait' | 'chore';

const PROGRAMS: Record<Purpose, string> = {
  test: `pytest py.test unittest nose2 nosetests tox nox jest vitest mocha ava tap karma jasmine rspec phpunit pest
    ctest gotestsum ginkgo bats behave`,
  types: 'tsc tsgo vue-tsc svelte-check mypy pyright basedpyright ty pyre pyrefly flow',
  lint: `eslint oxlint biome stylelint ruff flake8 pylint pycodestyle golangci-lint staticcheck shellcheck rubocop
    clang-tidy cppcheck ktlint detekt checkstyle swiftlint phpstan pre-commit markdownlint hadolint actionlint
    markdownlint-cli2 tflint yamllint bandit`,
  build: `gcc g++ cc c++ clang clang++ javac kotlinc scalac rustc swiftc ninja cmake msbuild xcodebuild webpack rollup
    esbuild tsup py_compile compileall sphinx-build`,
  run: 'pip pip3 apt apt-get brew',
  inspect: `cat head tail less more nl bat ls dir tree find fd grep egrep fgrep rg ag ack wc sort uniq cut tr awk sed jq
    yq diff cmp comm file stat du df pwd which whereis type echo printf test [ [[ true false : date whoami id uname
    printenv ps pgrep lsof ss netstat xxd od hexdump strings md5 md5sum shasum sha256sum basename dirname realpath
    readlink column xargs tee cd pushd popd set for read man curl wget gh Get-Content Get-ChildItem Select-String`,
  wait: 'sleep wait watch Start-Sleep',
  chore: `git rm rmdir mv cp mkdir touch ln chmod chown patch apply_patch perl tar zip unzip kill pkill killall export
    unset source . open exit prettier black isort gofmt goimports rustfmt clang-format`,
};
const BY_PROGRAM = new Map(
  Object.entries(PROGRAMS).flatMap(([purpose, names]) => names.split(/\s+/).map((name) => [name, purpose as Purpose])),
);

/** Programs whose first operands name a task, as in `npm run test:unit` or `./gradlew clean check`. */
const TASK_RUNNER =
  /^(?:npm|pnpm|yarn|bun|deno|mise|just|task|turbo|nx|lerna|g?make|rake|mix|go|cargo|mvnw?|gradlew?|ant|sbt|bazel|meson|dotnet|swift|zig|flutter|dart|composer|next|vite|ng|astro|playwright|cypress|rails|django(?:-admin)?|docker|act)$/;
const INTERPRETER = /^(?:python[\d.]*|py|node|tsx|ts-node|ruby|php|java|(?:ba|z)?sh|pwsh)$/;
/** Tried in order on a task's or script's name, split into words. */
const TASKS: [RegExp, Purpose][] = [
  [/\b(?:typecheck|type check|check types|types|tsc|mypy|pyright)\b/, 'types'],
  [/\b(?:lint|eslint|clippy|vet|checkstyle|analyze|(?:fmt|format) check)\b/, 'lint'],
  [/\b(?:tests?|runtests|pytest|nextest|jest|vitest|spec|e2e|coverage|check|verify|validate)\b/, 'test'],
  [/\b(?:build|compile|package|assemble|bundle)\b/, 'build'],
  [/\b(?:fmt|format|clean|tidy)\b/, 'chore'],
];
const CHANGES_SETUP = /^(?:i|install|ci|add|remove|rm|uninstall|update|upgrade|get|sync|pull)$/;
const PACKAGE_MANAGER = /^(?:pip3?|pipx|uv|poetry|conda|gem|bundle|apt(?:-get)?|brew|rustup|nvm)$/;
const REFRESHES =
  /^(?:\w+:)?(?:generate|codegen|migrate|makemigrations|seed|restart|reload|rebuild|reset|prune|up|use)$/;
const GIT_MENDS =
  /^(?:checkout|switch|restore|reset|revert|stash|clean|pull|merge|rebase|apply|cherry-pick|submodule)$/;
/** These set up the shell or lay out code, and mend nothing. */
const CHANGES_NOTHING =
  /^(?:source|\.|export|unset|open|exit|mkdir|prettier|black|isort|\w+fmt|goimports|clang-format)$/;
const ONLY_ASKS = /^(?:ls|list|view|info|show|why|outdated|version|env|doc|help|freeze|ps|logs|images|inspect|tree)$/;
const ASKING_OPTION = /^(?:--help|--version|--collect-only|--co|--markers|--fixtures|--list(?:Tests)?|--dry-run)$/;
const GIT_ASKS = /^(?:status|diff|log|show|blame|grep|branch|remote|ls-\w+|rev-\w+|cat-file|describe|reflog|fsck)$/;
/** Options whose value would otherwise be taken for the task. */
const PLACE_OPTION = /^(?:-C|-c|-F|--prefix|--filter|--cwd|--dir|--workspace|--manifest-path|-pl|-f)$/;

function purposeOfName(name: string): Purpose | undefined {
  const words = name.replace(/([a-z])(?=[A-Z])/g, '$1 ').replace(/[^A-Za-z\d]+/g, ' ');
  return TASKS.find(([pattern]) => pattern.test(words.toLowerCase()))?.[1];
}

/** The subcommand and what follows it: `commit` in `git -C app commit`. */
export function subcommands({ words }: SimpleCommand): string[] {
  return words.filter((word, at) => at > 0 && !word.startsWith('-') && !PLACE_OPTION.test(words[at - 1] ?? ''));
}

function purposeOfTask(command: SimpleCommand): Purpose {
  const [program = ''] = command.words;
  const tasks = subcommands(command);
  const [first = '', second = ''] = tasks;
  if (/^(?:mvnw?|gradlew?|g?make|ant|sbt)$/.test(program)) {
    // `mvn clean install` builds, and the cleaning is only a start.
    const goals = tasks.length > 1 ? tasks.filter((task) => task !== 'clean') : tasks;
    return tasks.length === 0 || first === 'all' ? 'build' : (purposeOfName(goals.join(' ')) ?? 'build');
  }
  if (program === 'cargo' && first === 'check') return 'types';
  if (first === 'fmt' && command.words.includes('--check')) return 'lint';
  if (program === 'npm' && first === 't') return 'test';
  if (/^(?:go|cargo|dotnet|docker|swift)$/.test(program))
    return purposeOfName(/^(?:\+.*|xtask)$/.test(first) ? second : first) ?? 'run';
  const task = /^(?:run|run-script|task)$/.test(first) ? second : first;
  const tool = BY_PROGRAM.get(task);
  return tool && isCheck(tool) ? tool : (purposeOfName(task) ?? 'run');
}

function purposeOfScript(command: SimpleCommand): Purpose {
  if (command.words.includes('--test')) return 'test';
  if (command.input !== undefined || command.words.some((word) => /^-[cep]$/.test(word) && word === command.words[1])) {
    return 'run';
  }
  const [script = '', task] = operands(command);
  if (task === 'test' || /junit/i.test(script)) return 'test';
  return purposeOfName(script.slice(script.lastIndexOf('/') + 1)) === 'test' && /test|spec/.test(script)
    ? 'test'
    : 'run';
}

export function purposeOf(command: SimpleCommand): Purpose {
  const { words } = command;
  const [program = ''] = words;
  const [first = ''] = subcommands(command);
  if (!program || words.some((word) => ASKING_OPTION.test(word))) return 'inspect';
  if (program === 'git') return GIT_ASKS.test(first) ? 'inspect' : 'chore';
  const known = BY_PROGRAM.get(program);
  if (known === 'chore' && words.includes('--check')) return 'lint';
  if (known === 'lint' && first === 'format' && !words.includes('--check')) return 'chore';
  if (program === 'xcodebuild' && words.includes('test')) return 'test';
  if (known) return known;
  if (/^(?:terraform|tofu)$/.test(program) && /^(?:validate|fmt|test)$/.test(first))
    return first === 'test' ? 'test' : first === 'validate' || words.includes('-check') ? 'lint' : 'chore';
  if (INTERPRETER.test(program)) return /^\S+ -v$/i.test(words.join(' ')) ? 'inspect' : purposeOfScript(command);
  if (ONLY_ASKS.test(first)) return 'inspect';
  if (CHANGES_SETUP.test(first) && !/^(?:mvnw?|g?make)$/.test(program)) return 'run';
  if (TASK_RUNNER.test(program)) return purposeOfTask(command);
  // A scratch build of the project's own program is often given a name such as `app-test`.
  return command.written.includes(`/tmp/${program}`) ? 'run' : (purposeOfName(program) ?? 'run');
}

export function isCheck(purpose: Purpose): purpose is CheckResult['kind'] {
  return purpose !== 'inspect' && purpose !== 'wait' && purpose !== 'chore';
}

/** Whether a command that edits no file can still mend something, as an install, a restart or a checkout can. */
export function isRemedy(command: SimpleCommand): boolean {
  const [program = ''] = command.words;
  const [first = '', second = ''] = subcommands(command);
  const purpose = purposeOf(command);
  if (program === 'git') return GIT_MENDS.test(first) && !/^(?:list|status|show)$/.test(second);
  if (purpose === 'chore')
    return !CHANGES_NOTHING.test(program) && ![first, second].some((word) => /^(?:fmt|format)/.test(word));
  if (purpose !== 'run') return false;
  const manages = TASK_RUNNER.test(program) || PACKAGE_MANAGER.test(program);
  return [first, second].some((word) => REFRESHES.test(word) || (manages && CHANGES_SETUP.test(word)));
}
