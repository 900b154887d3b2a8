/** Enough to describe a turn; past it a list is a build log rather than a topic. */
export const SYMBOL_LIMIT = 32;
const LONGEST_SYMBOL = 160;

const EXTENSIONS = new Set(
  `astro bash c cc cfg cjs conf cpp cs css csv cts dart env erl ex exs go gradle graphql h hpp hs html ini ipynb java js
  json jsonc jsonl jsx kt less lock lua md mdx mjs mod mts php proto py pyi rb rs rst sass scala scss sh sql svelte svg
  swift tf toml ts tsx txt vue xml yaml yml zig zsh`.split(/\s+/),
);
const BARE_FILE = /^(?:Makefile|Dockerfile|Gemfile|Justfile|\.(?:env[\w.]*|[a-z]+(?:ignore|rc|config|attributes)))$/;
/** Products whose names look like a file or an identifier. */
const PRODUCT =
  /^(?:(?:node|next|nuxt|vue|three|chart|d3|express)\.js|GitHub|GitLab|JavaScript|TypeScript|macOS|iOS|iPhone|YouTube)$/i;
const IDENTIFIER = /^[A-Za-z_$][\w$]*(?:(?:\.|::)[A-Za-z_$][\w$]*)*$/;
/** A hump, an underscore or a scope: what sets a name in code apart from a word. */
const CODE_SHAPE = /[a-z\d][A-Z][a-z]|[a-z]{2}[A-Z]{2,}$|[A-Za-z\d]_[A-Za-z\d]|::/;
const LETTER = String.raw`\w\u00c0-\u024f\u0400-\u04ff$@~./\\:-`;
/** Any run of such characters but a plain word of prose, which is passed over without leaving the pattern engine. */
const UNUSUAL_WORD = new RegExp(`(?<![${LETTER}])(?![A-Za-z][a-z]*(?<!file)[.:]?(?![\`(${LETTER}]))[${LETTER}]+`, 'g');
const LITERAL = /^(?:true|false|null|nil|none|undefined|string|int|bool|if|else|return)$/i;

/** Whether a word names a file or a folder, as opposed to "and/or" or "e.g". */
export function isPath(word: string): boolean {
  if (PRODUCT.test(word) || word.startsWith('//')) return false;
  const name = word.slice(word.lastIndexOf('/') + 1);
  const dot = name.lastIndexOf('.');
  if (BARE_FILE.test(name) || (dot > 0 && EXTENSIONS.has(name.slice(dot + 1)))) return true;
  return /^(?:\.{1,2}\/|~\/|\.\w+\/|\/[\w.-]+\/|(?:src|lib|app|cmd|pkg|tests|packages|internal)\/)[\w.@[]/.test(word);
}

/** A word without the punctuation of its sentence, or the line number after a path. */
function bare(word: string): string {
  return word
    .replace(/\\/g, '/')
    .replace(/[.:]+$/, '')
    .replace(/(?::\d+(?:-\d+)?){1,2}$/, '')
    .replace(/^(?:\.\/|@(?=.*\.))/, '');
}

function isSymbol(word: string, marked: boolean): boolean {
  if (word.length < 3 || word.includes('://') || !/\p{L}/u.test(word)) return false;
  if (isPath(word)) return true;
  if (marked) return !LITERAL.test(word) && !/^[\da-f]{7,40}$/.test(word);
  return IDENTIFIER.test(word) && CODE_SHAPE.test(word) && !PRODUCT.test(word);
}

/** The files and identifiers that a text names, in order of first mention. Code blocks give only their paths. */
export function findSymbols(text: string, limit = SYMBOL_LIMIT): string[] {
  const inProse = new Set<string>();
  const inCode = new Set<string>();
  for (const [index, part] of text.split('```').entries()) {
    for (const match of part.matchAll(UNUSUAL_WORD)) {
      if (match[0].length > LONGEST_SYMBOL) continue;
      const word = bare(match[0]);
      if (index % 2 === 1) {
        if (inCode.size < limit && isPath(word) && isSymbol(word, false)) inCode.add(word);
      } else if (isSymbol(word, standsOut(part, match))) inProse.add(word);
      if (inProse.size === limit) return [...inProse];
    }
  }
  return [...new Set([...inProse, ...inCode])].slice(0, limit);
}

/** Whether a word is a code span of its own, a call, or a file known by its bare name. */
function standsOut(text: string, { 0: word, index }: RegExpExecArray): boolean {
  const after = text.slice(index + word.length, index + word.length + 2);
  return after === '()' || (text[index - 1] === '`' && /^[`(]/.test(after)) || BARE_FILE.test(word);
}

/** Joins lists of symbols, dropping a file's short name where its longer path is there too. */
export function mergeSymbols(...lists: string[][]): string[] {
  const all = [...new Set(lists.flatMap((list) => list.slice(0, SYMBOL_LIMIT)))];
  return all
    .filter((symbol) => !all.some((other) => other.endsWith(`/${symbol}`) && isPath(symbol)))
    .slice(0, SYMBOL_LIMIT);
}
