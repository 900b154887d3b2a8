/** Private-use characters from here on stand for ASCII inside a sealed quotation. */
const SEALED_FROM = 0xf780;
/** A shorter quotation names a thing, such as a button. Code is more often long, and less often a sentence. */
const FEWEST_WORDS = { quotation: 4, code: 7 };

const QUOTATIONS = [
  /`[^`\n]{1,1000}`/,
  // Only one that starts a line or follows a colon may span lines: a stray mark must not swallow a text.
  /(?<=^|: )"(?!["\s])[^"]{1,4000}"(?=[.,]?$| )/,
  /(?<![^\s([*_])"(?!["\s])[^"\n]{1,1000}"(?!\w)/,
  /(?<![^\s([*_])['‘](?!['\s])(?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,1000}['’](?!\w)/,
  /“[^“”]{1,4000}”|«[^«»]{1,4000}»|「[^「」]{1,4000}」/,
];
const QUOTATION = new RegExp(QUOTATIONS.map(({ source }) => source).join('|'), 'gm');

/** Hides text from every pattern, at the same length, until `unseal` brings it back exactly. */
export function seal(text: string): string {
  return text.replace(/[\n -~]/g, (character) => String.fromCharCode(SEALED_FROM + character.charCodeAt(0)));
}

export function unseal(text: string): string {
  return text.replace(/[\uf780-\uf7ff]/g, (character) => String.fromCharCode(character.charCodeAt(0) - SEALED_FROM));
}

/** Seals the sentences in quotation marks, so that they are carried along but not read as the writer's own. */
export function sealQuotations(text: string): string {
  return text.replace(QUOTATION, (quoted) => {
    const words = quoted.slice(1, -1);
    const fewest = quoted[0] === '`' ? FEWEST_WORDS.code : FEWEST_WORDS.quotation;
    const isSentence = words.split(/\s/).length >= fewest || /\w[.!?] [A-Z]|\w \w+[.!?]$/.test(words);
    return isSentence && !words.includes('```') ? quoted[0] + seal(words) + quoted.at(-1) : quoted;
  });
}

/** The code fence that is open after a line, given the one that was open before it. */
export function fenceAfter(line: string, open: string | undefined): string | undefined {
  const marks = /^(?:`{3,}|~{3,})/.exec(line.trimStart())?.[0];
  if (!marks?.startsWith(open ?? '')) return open;
  return open || line.trimStart().includes('```', marks.length) ? undefined : marks;
}
