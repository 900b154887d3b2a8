import { randomBytes, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';

const SECRET_BYTES = 24;
/** Any port will do, so that the page also works through an SSH tunnel. */
const LOOPBACK_HOST = /^(?:127\.0\.0\.1|localhost)(?::\d{1,5})?$/i;

export function newSecret(): string {
  return randomBytes(SECRET_BYTES).toString('hex');
}

export function isSecret(given: string | null | undefined, secret: string): boolean {
  const [a, b] = [Buffer.from(given ?? ''), Buffer.from(secret)];
  return a.length === b.length && timingSafeEqual(a, b);
}

/** A foreign Host is a site whose name was pointed at this machine; a foreign Origin is any other page. */
export function isForeign({ headers: { host = '', origin } }: IncomingMessage): boolean {
  return !LOOPBACK_HOST.test(host) || (origin !== undefined && origin !== `http://${host}`);
}

/** There is no cookie: a browser would send it to every other server on this machine. */
export function tokenOf({ headers }: IncomingMessage, url: URL): string | null {
  return headers.authorization?.replace(/^Bearer /, '') ?? url.searchParams.get('token');
}
