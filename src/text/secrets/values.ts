import { looksGenerated } from './mask.ts';

/** How surely a name holds a secret: `password` does, `token` is also a parser's word, and `key` is anything's. */
export type Certainty = 'sure' | 'likely' | 'vague';

/** What code and error messages put after such a name: a type, a call, a keyword or a placeholder. */
const NOT_A_VALUE =
  /^(?:[<{[(]|\$[{(]|(?:\d{1,2}|\W{1,3})\W?$|[&*]?(?:string|str|number|int|bool(?:ean)?|bytes|any|unknown|true|false|null|nil|none|undefined|await|async|new|function|typeof|required|optional|write|read|inherit)(?![\w@#$%-])|[&*!]?[\w.:?]{1,80}!?[([<{])/i;
const PLACEHOLDER =
  /^(?:\$?\{[{\w]|\$\(|<[^>]*>|%[svwq](?![\w@#$%^&*!])|%\(|%\w+%|\[redacted|redacted|[*x.•…]{3,}\W*$|(?:your|replace)[_ -]|[\w-]{0,12}(?:\.\.\.|…)\W*$)/i;
/** A `fetch` option, or the code between two strings, as in `"Password:", "`. */
const NOT_A_LITERAL = /^(?:[,;)] |\)\W| ?[+,] ?[\w.]* ?[+,]? ?$|\s*$|(?:include|same-origin|omit)$)/;
const VARIABLE = /^[&!*]?[a-z_]\w{0,80}(?:[?!]?(?:\.|::|->)[a-z_]\w{0,80}){0,8}[,;)}!]{0,4}$/i;
const SECRET_WORD = /pass|pwd|token|secret|key|cred/i;
const UNPRONOUNCEABLE = /[b-df-hj-np-tv-xz]{7}|[a-z]\d+[a-z]{1,6}\d+[a-z]/;
const UUID_OR_HEX = /^(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{32,})\W?$/i;
/** What tests put for a token, such as `mock-token`. */
const STAND_IN = /^[a-z]{1,12}[_-](?:token|bearer)$/;

/** `$DB_PASSWORD` and `$token` are variables, and `$Kd337Loa0HR` is not. */
function isShellVariable(value: string): boolean {
  const [, name] = /^\\?\$(\w+)(?:\W?$|->|[/:[])/.exec(value) ?? [];
  return (
    name !== undefined && (/^(?:[A-Z_]+\d?)+$/.test(name.slice(0, 12)) || (!/\d./.test(name) && !looksGenerated(name)))
  );
}

/** Whether a value is a variable or a type, as in `password = form.password` and `secret: SecretStr`. */
function isReference(lead: string, value: string): boolean {
  if (!VARIABLE.test(value)) return false;
  if (/^\W?(?:process\.env|import\.meta|os|env|var)\./.test(value)) return true;
  if (/\d/.test(value) && !/[._][\w.]*(?:pass|token|secret|key)[a-z_]*\W*$/i.test(value)) return false;
  if (looksGenerated(value.replace(/\W/g, ''))) return false;
  const isSpaced = /\s$/.test(lead);
  const isInCode = isSpaced ? /[,;)}]$/.test(value) : /[a-z]=$/.test(lead) && /[,)]$/.test(value);
  const isIdentifier = SECRET_WORD.test(value) || /\.|[a-z][_A-Z]/.test(value);
  if ((isInCode && isIdentifier) || /^&?(?:self|this|req|config|settings|args|opts|options)\./.test(value)) return true;
  return (
    SECRET_WORD.test(value) &&
    (/^[&!*]|\./.test(value) ||
      (isSpaced && /[a-z][_A-Z]|^[A-Z_]+$|^(?:Token|Secret|Credentials?)$|^(?:password|token)$/.test(value)))
  );
}

/** Whether a value that opens like a call or a list, as `xK9(mP2!v` does, is a generated password after all. */
function isGeneratedPassword(lead: string, value: string): boolean {
  if (/^[[(<{*]/.test(value)) return !/[)\]>},;]$/.test(value) && value.length >= 8 && looksGenerated(value);
  const mixesInDigits = /^(?=[\w.:]{1,80}[([<{]).{0,80}?(?:[a-z]\d|\d[a-z])/i.test(value);
  return mixesInDigits && (/[A-Z]=$/.test(lead) || !/[([<{)\]>},;]$/.test(value));
}

function isKey(value: string): boolean {
  if (UUID_OR_HEX.test(value)) return true;
  const hasSigns = /^(?=.*[a-z])(?=.*[A-Z])(?=.*[!@#$%^&*])[\w!@#$%^&*+=-]{12,200}$/.test(value.slice(0, 201));
  const isEncoded =
    /^(?![.~])[\w+/=~.-]{14,}\W?$/.test(value) && /[A-Za-z\d]{10}/.test(value) && !/^\/[a-z]+\//i.test(value);
  return (hasSigns || isEncoded) && (looksGenerated(value) || UNPRONOUNCEABLE.test(value));
}

/** Whether what is assigned to a name is the secret itself. `lead` is the name and the sign. */
export function isSecret(certainty: Certainty, lead: string, given: string): boolean {
  const [, literal] = /^[\\bru]?["'`](.*?)\\?["'`]$/s.exec(given) ?? [];
  const value = literal ?? given;
  if (PLACEHOLDER.test(value) || isShellVariable(value)) return false;
  if (certainty === 'vague')
    return isKey(value) || (/^pass/i.test(lead) && /^[^\s([{<]{8,}$/.test(literal ?? '') && looksGenerated(value));
  if (literal !== undefined) {
    if (/^cred/i.test(lead) && given.startsWith('`')) return isKey(value);
    if (NOT_A_LITERAL.test(value) || /^[A-Z]+(?:_[A-Z]+)*_(?:KEY|TOKEN|SECRET|PASSWORD)$/.test(value)) return false;
    return certainty === 'sure' || (value.length >= 8 && !/^\d{1,15}$| .* /.test(value) && !STAND_IN.test(value));
  }
  if (isGeneratedPassword(lead, value)) return true;
  if (NOT_A_VALUE.test(value) || isReference(lead, value)) return false;
  if (certainty === 'sure') return true;
  if (/^[\d_,.]{1,15}[kKM]?\W*$|^[/~.]|^\w+:\/\//.test(value)) return isKey(value.slice(1));
  return (
    value.length >= 16 ||
    (value.length >= 6 && (/\d/.test(value) || /^[A-Z_\d]+=$/.test(lead) || looksGenerated(value)))
  );
}
