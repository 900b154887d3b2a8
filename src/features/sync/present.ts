import { oneLine, plural } from '../../base/text.ts';
import { columns, indent, style, table, when } from '../../cli/output.ts';
import type { SyncReport, SyncStatus } from './api.ts';

/** About a screen. */
const MOST_SHOWN = 30;
/** The indent and the longest kind. */
const MARGIN = 16;
const NOT_SHARED = 'This workspace is not shared. `waymark sync URI` joins it to a bucket or a folder.';

function amount(records: number, removals: number): string {
  return plural(records, 'record') + (removals > 0 ? ` and ${plural(removals, 'removal')}` : '');
}

function skipped({ rejected }: SyncReport): string {
  return rejected > 0 ? ` Skipped ${plural(rejected, 'row')} that did not pass validation.` : '';
}

export function renderReport(report: SyncReport): string {
  const { uri, pushed, pulled, removalsPushed, removalsPulled } = report;
  return `Synced with ${oneLine(uri)}: sent ${amount(pushed, removalsPushed)}, received ${amount(pulled, removalsPulled)}.${skipped(report)}`;
}

export function renderPreview(report: SyncReport): string {
  const { uri, author, pushed, pulled, removalsPushed, removalsPulled, leaving = [] } = report;
  // Rules are the user's own words, so they are the first to be checked.
  const shown = leaving
    .toSorted((one, other) => Number(other.kind === 'rule') - Number(one.kind === 'rule'))
    .slice(0, MOST_SHOWN);
  const rows = shown.map(({ kind, text }) => [style.dim(kind), oneLine(text, columns() - MARGIN)]);
  const more = pushed > shown.length ? `…and ${pushed - shown.length} more. ` : '';
  return [
    `Would send ${amount(pushed, removalsPushed)} to ${oneLine(uri)} as ${oneLine(author)}, and receive ${amount(pulled, removalsPulled)}.${skipped(report)}`,
    ...(rows.length > 0 ? [indent(table(rows)), `${more}--dry-run --json shows every field.`] : []),
    'Whole prompts and replies, emotions, scores and usage stay on this machine.',
  ].join('\n');
}

export function renderStatus(status: SyncStatus): string {
  if (!status.joined) return [NOT_SHARED, oneLine(status.error ?? '')].join('\n').trim();
  const { uri, endpoint, shared, pending, erasurePending, lastSyncTsMs, error } = status;
  const rows: [string, string | undefined][] = [
    ['Store', uri],
    ['Endpoint', endpoint],
    ['Last sync', lastSyncTsMs === undefined ? 'never' : when(lastSyncTsMs)],
    ['Shared', plural(shared, 'record')],
    [
      'Waiting',
      plural(pending, 'change') + (erasurePending ? '; the store has yet to erase what was removed here' : ''),
    ],
    ['Problem', error],
  ];
  return table(rows.flatMap(([label, text]) => (text ? [[style.dim(label), oneLine(text)]] : [])));
}

export function renderLeft(before: SyncStatus): string {
  if (!before.joined) return NOT_SHARED;
  const owed = before.erasurePending
    ? ' The store has not yet erased all that you removed: join again to finish that.'
    : '';
  return `Left ${oneLine(before.uri)}. What was received stays here, and what was sent stays there.${owed}`;
}
