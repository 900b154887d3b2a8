import { defineLog } from '../../store/define-log.ts';
import type { FixRecord } from './api.ts';

/** The key of the records whose command was itself wrong. */
export const MISUSE = 'misuse';

/** The fix memory. */
export const fixesLog = defineLog<FixRecord>({
  name: 'fixes',
  keys: ({ error, isMisuse }) => [error.signature, ...(isMisuse ? [MISUSE] : [])],
  noun: 'known error',
  // Years of ordinary use, and still quick to load and search.
  limit: { records: 10_000, tsMs: ({ tsMs }) => tsMs },
  // A teammate's session may have the same name as one here.
  sources: ({ agentKind, agentSessionId, sinceTsMs, tsMs, origin }) =>
    origin ? {} : { stretch: { agentKind, agentSessionId, fromTsMs: sinceTsMs, toTsMs: tsMs } },
  text: ({ fix, error }) => fix?.summary ?? error.message,
});
