import { pino } from 'pino';
import { findTranscripts } from '../../agents/transcripts/find.ts';
import { readBatches } from '../../agents/transcripts/read.ts';
import { ImportState, NotATranscript } from '../../agents/transcripts/reading.ts';
import { UserError } from '../../base/errors.ts';
import { findHome } from '../../base/home.ts';
import { chosenFolder, exitOnSignals, type OutputOptions } from '../../cli/action.ts';
import { type Progress, print, progress, warn } from '../../cli/output.ts';
import { createModels } from '../../inference/models.ts';
import type { Models } from '../../inference/types.ts';
import { readSettings } from '../../protocol/read-settings.ts';
import type { Settings } from '../../protocol/settings.ts';
import { renderBacktest } from '../guard/present.ts';
import type { SkippedFile } from '../import/report.ts';
import { Backtest } from './backtest.ts';

export interface BacktestOptions extends OutputOptions {
  models: boolean;
  workspace?: string;
}

/** More would scroll the result away. */
const NAMED_FILES = 10;

async function readAll(paths: string[], backtest: Backtest, line: Progress, workspace?: string): Promise<void> {
  const sources = findTranscripts(paths);
  const reading = new ImportState({ workspace, fallbackDirectory: process.cwd() });
  const skipped: SkippedFile[] = [];
  for (const [index, { path }] of sources.entries()) {
    line.update(`Reading file ${index + 1} of ${sources.length}`);
    try {
      for await (const events of readBatches(path, reading)) backtest.add(events);
    } catch (error) {
      if (!(error instanceof NotATranscript)) throw error;
      skipped.push({ path, reason: error.reason });
    }
  }
  line.done();
  for (const { path, reason } of skipped.slice(0, NAMED_FILES)) warn(`Skipped ${path}: ${reason}.`);
  if (skipped.length === sources.length) throw new UserError(`No transcript in ${paths.join(', ')}.`);
}

/** Nothing is fetched: the reader ships with the package, and the encoder is there after `waymark install`. */
async function loadModels(settings: Settings): Promise<Models> {
  const offline = { ...settings, models: { ...settings.models, download: false } };
  const models = createModels({ folder: findHome().models, settings: () => offline, log: pino({ enabled: false }) });
  if (!(await models.load()))
    warn('Without the encoder, nothing is recalled on prompts. `waymark install` fetches it.');
  return models;
}

/** Runs in the command's own process: no daemon starts, and nothing is kept. */
export async function runBacktest(paths: string[], options: BacktestOptions): Promise<void> {
  const settings = readSettings(findHome().config);
  const backtest = new Backtest(settings);
  const line = progress();
  exitOnSignals();
  await readAll(paths, backtest, line, chosenFolder(options.workspace));
  const models = options.models ? await loadModels(settings) : undefined;
  const report = await backtest
    .run(models, (share) => line.update(`Playing the sessions: ${Math.floor(100 * share)}%`))
    .finally(() => line.done());
  print(options, report, renderBacktest);
}
