import type { ImportState, PassedOver } from '../../agents/transcripts/reading.ts';
import { plural } from '../../base/text.ts';
import type { Stored } from '../../protocol/core.ts';

export interface SkippedFile {
  path: string;
  reason: string;
}

/** What `import --json` prints. `skipped` is the sum of the files, entries, lines and events that were not taken. */
export interface ImportReport extends Stored, PassedOver {
  /** The transcripts that were read. */
  files: number;
  skippedFiles: SkippedFile[];
  /** `unknownEntries` by agent and kind. */
  unknownKinds: Record<string, number>;
  /** Events from an excluded folder or a pause, or that the daemon found invalid. */
  refusedEvents: number;
}

export function reportOf(
  stored: Stored,
  { passedOver, unknownKinds }: ImportState,
  files: number,
  skippedFiles: SkippedFile[],
): ImportReport {
  const { unknownEntries, tornLines, oversizedLines } = passedOver;
  const skipped = stored.skipped + skippedFiles.length + unknownEntries + tornLines + oversizedLines;
  return {
    ...stored,
    skipped,
    files,
    skippedFiles,
    ...passedOver,
    unknownKinds: Object.fromEntries(unknownKinds),
    refusedEvents: stored.skipped,
  };
}

function storedLine({ sessions, turns, toolCalls, files, workspaceIds }: ImportReport): string {
  if (files === 0) return 'Found no transcripts. Give a path: waymark import PATH';
  if (sessions + turns + toolCalls === 0) return `Nothing new in ${plural(files, 'transcript')}.`;
  const stored = `${plural(turns, 'turn')}, ${plural(toolCalls, 'tool call')} and ${plural(sessions, 'new session')}`;
  return `Stored ${stored} from ${plural(files, 'transcript')}, in ${plural(workspaceIds.length, 'workspace')}.`;
}

export function renderReport(report: ImportReport): string {
  const skipped = [
    plural(report.skippedFiles.length, 'file'),
    plural(report.unknownEntries, 'unknown entry', 'unknown entries'),
    plural(report.tornLines, 'torn line'),
    plural(report.oversizedLines, 'oversized line'),
    `${plural(report.refusedEvents, 'event')} excluded, paused or invalid`,
  ].filter((count) => !count.startsWith('0 '));
  const kinds = Object.entries(report.unknownKinds).map(([kind, count]) => `${kind} (${count})`);
  return [
    storedLine(report),
    ...(skipped.length > 0 ? [`Skipped ${skipped.join(', ')}.`] : []),
    ...(kinds.length > 0 ? [`The unknown kinds: ${kinds.join(', ')}.`] : []),
  ].join('\n');
}
