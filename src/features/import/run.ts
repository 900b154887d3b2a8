import { findHistory, findTranscripts, type Source } from '../../agents/transcripts/find.ts';
import { readBatches } from '../../agents/transcripts/read.ts';
import { ImportState, NotATranscript } from '../../agents/transcripts/reading.ts';
import { messageOf, UserError } from '../../base/errors.ts';
import { plural } from '../../base/text.ts';
import { chosenFolder, daemon, exitOnSignals, type OutputOptions } from '../../cli/action.ts';
import { type Progress, print, progress, warn } from '../../cli/output.ts';
import { renderFindings } from './findings.ts';
import { type ImportReport, renderReport, reportOf, type SkippedFile } from './report.ts';
import { Uploader } from './uploader.ts';

export interface ImportOptions extends OutputOptions {
  workspace?: string;
}

/** More would scroll the result away; `--json` lists them all. */
const NAMED_FILES = 10;

async function store(sources: Source[], reading: ImportState, line: Progress): Promise<ImportReport> {
  const uploader = new Uploader((events) => daemon.request('importEvents', { events }));
  const totalBytes = sources.reduce((sum, { bytes }) => sum + bytes, 1);
  const skippedFiles: SkippedFile[] = [];
  for (const [index, { path }] of sources.entries()) {
    try {
      for await (const events of readBatches(path, reading)) {
        await uploader.add(events);
        const percent = Math.min(99, Math.floor((100 * reading.bytesRead) / totalBytes));
        line.update(
          `Importing ${percent}%: file ${index + 1} of ${sources.length}, ${plural(uploader.stored.turns, 'new turn')}`,
        );
      }
    } catch (error) {
      if (!(error instanceof NotATranscript)) throw error;
      skippedFiles.push({ path, reason: error.reason });
    }
  }
  await uploader.finish();
  return reportOf(uploader.stored, reading, sources.length - skippedFiles.length, skippedFiles);
}

async function storeAndIndex(sources: Source[], reading: ImportState): Promise<ImportReport> {
  const line = progress();
  // The daemon starts while the first files are read; if it cannot, the first batch says so.
  if (sources.length > 0) daemon.request('status', {}).catch(() => undefined);
  try {
    const report = await store(sources, reading, line);
    if (report.files === 0) return report;
    line.update(`Indexing ${plural(report.turns, 'new turn')}`);
    const { pending } = await daemon.request('drain', { until: 'keywords' });
    if (pending > 0) warn(`${plural(pending, 'item')} stored but not yet searchable; \`waymark doctor\` says why.`);
    return report;
  } finally {
    line.done();
  }
}

function nameSkipped(files: SkippedFile[]): void {
  for (const { path, reason } of files.slice(0, NAMED_FILES)) warn(`Skipped ${path}: ${reason}.`);
  if (files.length > NAMED_FILES)
    warn(`Skipped ${plural(files.length - NAMED_FILES, 'more file')}; --json lists them.`);
}

/** The import has succeeded by now, whatever becomes of this. */
async function showFindings(workspaceIds: string[]): Promise<void> {
  await renderFindings(workspaceIds).then(
    (findings) => process.stdout.write(`\n${findings}\n`),
    (error: unknown) => warn(`Could not sum up the history: ${messageOf(error)}`),
  );
}

export async function runImport(paths: string[], options: ImportOptions): Promise<void> {
  const isOwnHistory = paths.length === 0;
  const reading = new ImportState({
    workspace: chosenFolder(options.workspace),
    fallbackDirectory: isOwnHistory ? undefined : process.cwd(),
  });
  // What was sent is kept, and the next import goes on from there.
  exitOnSignals();

  const report = await storeAndIndex(findTranscripts(isOwnHistory ? findHistory() : paths), reading);
  nameSkipped(report.skippedFiles);
  print(options, report, renderReport);
  if (report.files === 0 && !isOwnHistory) throw new UserError(`No transcript in ${paths.join(', ')}.`);
  if (!options.json && report.turns > 0) await showFindings(report.workspaceIds);
}
