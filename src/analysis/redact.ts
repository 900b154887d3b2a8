const MASK = '[redacted]';

/** Tokens that their shape gives away. Each starts with a literal, so a scan stays linear. */
const TOKEN_SHAPES = [
  /sk-(?=[\w-]{0,64}[\dA-Z])[\w-]{20,}/, // OpenAI, Anthropic, OpenRouter
  /[sr]k_(?:live|test)_\w{16,}|whsec_\w{24,}/, // Stripe
  /gh[pousr]_\w{30,}|github_pat_\w{22,}|gl(?:pat|rt|dt)-[\w-]{20,}/,
  /(?:AKIA|ASIA)[A-Z\d]{16}\b/,
  /AIza[\w-]{30,}|ya29\.[\w-]{20,}|GOCSPX-[\w-]{20,}/,
  /xox[abeprs]-[\w-]{10,}|xapp-\d-[\w-]{10,}|hooks\.slack\.com\/services\/[\w/]{20,}/,
  /discord(?:app)?\.com\/api\/webhooks\/[\w/-]{30,}/,
  /(?:npm|hf|gsk|r8|sbp|dop_v1|shpat|lin_api|ntn)_[A-Za-z\d]{30,}/,
  /(?:xai|pplx)-[A-Za-z\d]{30,}|pypi-AgE[\w-]{30,}|hvs\.[\w-]{24,}|AGE-SECRET-KEY-\w{40,}/,
  /SG\.[\w-]{16,64}\.[\w-]{16,}/,
  /eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/, // JWT
];
/** A token starts a word, or follows an escaped line break or a colour code. */
const TOKEN_START = /(?:(?<![\w-])|(?<=\\[nrt]|\[[\d;]{0,12}m))/;
const TOKEN = new RegExp(`${TOKEN_START.source}(?:${TOKEN_SHAPES.map((shape) => shape.source).join('|')})`, 'g');

/** A block that is never closed hides everything after its start. */
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,32}PRIVATE KEY[A-Z ]{0,8}-----[\s\S]*?(?:-----END [A-Z ]{0,64}-----|$)/g;

/** In each of these the first group stays and the rest of the match is the secret. */
const AFTER_A_LEAD = [
  /(:\/\/[^\s:/@]{0,128}:)[^\s/]{1,256}(?=@)/g,
  /(\bBearer )(?=[\w.~+/-]{0,64}\d)[\w.~+/=-]{12,}/gi,
  /(\bAuthorization["']?: ?["']?(?:Basic|Bearer|Token) )[\w.~+/=-]{8,}/gi,
  /(\bcurl [^\n]{0,200}?(?:-u|--user) ["']?[^\s:]{1,64}:)[^\s"']+/g,
  /(\b(?:mysql(?:dump)? [^\n]{0,200}?(?<= )-p|sshpass -p ?))\S+/g,
  /( --(?:password|passwd|token|secret|api-key|client-secret) )(?![-$<])\S+/g,
  /(\b(?:password|passphrase|api key|secret|token) (?:is|was) ["'`]?)(?=[a-z]{0,32}[\d!@#$%^&*])[^\s"'`]{6,}/gi,
];

const SECRET_NAME =
  /pass(?:word|wd|phrase)|(?<=[a-z]_)p(?:ass|wd)|secret(?:_?key(?:_base)?)?|token|credentials?|(?:api|access|private|account|auth|signing|encryption|master)[_-]?key|_auth/;
const ASSIGNMENT = new RegExp(
  `((?:${SECRET_NAME.source})(?:\\\\?["'])?[ \\t]{0,8}(?:=>|:=|=(?!=)|:(?!:))[ \\t]{0,8})` +
    `("[^"\\n]{1,4096}"|'[^'\\n]{1,4096}'|\\\\"[^"\\n]{1,4096}"|[^\\s"'\`]+)`,
  'gi',
);
/** What code and error messages put after such a name: a type, a variable, a call or a placeholder. */
const NOT_A_VALUE =
  /^(?:[<{[(*]|\$(?:[{(]|\w+\W?$)|(?:string|str|number|int|bool(?:ean)?|true|false|null|nil|none|undefined|await|new|required)\b|(?:process|os|env|self|this|req|config)\.|[\w.:]{1,80}[([<])/i;

function isSecret(lead: string, value: string, isProse: boolean): boolean {
  const bare = value.replace(/^\\?["']/, '');
  if (bare !== value) return !/^(?:\$[{(A-Z]|[<{*]|\[redacted)/.test(bare) && (bare.length > 8 || !/token/i.test(lead));
  if (NOT_A_VALUE.test(value)) return false;
  // After a colon, a plain word with more words behind it is a sentence ("Invalid password: try again").
  if (isProse && /: +$/.test(lead) && /^[a-z]+$/i.test(value)) return false;
  // Parsers speak of tokens too ("Unexpected token: else"), so a token must also look like one.
  return !/token/i.test(lead) || value.length >= 16 || (value.length >= 6 && /\d|^TOKEN=/.test(lead + value));
}

function withoutPrivateTags(text: string): string {
  let depth = 0;
  const pieces = text.split(/(<\/?private>)/i).map((piece, at) => {
    if (at % 2 === 0) return depth > 0 ? '' : piece;
    depth = Math.max(0, depth + (piece[1] === '/' ? -1 : 1));
    return depth === 1 && piece[1] !== '/' ? MASK : '';
  });
  return pieces.join('');
}

/** Replaces keys, tokens, passwords and anything inside `<private>` tags with a mask. */
export function redact(text: string): string {
  let clean = withoutPrivateTags(text).replace(PRIVATE_KEY, MASK).replace(TOKEN, MASK);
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
