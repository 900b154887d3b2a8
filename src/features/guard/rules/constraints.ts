import { LRUCache } from 'lru-cache';
import type { CheckResult } from '../../../protocol/tool-call.ts';
import { isPath } from '../../../text/symbols.ts';
import { anyOf } from '../../capsules/extract/cues.ts';
import { optionsIn } from '../../capsules/extract/options.ts';
import { rivalsOf, TOOL, toolName } from './tools.ts';

export type GitAction = 'commit' | 'push';

/** What a rule's words ask of tool calls. */
export type Constraint =
  /** A program not to run, or a package not to install. */
  | { kind: 'tool'; name: string; instead?: string }
  | { kind: 'branch'; action: GitAction; branch: string }
  /** A command, by words that it must all have. */
  | { kind: 'command'; words: string[] }
  | { kind: 'path'; pattern: string }
  /** The only files that may be edited, if any. */
  | { kind: 'only'; patterns: string[] }
  /** A kind of check not to run. */
  | { kind: 'check'; check: string }
  /** Something not to write, such as `console.log`. */
  | { kind: 'code'; text: string }
  /** A kind of check, or a command, that comes before a git action. */
  | { kind: 'check-first'; action: GitAction; check: CheckResult['kind'] | { command: string } };

const FORBIDS = /\b(?:never|don't|do not|must not|mustn't|should not|shouldn't|avoid|no|stop)\b/i;
/** A call does not show whether the user was asked or an exception holds, so such a rule is not checked. */
const CONDITIONAL = /\b(?:unless|except|without|until|if|when|only (?:in|for|on))\b/i;
const BRANCH =
  /\b(?:to|on|onto|into) (?:the )?(?:`([\w./-]+)`|(main|master|trunk|develop|dev|production|prod|staging|release)\b)(?: or `?([\w./-]+))?/i;
/** "Never commit secrets to main" does not close the branch. */
const WHOLE_BRANCH =
  /\b(?:commit|push)\w* (?:(?:directly|straight|changes|code|anything|or merge) )*(?:to|on|onto|into)\b/i;
/** "bun for scripts" and "no docker in CI" hold for a part of the work, which a call does not show. */
const PARTIAL =
  /\b(?:for|in) (?!(?:this|the|our|all) (?:repo|project|code)|everything|(?:the )?(?:install|package|dep|test(?:s|ing)?\W*$|lint|build|python|node|container))/i;
/** Only what cannot be an ordinary word in a comment is looked for in edits. */
const CODE = /\w\.\w|\w\(|^@ts-/;
const GLOB = /^(?=.*(?:\*|\{.*,|\?.))(?=.*[./])[\w.*?/{},[\]@-]+$/;
const CHANGING = /\b(?:edit|modify|change|touch|overwrite|write to|hand-edit)\w*\b(.*)/i;
const BEFORE = /\b(?:before|prior to) (?:(?:you|we|I|every|each|any|a) )*(?:git )?(commit|push)/i;
const WITHOUT = /\b(commit|push)\w*\b.{0,30}\bwithout (?:first )?(?:running|passing|linting|testing)/i;
const CHECKS: [CheckResult['kind'], RegExp][] = [
  ['lint', /\blint/i],
  ['test', /\btest/i],
  ['types', /\btype[- ]?check|\btsc\b|\bmypy\b/i],
  ['build', /\bbuild/i],
];
/** Commands that people forbid in words of their own. */
const PHRASES: [RegExp, string][] = [
  [/\bforce[- ]?push|\bpush (?:with )?(?:--)?force/i, 'git push --force'],
  [/--no-verify|\b(?:skip|bypass)\w* (?:the )?(?:git |pre-commit |commit )?hooks/i, 'git --no-verify'],
  [/(?:never|don't|do not) (?:git )?amend\b/i, 'git commit --amend'],
  [/(?:never|don't|do not) (?:git )?rebase\W*$/i, 'git rebase'],
  [/\bhard[- ]reset/i, 'git reset --hard'],
];
const RUNS = anyOf(
  /\b(?:run|use|call|execute|do)(?:n?ing)? `([^`]+ [^`]+)`/,
  /\b(?:run|execute) `([^`]+)`/,
  /\b(?:run|use) ((?:git|rm|npm|yarn|pnpm|pip|docker|kubectl|terraform) (?!(?:here|in|on|for|again|anymore|or)\b)[\w. -]+?)(?= (?:here|in|on|again|because|ever)\b|[,;]|\.?$)/,
);

export function branchesIn(text: string): string[] {
  return (BRANCH.exec(text)?.slice(1) ?? []).filter(Boolean).map((name) => name.replace(/\.$/, ''));
}

export function gitActionsIn(text: string): GitAction[] {
  return (['commit', 'push'] as const).filter((action) => new RegExp(`\\b${action}`, 'i').test(text));
}

function checksFirst(text: string): Constraint[] {
  const action = (FORBIDS.test(text) ? WITHOUT : BEFORE).exec(text)?.[1]?.toLowerCase() as GitAction | undefined;
  if (!action) return [];
  const commands = [...text.matchAll(/`([^`]+)`/g)].map(([, command = '']) => ({ command }));
  const checks = commands.length > 0 ? commands : CHECKS.filter(([, name]) => name.test(text)).map(([kind]) => kind);
  return checks.map((check) => ({ kind: 'check-first', action, check }));
}

function prohibitions(text: string): Constraint[] {
  // What follows "never X, …" says what to do instead.
  const forbidden = text.slice(text.search(FORBIDS)).split(/[,;] (?!or )| - | because /)[0] ?? '';
  const branches = branchesIn(forbidden);
  const command = RUNS.exec(forbidden)?.slice(1).find(Boolean) ?? PHRASES.find(([words]) => words.test(forbidden))?.[1];
  if (command) return [{ kind: 'command', words: [...command.split(' '), ...branches.slice(0, 1)] }];
  const onBranch = gitActionsIn(WHOLE_BRANCH.test(forbidden) ? forbidden : '').flatMap((action) =>
    branches.map((branch): Constraint => ({ kind: 'branch', action, branch })),
  );
  return [...onBranch, ...changedPathsIn(forbidden).map((pattern): Constraint => ({ kind: 'path', pattern }))];
}

/** The files and folders that a sentence speaks of changing. */
export function changedPathsIn(text: string): string[] {
  const object = CHANGING.exec(text)?.[1] ?? '';
  const words = object.replace(/([\w.-]+)`? (?:folder|directory|dir)\b/g, '$1/').split(/(?:[\s`"']|,(?![\w.,]*\}))+/);
  const names = words.map((word) => word.replace(/\.$/, '').replace(/^\.\//, ''));
  return names.filter((name) => isPath(name) || /^[\w.*/-]+\/$/.test(name) || GLOB.test(name));
}

/** The known tool that a sentence says to use. */
export function toolChosenIn(text: string): string | undefined {
  const name = TOOL.exec(optionsIn(text).chosen ?? '');
  return name?.index === 0 || name?.input.startsWith('`') ? toolName(name[0]) : undefined;
}

function toolChoices(text: string): Constraint[] {
  if (PARTIAL.test(text)) return [];
  const instead = toolChosenIn(text);
  const named = optionsIn(text).rejected.filter((name) => /^`?[\w@./()-]+`?$/.test(name));
  const code = named.map((name) => name.replace(/`|\)/g, '')).filter((name) => CODE.test(name));
  const isAllowedToo = (rival: string): boolean => new RegExp(`\\b${instead} (?:and|or) ${rival}\\b`, 'i').test(text);
  const rivals = rivalsOf(instead ?? '').filter((rival) => !isAllowedToo(rival));
  return [
    ...code.map((written): Constraint => ({ kind: 'code', text: written })),
    ...[...new Set([...named.map(toolName), ...rivals])].map((name): Constraint => ({ kind: 'tool', name, instead })),
  ];
}

function parse(rule: string): Constraint[] {
  const text = rule.replace(/’/g, "'").replace(/\b(don't|do not) ever\b/i, 'never');
  const first = checksFirst(text);
  if (first.length > 0 || CONDITIONAL.test(text)) return first;
  const forbidden = FORBIDS.test(text) ? prohibitions(text) : [];
  return forbidden.length > 0 ? forbidden : toolChoices(text);
}

/** Every call is checked against every rule, so each is parsed once. */
const parsed = new LRUCache<string, Constraint[]>({ max: 1000, memoMethod: (rule) => parse(rule) });

/** Empty for a rule that no tool call can be checked against, such as one about style. */
export function constraintsOf(rule: string): Constraint[] {
  return parsed.memo(rule);
}
