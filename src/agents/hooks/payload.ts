import { isAbsolute } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import { type Fields, fields, text } from '../transcripts/fields.ts';
import { usableFolder } from '../transcripts/place.ts';

/** As the daemon takes for a session's id. */
const ID_LIMIT = 1024;

export type PayloadWith<Id extends string> = Fields & Record<Id | 'cwd', string>;

/** Checks what every hook has: its session and its folder. By hand, as a shim has no time to load a schema library. */
export function checkPayload<Id extends string>(raw: unknown, id: Id): PayloadWith<Id> {
  const payload = fields(raw);
  const { length } = text(payload[id]) ?? '';
  if (length === 0 || length > ID_LIMIT) throw new UsageError(`payload: ${id}: expected the session's id`);
  if (!isAbsolute(usableFolder(payload.cwd) ?? '')) throw new UsageError('payload: cwd: expected an absolute path');
  return payload as PayloadWith<Id>;
}
