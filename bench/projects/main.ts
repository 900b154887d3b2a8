// Replays whole projects through a build of Waymark and scores it. docs/benchmarks.md has the method.
import { existsSync, mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { inspect } from 'node:util';
import { Command, Option } from 'commander';
import { BenchError, writeJson, writeText } from './files.ts';
import { readLabels } from './labels.ts';
import { measure, type Project } from './measure.ts';
import { changedNotes, type Results, render, totalOf } from './report.ts';

interface Flags {
  split: 'develop' | 'test';
  project?: string[];
  cli: string;
  labels: string;
  out?: string;
  keep?: boolean;
  rescore?: boolean;
  llmAnswers?: string;
  saveBaseline?: boolean;
}

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const BASELINE = here('baseline.json');

function existing(path: string): string {
  if (!existsSync(path)) throw new BenchError(`${path} does not exist.`);
  return resolve(path);
}

function readBaseline(): Results {
  return existsSync(BASELINE) ? (JSON.parse(readFileSync(BASELINE, 'utf8')) as Results) : {};
}

function repositories(list: string, { split, project }: Flags): string[] {
  const [header = [], ...rows] = readFileSync(existing(list), 'utf8')
    .split(/\r?\n/)
    .map((line) => line.split('\t'));
  const all = rows.flatMap(
    (row) => (row[header.indexOf('split')] === split && row[header.indexOf('repository')]) || [],
  );
  if (all.length === 0) throw new BenchError(`${list} lists no ${split} project.`);
  const unknown = project?.find((name) => !all.includes(name));
  if (unknown) throw new BenchError(`${unknown} is no ${split} project. They are: ${all.join(', ')}.`);
  return project ?? all;
}

/** Other errors may quote a session, so they go to a file. */
function describe(error: unknown, out: string): string {
  if (error instanceof BenchError) return error.message;
  const log = join(out, 'error.log');
  writeText(log, `${inspect(error)}\n`);
  return `An error occurred; see ${log}.`;
}

async function run(list: string, sessions: string, mirrors: string, flags: Flags, out: string): Promise<void> {
  const models = resolve(process.env.WAYMARK_MODELS ?? here('../../node_modules/.cache/waymark-models'));
  const options = { ...flags, cli: existing(flags.cli), models };
  // All input is checked before the first replay, which can take minutes.
  const projects = repositories(list, flags).map((repository): [string, Project] => {
    const folder = repository.replace('/', '+');
    const project = {
      sessions: existing(join(sessions, folder)),
      mirror: existing(join(mirrors, folder, 'repo')),
      labels: readLabels(join(existing(flags.labels), flags.split), repository),
      out: join(out, folder),
      answers: flags.llmAnswers && resolve(flags.llmAnswers, folder),
    };
    return [repository, project];
  });

  const baseline = readBaseline();
  const results: Results = {};
  for (const [repository, project] of projects) {
    try {
      const result = await measure(project, options);
      results[repository] = result;
      writeJson(join(project.out, project.answers ? 'distilled' : '', 'scores.json'), result);
      if (flags.saveBaseline) writeJson(BASELINE, { ...readBaseline(), [repository]: result });
      console.log(render(repository, { [repository]: result }, baseline));
      if (result.distilling) console.log(`Distilling: ${JSON.stringify(result.distilling)}\n`);
    } catch (error) {
      console.error(`${repository} is left out. ${describe(error, project.out)}\n`);
      process.exitCode = 1;
    }
  }

  const scored = Object.keys(results).length;
  if (scored === 0) return;
  if (projects.length > 1) console.log(render(`Total of ${scored} of ${projects.length} projects`, results, baseline));
  const saved = join(out, `${flags.split}${flags.llmAnswers ? '-distilled' : ''}.json`);
  writeJson(saved, { total: totalOf(results), projects: results, changedNotes: changedNotes(results, baseline) });
  console.log(`Saved in ${saved}.`);
}

// An orderly exit stops the daemon that is running.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));

await new Command('npm run bench:projects --')
  .argument('<projects.tsv>', 'the repositories and their splits')
  .argument('<sessions>', 'a folder with OWNER+NAME/*.jsonl')
  .argument('<mirrors>', 'a folder with the git folders OWNER+NAME/repo')
  .addOption(new Option('--split <name>', 'which projects').choices(['develop', 'test']).makeOptionMandatory())
  .option('--project <owner/name...>', 'only these')
  .option('--cli <path>', 'the build to measure', here('../../dist/cli.js'))
  .option('--labels <dir>', 'the labels, in a folder for each split', here('labels'))
  .option('--out <dir>', 'where the outputs go (default: a new temporary folder)')
  .option('--keep', "leave each project's home and checkout in the out folder")
  .option('--rescore', 'skip the replay, and probe and score the homes that --keep left')
  .option('--llm-answers <dir>', 'distil a copy of each home first, with the answers kept or awaited in DIR/OWNER+NAME')
  .addOption(new Option('--save-baseline', 'make these results the baseline of their projects').conflicts('llmAnswers'))
  .action(async (list: string, sessions: string, mirrors: string, flags: Flags) => {
    const out = resolve(flags.out ?? mkdtempSync(join(tmpdir(), 'waymark-projects-')));
    await run(list, sessions, mirrors, flags, out).catch((error: unknown) => {
      console.error(describe(error, out));
      process.exitCode = 1;
    });
  })
  .parseAsync();
