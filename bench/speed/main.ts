import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { recallAtTen } from '../recall/approximate.ts';
import { importing } from './importing.ts';
import { loadMaterial, type Material } from './material.ts';
import { formatRow, HEADER, type Row } from './measure.ts';
import { againstEncoder, againstPlainDesign } from './prompt-path.ts';
import { hostileInput, recording } from './recording.ts';
import { FilledStage, idleCpu, longRun } from './scale.ts';
import { onStage } from './stage.ts';

// npm run bench -- [DATA] [--only hot,spread,large,import,endurance]

/** An exact search of 100,000 capsules takes about half a second. */
const RECALL_PROMPTS = 50;

type Part = (material: Material) => AsyncGenerator<Row>;

async function* filled(
  material: Material,
  capsules: number,
  workspaces: number,
  rows: (stage: FilledStage) => AsyncGenerator<Row>,
): AsyncGenerator<Row> {
  const stage = new FilledStage();
  try {
    await stage.fill(material, capsules, workspaces);
    const size = `${capsules.toLocaleString('en-US')} capsules${workspaces > 1 ? ` in ${workspaces} workspaces` : ''}`;
    const isLarge = capsules > 10_000;
    yield againstEncoder(stage, material, size, isLarge ? 4 : 2);
    yield {
      what: `Memory, daemon and child, ${size}`,
      ours: await stage.megabytesInUse(material),
      unit: 'MB',
      target: { atMost: isLarge ? 750 : 500 },
    };
    yield* rows(stage);
    if (workspaces > 1) return;
    await stage.stop();
    const recall = await recallAtTen(stage.home, material.prompts.slice(0, RECALL_PROMPTS));
    for (const [search, ours] of Object.entries(recall)) {
      yield {
        what: `Recall@10 of a ${search}'s search against exact, ${size}`,
        ours,
        unit: '',
        target: { atLeast: 0.95 },
      };
    }
  } finally {
    await stage.close();
  }
}

async function* nothingMore(): AsyncGenerator<Row> {}

const PARTS: Record<string, Part> = {
  hot: (material) =>
    filled(material, 10_000, 1, async function* (stage) {
      yield* againstPlainDesign(stage, material, 10_000);
      yield* recording(stage, material);
    }),
  large: (material) =>
    filled(material, 100_000, 1, async function* (stage) {
      const small = new FilledStage();
      const baseline = await small
        .fill(material, 100, 1)
        .then(() => small.coldStart())
        .finally(() => small.close());
      const what = 'Cold start to the first recalled note, 100,000 capsules against 100';
      yield { what, ours: await stage.coldStart(), baseline, unit: 'ms', target: { atMost: 2 } };
    }),
  async *spread(material) {
    for (const capsules of [10_000, 100_000]) yield* filled(material, capsules, 20, nothingMore);
  },
  import: importing,
  async *endurance(material) {
    yield onStage(hostileInput);
    yield* await onStage(async (stage) => [
      await longRun(stage, material),
      ...(process.platform === 'linux' ? [await idleCpu(stage)] : []),
    ]);
  },
};

const { positionals, values } = parseArgs({ allowPositionals: true, options: { only: { type: 'string' } } });
const chosen = values.only?.split(',') ?? Object.keys(PARTS);
const unknown = chosen.find((name) => !(name in PARTS));
if (unknown) throw new Error(`--only: expected some of ${Object.keys(PARTS).join(', ')}, got ${unknown}`);

await onStage(async ({ root }) => {
  const material = await loadMaterial(positionals[0], root);
  const text = positionals[0] ? 'real sessions' : "Waymark's own manual (name a data folder for real sessions)";
  console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}; text from ${text}\n\n${HEADER}`);
  for (const name of chosen) for await (const row of PARTS[name]?.(material) ?? []) console.log(formatRow(row));
});
