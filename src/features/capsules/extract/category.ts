import { QUESTION } from './cues.ts';

export const CATEGORIES = [
  'decision',
  'fix',
  'feature',
  'refactor',
  'test',
  'docs',
  'config',
  'review',
  'git',
  'question',
  'other',
] as const;
export type Category = (typeof CATEGORIES)[number];

/** What a request's words say of its kind. The first match wins. */
const BY_REQUEST: [Category, RegExp][] = [
  ['review', /(?<![\w-])(?:reviews?|audit)\b/i],
  [
    'fix',
    /\b(?:fix\w*|bugs?|broken?|crash\w*|fail\w*|errors?|wrong|regression|still (?:not|doesn't|can't)|(?:not|doesn't|isn't) work\w*)\b/i,
  ],
  ['git', /^(?:\S+ ){0,3}(?:commit|push|rebase|merge|cherry-pick|(?:open|create) (?:a |the )?(?:PR|pull request))\b/i],
  ['refactor', /\b(?:refactor\w*|renam\w+|clean ?up|simplif\w+|extract|reorgani[sz]e|restructure|dedup\w*)\b/i],
  ['test', /\b(?:tests?|coverage)\b/i],
  ['docs', /\b(?:docs?|document\w*|readme|changelog)\b/i],
];
/** What it says when every file changed is of one kind. */
const BY_FILES: [Category, RegExp][] = [
  ['docs', /\.(?:mdx?|rst|txt)$/],
  ['test', /(?:^|[/._-])(?:tests?|spec)[/._-]/],
  ['config', /\.(?:json|ya?ml|toml|ini|conf|lock)$|(?:^|\/)(?:\.[^/]+|Dockerfile|Makefile)$|\.config\.\w+$/],
];

/** The kind of a turn that holds no stated choice. */
export function categoryOf(intent: string, paths: string[], foundCause: boolean): Category {
  const byRequest = BY_REQUEST.find(([, words]) => words.test(intent))?.[0];
  if (paths.length === 0) {
    if (byRequest === 'review' || byRequest === 'fix' || byRequest === 'git') return byRequest;
    if (QUESTION.test(intent) && !/^(?:can|could|would) (?:you|we)\b/i.test(intent)) return 'question';
    return byRequest ?? (/\b(?:add|implement|create|build)\b/i.test(intent) ? 'feature' : 'other');
  }
  if (byRequest === 'fix' || foundCause) return 'fix';
  const byFiles = BY_FILES.find(([, name]) => paths.every((path) => name.test(path)))?.[0];
  return byFiles ?? (byRequest === 'refactor' ? byRequest : 'feature');
}
