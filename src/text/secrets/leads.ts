import { MASK, QUOTED } from './mask.ts';

/** A long run with digits among its letters, as no word or identifier has. */
const RANDOM = /(?=[\w+/:-]{0,24}?\d[a-z]{1,12}\d)(?=[\w+/:-]{0,24}?[a-z\d]{14})(?![/.])[\w+/:%=-]{16,}/.source;
/** A word with a digit or a sign in it, other than a path, a variable or the name of an algorithm. */
const ODD_WORD =
  /(?![/~$<[(*]|(?:sha|md|argon|pbkdf|base|utf|oauth|aes|[hr]s)-?\d|[\w/.:-]{1,80}(?:\(|\.[a-z]{1,4}\b)|(?:[a-z\d-]{1,12}\/){2})(?=[\w/-]{0,32}(?:[a-z][_-]?\d|\d[a-z]|\w[!@#$%^&*]\w))[^\s"'`]{6,}/
    .source;
const ARGUMENT = `(?![-$<[]|\\.{3}|"\\$|'\\$[{(]|(?:flag|option|argument|and|or|is|to|for|in|with|string)\\b)(?:${QUOTED}|\\S+)`;
const READS_A_SECRET =
  /[^\n|]{0,200}?(?:--password-stdin|--with-token|--passphrase-fd|sudo (?:-k )?-k?S|chpasswd|passwd --stdin|secrets? (?:set|put|create|versions add)|env add)/
    .source;
const IS = /(?: (?:for|of|on|to) [\w .-]{1,40}?)?(?: (?:is|was)(?: now)?:?| to|:) /.source;

/** What comes before a secret, which stays, and the secret's form. The vaguer the lead, the stricter the form. */
const LEADS: [lead: RegExp, secret: string][] = [
  [
    /:\/\/[^\s:/@]{0,128}:(?!\d{1,5}[/?#]|(?:password|redacted|\*+|\$\{\w+\})@)/,
    /(?:[^\s/]{1,256}|[^\s@]{1,64})(?=@)/.source,
  ],
  [/:\/\//, /[\w-]{24,256}(?=@)/.source],
  [/:/, /[^\s:@/]{1,64}(?=@tcp\()/.source],
  // Bundler's login for a gem server, such as Sidekiq's.
  [
    /(?:\bBUNDLE_\w{1,60}__[a-z]{2,6}["']? ?[=:] ?|\bbundle config (?:set )?(?:--\w{1,8} )?[\w-]{1,40}\.[\w.-]{2,60} )["']?/,
    /[\w.@-]{1,64}:(?![/$])[^\s"';]+/.source,
  ],
  [/\bBearer /, /(?=[\w.~+/-]{0,64}\d\S)[\w.~+/=-]{12,}/.source],
  [/\bAuthorization["']?: ?["']?(?:Basic|Bearer|Token|Api-?Key|Bot) /, /[\w.~+/=-]{8,}/.source],
  [/\bcurl [^\n]{0,200}?(?:-u ?|--user[ =])["']?[^\s:]{1,64}:/, /(?!\$(?:[{(]|[A-Za-z_]+\b))[^\s"']+/.source],
  [
    /\b(?:sshpass -p ?|redis-cli (?:[^\n]{0,200}? )?-a |(?:docker login|az login|mongosh) (?:[^\n]{0,200}? )?-p )/,
    ARGUMENT,
  ],
  [
    /(?:^| )--(?!no-|with-)(?:[a-z]{1,12}-){0,3}(?:password|passwd|passphrase|token|secret|(?:api|access|secret|account)-?key|secret-(?:string|value)) /,
    ARGUMENT,
  ],
  [
    / -(?:store|key)pass | -pass(?:in|out)? pass:|\b(?:un)?zip (?:[^\n]{0,80}? )?-P |\bldap\w{1,8} [^\n]{0,200}? -w |\bsqlcmd [^\n]{0,200}?-P /,
    ARGUMENT,
  ],
  [
    /\bhtpasswd -[a-z]{0,4}b[a-z]{0,4} (?:\S{1,200} ){1,2}(?=\S{1,200}(?:$|\n| [|>&]))|\bmysqladmin [^\n]{0,80}?password /,
    ARGUMENT,
  ],
  [
    /\bsecrets? (?:set|create|put) [^\n]{0,200}?(?<= )(?:--body|-b|--value|--data)[ =]|\bput-parameter [^\n]{0,200}?--value[ =]/,
    ARGUMENT,
  ],
  [/--from-literal[ =]["']?[\w.-]{1,64}=/, ARGUMENT],
  [
    /\b(?:(?:config(?:ure)?|env|secrets)[ :]set|setx?|setenv) (?:-[\w-]{1,12} )?["']?\S{0,80}?(?:password|secret|token|[_-]key|apikey)["']? (?!=)/,
    `(?=\\S{0,40}[\\d"'])${ARGUMENT}`,
  ],
  [
    /\b(?:echo|printf) (?:-[ne] |["']%s(?:\\n)?["'] )?/,
    `(?!["']?\\$)(?:${QUOTED}|\\S{1,256})(?= ?\\| ?${READS_A_SECRET})`,
  ],
  [/\b(?:sudo -S|--password-stdin|--with-token|secret (?:set|put))[^\n]{0,80}?<<< ?/, ARGUMENT],
  [/\bConvertTo-SecureString (?:-String )?|\bidentified with \w{1,32} by /, QUOTED],
  [/\b(?:auth=\(|(?:BasicAuth|NetworkCredential|\.login)\()["'][^"'\n]{1,64}["'], ?/, QUOTED],
  [/\b(?:requirepass|masterauth) /, ODD_WORD],
  [/(?:^|\n)[\w.*-]{1,80}:\d{4,5}:[a-z_*][\w*-]{0,40}:[a-z_][\w-]{0,40}:/, ODD_WORD], // .pgpass
  [/\b(?:identified by|(?:with|encrypted|login) password|(?:password|passphrase) is) |\bsetPassword\(/, QUOTED],
  [/<(?:password|passphrase|secret|token|api_?key)>/, /[^\s<$]{1,256}(?=<\/)/.source],
  [new RegExp(`\\b(?:password|passphrase|(?:api|secret|access) key|secret|token)${IS}["'\`]?`), ODD_WORD],
  [
    /(?:password(?:_[a-z\d]{1,12})?|(?<!by|com|--- )pass|(?<![a-z])pwd?|密码)["']?[ \t]?[=:：][ \t]?["']?|password(?:[ \t]{1,40}(?:\| {1,40})?|:(?: [|>]-?)?\r?\n +)["'`]?/,
    ODD_WORD,
  ],
  [
    /(?:password|secret|token|(?:api|secret|access)_?key)["']?(?:[,\s]{1,40}["']?value["']?[:=] ?["']?|(?<=["']), ?["'])/,
    ODD_WORD,
  ],
  [
    /(?:(?<![DR]SA )key|token|secret|auth(?:orization)?|salt|sig(?:nature)?|\bsid|(?<![a-z])session|sessionid(?==))(?:[_-](?!id\b)[a-z\d]{1,12})?["']?(?: ?[=:] ?| )["'`]?/,
    RANDOM,
  ],
];
const AFTER_A_LEAD = [
  ...LEADS.map(([lead, secret]) => new RegExp(`(${lead.source})(?:${secret})`, 'gi')),
  // Case counts here: `-P` gives the port.
  new RegExp(`(\\bmysql(?:dump)? [^\\n]{0,200}?(?<= )-p)(?:${QUOTED}|\\S+)`, 'g'),
];

/** Masks what follows the words that give a secret in a URL, a header, a command or a sentence. */
export function maskAfterLeads(text: string): string {
  return AFTER_A_LEAD.reduce((clean, pattern) => clean.replace(pattern, `$1${MASK}`), text);
}
