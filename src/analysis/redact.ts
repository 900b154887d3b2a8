const MASK = '[redacted]';

/** Tokens that their shape gives away. Each starts with a literal, so a scan stays linear. */
const TOKEN_SHAPES = [
  /sk-(?!(?:[a-z]{1,12}-){1,8}[a-z]{1,12}\d?(?![\w-]))[\w-]{20,}/, // OpenAI, Anthropic, OpenRouter
  /[sr]k_(?:live|test)_\w{16,}|whsec_\w{24,}/, // Stripe
  /gh[pousr]_\w{20,}|github_pat_\w{22,}|gl(?:pat|rt|dt)-[\w-]{20,}/,
  /(?:AKIA|ASIA)[A-Z\d]{16}\b(?:[\s,/:|]{1,4}[A-Za-z\d+/]{40}(?![\w+/]))?/, // with the secret half, if it follows
  /AIza[\w-]{30,}|ya29\.[\w-]{20,}|GOCSPX-[\w-]{20,}/,
  /xox[abeprs]-[\w-]{10,}|xapp-\d-[\w-]{10,}|hooks\.slack\.com\/services\/[\w/]{20,}/,
  /discord(?:app)?\.com\/api\/webhooks\/[\w/-]{30,}/,
  /(?:npm|hf|gsk|r8|sbp|dop_v1|shp(?:at|ss|ca)|lin_api|ntn|glsa)_[A-Za-z\d]{30}\w*/,
  /(?:dckr_pat_|sntry[su]_|sb_secret_|figd_|pscale_(?:pw|tkn)_|tvly-|nvapi-|tskey-|sq0(?:atp|csp)-|PMAK-|ATATT|dp\.[ps]t\.)[\w=-]{20,}/,
  /(?:SK|key-|dapi)[\da-f]{32}\b|[\da-f]{32}-us\d{1,2}\b/, // Twilio, Mailgun, Databricks, Mailchimp
  /(?:bot)?\d{8,10}:AA[\w-]{32,}|[MN][A-Za-z\d]{23,25}\.[\w-]{6}\.[\w-]{27,}/, // Telegram, Discord
  /(?:xai|pplx)-[A-Za-z\d]{30,}|pypi-AgE[\w-]{30,}|hvs\.[\w-]{24,}|AGE-SECRET-KEY-\w{40,}/,
  /SG\.[\w-]{16,64}\.[\w-]{16,}/,
  /eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/, // JWT
];
/**
 * A token starts a word, or follows an underscore, an escape, a colour code or a diff's minus.
 * JWTs are not sought after an underscore: each try could scan the rest of a long word.
 */
const TOKEN_START = /(?:(?<![\w-])|(?<=_)(?!eyJ)|(?<=\\[nrt]|%[\dA-F]{2}|\[[\d;]{0,12}m|(?:^|\s)-))/;
const TOKEN = new RegExp(`${TOKEN_START.source}(?:${TOKEN_SHAPES.map((shape) => shape.source).join('|')})`, 'g');

/** A block that is never closed hides everything after its start. */
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,32}PRIVATE KEY[A-Z ]{0,8}-----[\s\S]*?(?:-----END [A-Z ]{0,64}-----|$)/g;

const QUOTED = /"[^"\n]{1,4096}"|'[^'\n]{1,4096}'/.source;
/** A long run with digits among its letters, as no word or identifier has. */
const RANDOM = /(?=[\w+/:-]{0,24}?\d[a-z]{1,12}\d)(?=[\w+/:-]{0,24}?[a-z\d]{14})(?![/.])[\w+/:%=-]{16,}/.source;
/** A word with a digit or a sign in it, other than a path, a variable or the name of an algorithm. */
const ODD_WORD =
  /(?![/~$<[(*]|(?:sha|md|argon|pbkdf|base|utf|oauth|aes|[hr]s)-?\d|[\w/.:-]{1,80}(?:\(|\.[a-z]{1,4}\b)|(?:[a-z\d-]{1,12}\/){2})(?=[\w/-]{0,32}(?:[a-z][_-]?\d|\d[a-z]|\w[!@#$%^&*]\w))[^\s"'`]{6,}/
    .source;
const ARGUMENT = `(?![-$<]|["']\\$|(?:flag|option|argument|and|or|is|to)\\b)(?:${QUOTED}|\\S+)`;
const IS = /(?: (?:for|of|on|to) [\w .-]{1,40}?)?(?: (?:is|was)(?: now)?:?| to|:) /.source;

/** What comes before a secret, which stays, and the secret's form. The vaguer the lead, the stricter the form. */
const LEADS: [lead: RegExp, secret: string][] = [
  [/:\/\/[^\s:/@]{0,128}:(?!\d{1,5}[/?#])/, /(?:[^\s/]{1,256}|[^\s@]{1,64})(?=@)/.source],
  [/:\/\//, /[\w-]{24,256}(?=@)/.source],
  [/:/, /[^\s:@/]{1,64}(?=@tcp\()/.source],
  [/\bBearer /, /(?=[\w.~+/-]{0,64}\d\S)[\w.~+/=-]{12,}/.source],
  [/\bAuthorization["']?: ?["']?(?:Basic|Bearer|Token|Api-?Key|Bot) /, /[\w.~+/=-]{8,}/.source],
  [/\bcurl [^\n]{0,200}?(?:-u ?|--user[ =])["']?[^\s:]{1,64}:/, /[^\s"']+/.source],
  [
    /\b(?:sshpass -p ?|redis-cli (?:[^\n]{0,200}? )?-a |(?:docker login|az login|mongosh) (?:[^\n]{0,200}? )?-p )/,
    ARGUMENT,
  ],
  [/(?:^| )--(?:password|passwd|token|secret|api-key|client-secret) /, ARGUMENT],
  [/\becho /, `(?!["']?\\$)\\S{1,256}(?= \\| [^\\n]{0,200}--password-stdin)`],
  [/\b(?:identified by|(?:with|encrypted|login) password|(?:password|passphrase) is) |\bsetPassword\(/, QUOTED],
  [/<(?:password|passphrase|secret|token|api_?key)>/, /[^\s<$]{1,256}(?=<\/)/.source],
  [new RegExp(`\\b(?:password|passphrase|(?:api|secret|access) key|secret|token)${IS}["'\`]?`), ODD_WORD],
  [
    /(?:password(?:_[a-z\d]{1,12})?|(?<!by|com)pass|(?<![a-z])pwd?|密码)["']?[ \t]?[=:：][ \t]?["']?|password(?: |:(?: [|>]-?)?\r?\n +)["'`]?/,
    ODD_WORD,
  ],
  [/(?:password|secret|token|api_?key)["']?(?:[,\s]{1,40}["']?value["']?[:=] ?["']?|(?<=["']), ?["'])/, ODD_WORD],
  [
    /(?:key|token|secret|auth(?:orization)?|salt|sig(?:nature)?|\bsid|\bsession|sessionid(?==))(?:[_-](?!id\b)[a-z\d]{1,12})?["']?(?: ?[=:] ?| )["'`]?/,
    RANDOM,
  ],
];
const AFTER_A_LEAD = [
  ...LEADS.map(([lead, secret]) => new RegExp(`(${lead.source})(?:${secret})`, 'gi')),
  // Case counts here: `-P` gives the port.
  new RegExp(`(\\bmysql(?:dump)? [^\\n]{0,200}?(?<= )-p)(?:${QUOTED}|\\S+)`, 'g'),
];

const SECRET_NAME =
  /pass(?:word|wd|phrase)|(?<=[a-z]_)p(?:ass|wd)|secret(?:_?key(?:_base)?)?|token|credentials?|(?:api|access|private|account|auth|signing|encryption|master)[_-]?key|_auth/;
/** A closing quote, bracket or emphasis, then a sign of assignment, perhaps after a type. */
const ASSIGNS = /(?:\\?["']\]?|\*\*)?(?:: ?&?str(?:ing)?(?= ?=))?[ \t]{0,8}(?:=>|:=|=(?!=)|:(?!:)(?:\*\*)?)[ \t]{0,8}/;
const ASSIGNMENT = new RegExp(
  `((?:${SECRET_NAME.source})${ASSIGNS.source})` +
    `([bru]?(?:${QUOTED})|\\\\"[^"\\n]{1,4096}"|\`[^\\s\`(]{1,4096}\`|(?:[^\\s"'\`]|\\b'\\b)+)`,
  'gi',
);
/** What code and error messages put after such a name: a type, a variable, a call or a placeholder. */
const NOT_A_VALUE =
  /^(?:[<{[(*]|\$(?:[{(]|\w+\W?$)|(?:\d{1,2}|\W{1,2})\W?$|&?(?:string|str|number|int|bool(?:ean)?|true|false|null|nil|none|undefined|await|async|new|required)(?![\w@#$%-])|&?(?:process|os|env|self|this|req|config)\.|[\w.:]{1,80}[([<])/i;
/** A string that is a template or a `fetch` option, or the code between two strings, as in `"Password:", "`. */
const NOT_A_LITERAL = /^(?:\$[{(A-Z]|[<{*]|\[redacted|[,;)] |\)\W|(?:include|same-origin|omit)["']$)/;
const VARIABLE = /^[&!]?[a-z_]{1,80}(?:\??\.[a-z_]{1,80}){0,8}[,;)}]{0,4}$/i;

/** Whether a value is a variable that holds the secret, as in `password = form.password`. */
function isReference(lead: string, value: string): boolean {
  if (!VARIABLE.test(value) || !/pass|token|secret|key|cred/i.test(value)) return false;
  const isInCode = lead.endsWith(' ') ? /[,;)}]$/.test(value) : /[a-z]=$/.test(lead) && /[,)]$/.test(value);
  return isInCode || /^[&!]|\./.test(value) || (lead.endsWith('= ') && /^[a-z]+[_A-Z]/.test(value));
}

/** Whether a value that opens like a call, as `xK9(mP2!v` does, is a generated password after all. */
function isGenerated(lead: string, value: string): boolean {
  const mixesInDigits = /^(?=[\w.:]{1,80}[([<]).{0,80}?(?:[a-z]\d|\d[a-z])/i.test(value);
  return mixesInDigits && (/\w=$/.test(lead) || !/[([<)\]>,;]$/.test(value));
}

function isSecret(lead: string, value: string, isProse: boolean): boolean {
  const bare = value.replace(/^[\\bru]?["'`]/, '');
  if (bare !== value) return !NOT_A_LITERAL.test(bare) && (bare.length > 8 || !/token/i.test(lead));
  if (isGenerated(lead, value)) return true;
  if (NOT_A_VALUE.test(value) || isReference(lead, value)) return false;
  // After a colon, a plain word with more words behind it is a sentence ("Invalid password: try again").
  if (isProse && /:\** +$/.test(lead) && /^[a-z']+$/i.test(value)) return false;
  // Parsers speak of tokens too ("Unexpected token: else"), so a token must also look like one.
  return !/token/i.test(lead) || value.length >= 16 || (value.length >= 6 && /\d|^TOKEN=/.test(lead + value));
}

/** A tag that stands alone in a code span is only being spoken of. */
function withoutPrivateTags(text: string): string {
  let depth = 0;
  const pieces = text.split(/((?!(?<=`)<private>`)<\/?private(?: [^<>]{0,80})?>)/i).map((piece, at) => {
    if (at % 2 === 0) return depth > 0 ? '' : piece;
    depth = Math.max(0, depth + (piece[1] === '/' ? -1 : 1));
    return depth === 1 && piece[1] !== '/' ? MASK : '';
  });
  return pieces.join('');
}

/** Every lead and every secret's name has one of these. Most short texts have none, and are spared those patterns. */
const ANY_LEAD =
  /:\/\/|@tcp|bearer|auth|curl|pass|pw|密码|redis-cli|login|mongosh|mysql|identified|token|secret|key|credential|salt|si[dg]|session/i;

/** Replaces keys, tokens, passwords and anything inside `<private>` tags with a mask. */
export function redact(text: string): string {
  let clean = withoutPrivateTags(text).replace(PRIVATE_KEY, MASK).replace(TOKEN, MASK);
  if (!ANY_LEAD.test(clean)) return clean;
  for (const pattern of AFTER_A_LEAD) clean = clean.replace(pattern, `$1${MASK}`);
  return clean.replace(ASSIGNMENT, (whole, lead: string, value: string, at: number) => {
    const isProse = /^ \w/.test(clean.slice(at + whole.length, at + whole.length + 2));
    return isSecret(lead, value, isProse) ? lead + MASK : whole;
  });
}

const SECRET_FIELD = new RegExp(`(?:${SECRET_NAME.source}|authorization)$`, 'i');

/** Redacts every string in a JSON value, and the whole of any field that is named like a secret. */
export function redactDeep<T>(value: T): T {
  if (typeof value === 'string') return redact(value) as T;
  if (Array.isArray(value)) return value.map(redactDeep) as T;
  if (value === null || typeof value !== 'object') return value;
  const fields = Object.entries(value).map(([name, field]) => [
    name,
    typeof field === 'string' && SECRET_FIELD.test(name) ? MASK : redactDeep(field),
  ]);
  return Object.fromEntries(fields) as T;
}
