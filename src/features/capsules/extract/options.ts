import { anyOf } from './cues.ts';

/** What a statement of choice takes and what it turns down, each as the few words that name it. */
export interface Options {
  chosen: string | undefined;
  rejected: string[];
}

/** An option's name runs up to punctuation or to the word that starts the next clause. */
const NAME_END =
  /[,;:!?()—–]|\.(?:\s|$)| -\s|\s(?:because|since|so|as|for|to|in|on|at|with|when|which|that|but|and|instead|rather|over|here|now|from|by|due|given|after|anymore|any more|again|going|this|please|if|is|was|are|were|not|like|everywhere|then|too|first)\b/i;
const LONGEST_NAME_WORDS = 6;

const TAKES = anyOf(
  /\b(?:switch|mov|migrat|chang|revert|go|went|set)\w*\b[^,;]{0,60}? (?:over |back )?to (?!use\b|using\b|avoid\b|keep\b)/,
  /\breplac\w+ [^,;]{1,60}? (?:with|by) /,
  /\b(?:us(?:e|es|ed|ing)|(?:go|going|went|stick|sticking|stay|staying) with|rely on|cho(?:se|ose|sen|osing)|pick(?:ed)?|adopt(?:ed|ing)?|opt(?:ed)? for|(?:settled|decided|standardi[sz]ed?) on|keep(?:ing)?|prefer) /,
  /\b(?:stor|sav|put|kept|keep|cach|host|run|deploy)\w* [^,;]{1,40}? (?:in|on|as) /,
  /^decision: |\b(?:choice|option|fit)(?: here)? is /,
  /\badd(?:ed)? (?=[^,;]{1,80} (?:rather than|instead of) )|^(?=\S+ rather than )/,
  /^(?=[^,;:]{1,40} is the (?:best|better|right) )/,
);
const TURNS_DOWN = new RegExp(
  anyOf(
    /\b(?:instead of|rather than|in place of|(?:decided|opted) against|rul(?:ed|ing) out|reject(?:ed|ing)|no longer us(?:e|es|ing)|(?:don't|do not|won't|will not|never|not to|not|stop) us(?:e|ing)|(?:didn't|did not) (?:go with|choose|pick)|away from|drop(?:ping|ped)?|ditch(?:ing|ed)?|abandon(?:ing|ed)?) /,
    /\b(?:considered|tried) (?=[^,;]{1,40},? but )|, never (?=\S+(?: or \S+)?$)/,
    /(?:,| and) not (?!only|just|yet|sure|because|to\b|us)/,
    /(?<=\b(?:cho(?:se|ose|sen|osing)|pick(?:ed)?|prefer|recommend|with|for|use) [^,;]{1,40}) over /,
    /(?<=\b(?:switch|migrat|mov|chang)\w* (?:[^,;]{1,50} )?)from /,
    /\breplac\w+ (?=[^,;]{1,60}? (?:with|by) )/,
  ).source,
  'gi',
);
const RULED_OUT_AFTER = /^(.{2,40}?) (?:was|were|is|are) (?:rejected|ruled out|dropped|overkill|not an option)\b/i;
const RULED_OUT_LAST =
  /^((?:\S+ ){1,3}?)(?:is|are|was|has|would|lacks|needs|can't|doesn't)\b.*, so (?:it's out|(?:I|we) (?:ruled it out|rejected it|won't use it))/i;
const NEGATION = /\b(?:not|not to|never|no longer|stop|don't|won't|instead of|rather than) $/i;

/** The option that a text starts with. */
export function nameAt(text: string): string | undefined {
  const rest = text.replace(/^(?:(?:using|use|the|a|an|our|just|plain|only|to|in|on|with) )+/i, '');
  const span = /^`[^`]+`/.exec(rest)?.[0] ?? '';
  const end = rest.slice(span.length).search(NAME_END);
  const words = (end < 0 ? rest : rest.slice(0, span.length + end)).trim().split(' ');
  const name = words.slice(0, LONGEST_NAME_WORDS).join(' ');
  return /^(?:(?:it|that|this|them|those|these|because|since|as|for|due|by)\b|one$|$)/i.test(name) ? undefined : name;
}

function chosenIn(sentence: string): string | undefined {
  for (const match of sentence.matchAll(new RegExp(TAKES, 'gi'))) {
    if (NEGATION.test(sentence.slice(0, match.index))) continue;
    const name = nameAt(sentence.slice(match.index + match[0].length));
    if (name) return name;
  }
  return undefined;
}

export function rejectedIn(sentence: string): string[] {
  const names = [...sentence.matchAll(TURNS_DOWN)].map((match) =>
    nameAt(sentence.slice(match.index + match[0].length)),
  );
  names.push(nameAt((RULED_OUT_LAST.exec(sentence) ?? RULED_OUT_AFTER.exec(sentence))?.[1] ?? ''));
  return [...new Set(names.flatMap((name) => name?.split(/ n?or /) ?? []))];
}

export function optionsIn(sentence: string): Options {
  return { chosen: chosenIn(sentence), rejected: rejectedIn(sentence) };
}
