import { messageOf, UserError } from '../../base/errors.ts';
import { oneLine } from '../../base/text.ts';
import { redact } from '../../text/redact.ts';
import type { Address } from './address.ts';
import type { Credentials } from './api.ts';

const DETAIL_LIMIT = 300;

/** LanceDB's errors have no codes, so they are told apart by their words. The first match counts. */
const CAUSES: [RegExp, (store: string) => string][] = [
  [/NoSuchBucket/, (store) => `The bucket of ${store} does not exist. Create it, or check its name.`],
  [
    /PermanentRedirect|AuthorizationHeaderMalformed|incorrectly configured region/,
    (store) => `${store} is in another region. Set AWS_REGION, and run \`waymark sync\` with the URI again.`,
  ],
  [/RequestTimeTooSkewed/, (store) => `${store} refuses requests because this machine's clock is wrong.`],
  [
    /InvalidAccessKeyId|SignatureDoesNotMatch|AccessDenied|(?:Expired|Invalid)Token|403 Forbidden|401 Unauthorized/,
    (store) =>
      `${store} refused the credentials. Check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and their rights, and run \`waymark sync\`.`,
  ],
  [
    /error sending request|error decoding response|timed out|Connection re(?:fused|set)/i,
    (store) => `${store} cannot be reached. Check the network and the endpoint.`,
  ],
  [
    /Permission denied|EACCES|EROFS|Read-only file system|Not a directory|ENOTDIR|EEXIST|No space left|ENOSPC/,
    (store) => `${store} cannot be used. Check that it is a folder that you can read and write, with room.`,
  ],
];

/** Whether trying again at once may help, as after a lost race with another member. */
export function mayPass(error: unknown): boolean {
  return !(error instanceof UserError) && !CAUSES.some(([pattern]) => pattern.test(messageOf(error)));
}

/** A failure in the user's terms. It carries no cause, since a server's answer can repeat the credentials. */
export function explainFailure(error: unknown, { uri, endpoint }: Address, credentials?: Credentials): UserError {
  if (error instanceof UserError) return error;
  const store = endpoint ? `${uri} at ${endpoint}` : uri;
  const message = messageOf(error);
  const known = CAUSES.find(([pattern]) => pattern.test(message))?.[1](store);
  const detail = Object.values(credentials ?? {}).reduce(
    (text, secret) => (secret ? text.replaceAll(secret, '[redacted]') : text),
    message,
  );
  const what = known ?? `Could not sync with ${store}: ${oneLine(redact(detail), DETAIL_LIMIT)}.`;
  return new UserError(`${what} Nothing is lost: the next sync sends what is waiting.`);
}
