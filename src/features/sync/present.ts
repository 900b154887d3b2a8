import { plural, when } from '../../base/amounts.ts';
import { type Block, blocks, dim, fields, table } from '../../base/present.ts';
import type { SyncReport, SyncStatus } from './api.ts';

/** About a screen. */
const MOST_SHOWN = 30;
const NOT_SHARED = 'This workspace is not shared. `waymark sync URI` joins it to a bucket or a folder.';

function amount(records: number, removals: number): string {
  return plural(records, 'record') + (removals > 0 ? ` and ${plural(removals, 'removal')}` : '');
}

export function presentSync(report: SyncReport): Block[] {
  const { uri, author, pushed, rejected, leaving = [] } = report;
  const [sent, received] = [amount(pushed, report.removalsPushed), amount(report.pulled, report.removalsPulled)];
  const skipped = rejected > 0 ? ` Skipped ${plural(rejected, 'row')} that did not pass validation.` : '';
  if (!report.dryRun) return blocks(`Synced with ${uri}: sent ${sent}, received ${received}.${skipped}`);
  // Rules are the user's own words, so they are the first to be checked.
  const rulesFirst = leaving.toSorted((one, other) => Number(other.kind === 'rule') - Number(one.kind === 'rule'));
  return blocks(
    `Would send ${sent} to ${uri} as ${author}, and receive ${received}.${skipped}`,
    table(
      rulesFirst.slice(0, MOST_SHOWN),
      { Kind: ({ kind }) => dim(kind), Text: ({ text }) => text },
      { main: 'Text', total: pushed },
    ),
    leaving.length > 0 && '--dry-run --json shows every field.',
    'Whole prompts and replies, emotions, scores and usage stay on this machine.',
  );
}

export function presentStatus(status: SyncStatus): Block[] {
  if (!status.joined) return blocks(NOT_SHARED, status.error);
  const unerased = status.erasurePending && 'the store has yet to erase what was removed here';
  return blocks(
    fields({
      Store: status.uri,
      Endpoint: status.endpoint,
      'Last sync': status.lastSyncTsMs === undefined ? 'never' : when(status.lastSyncTsMs),
      Shared: plural(status.shared, 'record'),
      Waiting: [plural(status.pending, 'change'), unerased],
      Problem: status.error,
    }),
  );
}

export function presentLeft(before: SyncStatus): Block[] {
  if (!before.joined) return blocks(NOT_SHARED);
  return blocks(
    `Left ${before.uri}. What was received stays here, and what was sent stays there.`,
    before.erasurePending && 'The store has not yet erased all that you removed: join again to finish that.',
  );
}
