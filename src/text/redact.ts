import { maskAssignments, SECRET_NAME } from './secrets/assignments.ts';
import { maskAfterLeads } from './secrets/leads.ts';
import { MASK } from './secrets/mask.ts';
import { maskPrivateKeys } from './secrets/private-keys.ts';
import { maskPrivateTags } from './secrets/private-tags.ts';
import { maskTokens } from './secrets/shapes.ts';

/** Every lead and every secret's name has one of these. Most short texts have none, and are spared those patterns. */
const ANY_LEAD =
  /:\/\/|@tcp|bearer|bundle|auth|curl|pass|pw|密码|redis-cli|login|mongosh|sql|identified|token|secret|key|cred|salt|pepper|pat\b|si[dg]|session|mnemonic|seed|sudo|zip |ldap|literal|parameter|secure|env add|:\d{4,5}:/i;
/** A terminal's colour code, raw or as JSON and shells write it. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code starts with one
const COLOUR = /(?:\x1b|\\(?:u001b|x1b|033|e))\[[\d;]{0,24}[mK]/g;

/** Replaces keys, tokens, passwords and anything inside `<private>` tags with a mask. */
export function redact(text: string): string {
  const open = maskPrivateTags(text);
  // Colours can part a name from its value, so a text that holds a secret loses them.
  const plain = open.replace(COLOUR, '');
  const shapeless = maskTokens(maskPrivateKeys(plain));
  const clean = ANY_LEAD.test(shapeless) ? maskAssignments(maskAfterLeads(shapeless)) : shapeless;
  if (clean !== plain) return clean;
  // A colour may be all that parts a token from the word before it.
  return plain === open ? open : maskTokens(open);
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
