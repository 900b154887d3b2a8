import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { asking } from './asking.ts';
import { gather } from './homes.ts';
import { hooks } from './hooks.ts';
import { importing, largeTranscript } from './importing.ts';
import { longRun } from './long-run.ts';
import { loadMaterial, type Material } from './material.ts';
import { formatRow, HEADER, type Row } from './measure.ts';
import { onStage, type Stage } from './stage.ts';

// npm run bench -- [DATA] [--homes KEPT] [--only history,transcript,endurance,projects,tenfold]

const options = { only: { type: 'string' }, homes: { type: 'string' } } as const;
const { positionals, values } = parseArgs({ allowPositionals: true, options });

type Part = (stage: Stage, material: Material) => AsyncGenerator<Row>;

const inUse: Part = async function* (stage, material) {
  yield* hooks(stage, material);
  yield { what: 'Memory of the daemon and its children', ours: await stage.megabytes(), unit: 'MB' };
  yield* asking(stage);
  yield { what: 'Memory after all those', ours: await stage.megabytes(), unit: 'MB' };
};

const ofProjects = (kept: string, times: number): Part =>
  async function* (stage, material) {
    gather(stage, kept, times);
    await stage.warm();
    await stage.stop();
    await stage.warm();
    yield* inUse(stage, material);
  };

const PARTS: Record<string, Part> = {
  async *history(stage, material) {
    yield* importing(stage, material);
    // The memory that an import takes is no part of daily use.
    await stage.stop();
    await stage.warm();
    yield* inUse(stage, material);
  },
  async *transcript(stage, material) {
    yield largeTranscript(stage, material);
  },
  async *endurance(stage, material) {
    yield longRun(stage, material);
  },
  ...(values.homes && { projects: ofProjects(values.homes, 1), tenfold: ofProjects(values.homes, 10) }),
};

const chosen = values.only?.split(',') ?? Object.keys(PARTS);
const unknown = chosen.find((name) => !(name in PARTS));
if (unknown) throw new Error(`--only: expected some of ${Object.keys(PARTS).join(', ')}, got ${unknown}`);

await onStage(async ({ root }) => {
  const material = await loadMaterial(positionals[0], root);
  const text = positionals[0] ? 'real sessions' : "Waymark's own manual (name a data folder for real sessions)";
  console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}; text from ${text}`);
  for (const name of chosen) {
    console.log(`\n${name}\n\n${HEADER}`);
    await onStage(async (stage) => {
      for await (const row of PARTS[name]?.(stage, material) ?? []) console.log(formatRow(row));
    });
  }
});
