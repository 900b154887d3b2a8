import { MASK, QUOTED } from './mask.ts';
import { type Certainty, isSecret } from './values.ts';

export const SECRET_NAME =
  /pass(?:word|wd|phrase)|(?<=[a-z]_)p(?:ass|wd?)(?![a-z])|secret(?:[_-]?key(?:_base)?)?|token|credentials?|mnemonic|seed[_ ]?phrase|(?:api|access|private|account|auth|signing|encryption|master|license)[_-]?key|_auth(?![a-z])/;
const VAGUE_NAME = /key|salt|pepper|(?<![a-z]|--- )(?:auth|creds?|pat|pass)(?![a-z])/;
/** A closing quote, bracket or emphasis, then a sign of assignment, perhaps after a type and in a column. */
const ASSIGNS =
  /(?:\\?["']\]?|\*\*|`)?(?:(?:: ?| )&?(?:'static )?(?:secret)?str(?:ing)?(?= ?=))?[ \t]{0,80}(?:=>|[:?]=|=(?!=)|:(?!:)(?:\*\*)?)[ \t]{0,80}/;
/** The default of a setting: `JWT_SECRET || '…'`, `getenv("JWT_SECRET", "…")` or `${JWT_SECRET:-…}`. */
const FALLS_BACK =
  /(?:["'][\])]|!| ?[:=] ?[\w.]{1,60})?\s{0,40}(?:\|\||\?\?|\?:|or )\s{0,40}(?=["'`])|(?<=\(["'][\w.]{1,80})["'], ?(?:default ?[=:] ?)?(?=["'])|(?<=\$\{\w{1,80}):?-/;
const LEAD = new RegExp(
  `(?:(${SECRET_NAME.source})|${VAGUE_NAME.source})((?:(?!${SECRET_NAME.source})[\\w-]){0,40})(?:(${FALLS_BACK.source})|${ASSIGNS.source})`,
  'gi',
);
const VALUE = new RegExp(
  `[bru]?(?:${QUOTED})|\\\\"[^"\\n]{1,4096}"|\`[^\\s\`(]{1,4096}\`|(?:[^\\s"'\`]|\\b'\\b){1,4096}`,
  'y',
);
/** What is left of a value that was longer than `VALUE` reads. */
const LONG_TAIL = /(?<=[\w+/=-]{64})[\w+/=-]+/y;
/** A string that was cut before its closing quote, or is very long. */
const UNCLOSED = /["'][^\s"'`]{8,4096}(?=\r?\n|$)|["'][\w+/=-]{4096}/y;
/** `DB_PASSWORD_PROD` is as much a password as `DB_PASSWORD`. */
const VARIANT =
  /^(?:[_-]?(?:prod(?:uction)?|dev|stag(?:e|ing)|test|qa|live|local|old|new|admin|root|ro|rw|value|plain|b(?:ase)?64|v?\d+))*$/i;
/** `TOKEN_URL` and `password_length` say something about a secret, and are none. */
const ABOUT =
  /^s$|^i[sz]|(?:file|path|dir|ur[il]|endpoint|id|name|arn|ref|type|kind|len(?:gth)?|size|count|limit|usage|budget|ttl|expir\w+|header|field|label|prefix|env|var|pattern|regex|re|error|message|mode|policy|method|source|provider|store|manager|helper|enabled|required|format|version|algorithm|fingerprint|hash|user|host|port|region)s?$/i;
/** Further words up to the end of the line, as a passphrase has. */
const MORE_WORDS = /(?: [^\s=|&;<>"'`()/#-][^\s=|;<>"'`()/]{0,40}){1,23}(?=[ \t]*(?:\r?\n|$| #))/y;
const APP_PASSWORD = /(?<=[=: ][a-z]{4})(?: [a-z]{4}){3}(?![\w])/y;
const COMMAND =
  /^ (?:psql|pg_\w+|mysql\w*|npm|npx|pnpm|yarn|bun|node|python3?|uv|go|cargo|make|docker|bash|sh|git|gh|restic|terraform|rails|bundle|pytest)\b/;
const SENTENCE = /\b(?:the|a|an|is|are|was|be|must|should|to|for|of|in|not|no|and|or|with|from|via|if)\b/i;

function matchAt(pattern: RegExp, text: string, at: number): string {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0] ?? '';
}

function certaintyOf(name: string | undefined, suffix: string): Certainty | undefined {
  if (!VARIANT.test(suffix)) {
    if (ABOUT.test(suffix)) return name && suffix.length === 1 ? 'vague' : undefined;
    return name && /^_[A-Z\d_]+$/.test(/^password$/i.test(name) ? suffix.toUpperCase() : suffix) ? 'likely' : 'vague';
  }
  if (!name) return 'vague';
  return /token|auth$/i.test(name) ? 'likely' : 'sure';
}

/** The words after an unquoted value that belong to it, as on a line of a settings file. */
function restOfPhrase(text: string, leadAt: number, lead: string, end: number): string {
  if (!/^(?:pass|pw|secret|mnemonic|seed)/i.test(lead)) return '';
  const words = matchAt(MORE_WORDS, text, end);
  const startsLine = /(?:^|\n)[ \t+-]{0,20}(?:export )?[\w.-]{0,60}$/.test(
    text.slice(Math.max(0, leadAt - 90), leadAt),
  );
  const isVariable = /^[A-Z_\d]+=$/.test(lead);
  const isPhrase = isVariable
    ? !COMMAND.test(words)
    : /^(?: [a-z\d]+){2,}$/i.test(words) && !SENTENCE.test(text.slice(leadAt + lead.length, end) + words);
  return startsLine && isPhrase && words ? words : matchAt(APP_PASSWORD, text, end);
}

/** Masks the values that are given to names such as `password`, in code, settings and output. */
export function maskAssignments(text: string): string {
  let clean = '';
  let done = 0;
  for (const { 0: lead, 1: name, 2: suffix = '', 3: fallback, index } of text.matchAll(LEAD)) {
    const certainty = certaintyOf(name, suffix);
    const start = index + lead.length;
    if (!certainty || start < done) continue;
    let value = matchAt(VALUE, text, start) || matchAt(UNCLOSED, text, start);
    if (fallback?.endsWith('-')) value = value.split('}')[0] as string;
    // `("password", "email")` is a list of names; a setting with a default is written in capitals.
    const isListed = fallback?.includes(',') && !/^[A-Z_\d]+\W/.test(lead);
    if (!value || !isSecret(isListed ? 'vague' : certainty, lead, value)) continue;
    const end = start + value.length;
    const rest = certainty === 'vague' || /["'`]$/.test(value) ? '' : restOfPhrase(text, index, lead, end);
    // After a colon, a plain word with more words behind it is a sentence ("Invalid password: try again").
    if (
      !rest &&
      /:\** +$/.test(lead) &&
      /^[A-Z]?[a-z'-]+,?$|^[A-Z]+$/.test(value) &&
      /^ [\w(`"]/.test(text.slice(end, end + 2))
    )
      continue;
    clean += text.slice(done, start) + MASK;
    done = end + rest.length;
    done += matchAt(LONG_TAIL, text, done).length;
  }
  return clean + text.slice(done);
}
