import { join } from 'node:path';
import { connect } from '@lancedb/lancedb';
import { build } from 'esbuild';
import { quote } from 'shell-quote';
import { packagePath } from '../../src/base/package-path.ts';
import { cachedVectors, defaultModels } from '../recall/vector-cache.ts';
import type { Material } from './material.ts';
import { type Row, race, shell } from './measure.ts';
import { bareEncoder, plainDesign } from './plain-design.ts';
import type { Stage } from './stage.ts';

const ROUNDS = 300;
const HOOK_ROUNDS = 60;
const AFRESH_ROUNDS = 15;
const PROMPTS_PER_SESSION = 10;
/** A flat search takes as long whatever the vectors are, so the plain table repeats this many. */
const PLAIN_VECTORS = 200;

function nth(prompts: string[], round: number): string {
  return prompts[round % prompts.length] ?? '';
}

/** Checks the prompts in order, ten to a session. */
export function checker(stage: Stage, { prompts }: Material, name: string): (round: number) => Promise<unknown> {
  return (round) => {
    const session = stage.session(`${name}-${Math.floor(round / PROMPTS_PER_SESSION)}`);
    return stage.client.request('checkTurn', { ...session, text: nth(prompts, round) });
  };
}

export async function againstEncoder(stage: Stage, material: Material, size: string, atMost: number): Promise<Row> {
  const encoder = await bareEncoder();
  const times = await race(ROUNDS, {
    ours: checker(stage, material, 'warm'),
    baseline: (round) => encoder.embed(nth(material.prompts, round)),
  });
  return { what: `Warm \`checkTurn\` against a bare encoder pass, ${size}`, ...times, unit: 'ms', target: { atMost } };
}

async function plainTable(folder: string, { exchanges }: Material, rows: number): Promise<void> {
  const models = defaultModels();
  const texts = exchanges.slice(0, PLAIN_VECTORS).map(({ userText }) => userText);
  const vectors = await cachedVectors(models, texts).finally(() => models.close());
  const row = (_: unknown, n: number): Record<string, unknown> => ({
    id: `${n}`,
    ts: n,
    text: nth(texts, n),
    vector: [...(vectors.get(nth(texts, n)) ?? [])],
  });
  await (await connect(folder)).createTable('capsules', Array.from({ length: rows }, row));
}

/** Compiled first, so that the plain hook does not pay for reading TypeScript. */
async function plainHookCommand(folder: string): Promise<string> {
  const outfile = packagePath('node_modules', '.cache', 'waymark-bench', 'plain-hook.mjs');
  await build({
    entryPoints: [packagePath('bench', 'speed', 'plain-hook.ts')],
    outfile,
    bundle: true,
    platform: 'node',
    format: 'esm',
    packages: 'external',
  });
  return quote([process.execPath, outfile, folder]);
}

export async function* againstPlainDesign(stage: Stage, material: Material, rows: number): AsyncGenerator<Row> {
  const folder = join(stage.root, 'plain');
  await plainTable(folder, material, rows);
  const prompt = (round: number): string => nth(material.prompts, round);
  const plain = await plainDesign(folder, bareEncoder());
  const warm = await race(ROUNDS, {
    ours: checker(stage, material, 'plain'),
    baseline: (round) => plain(prompt(round)),
  });
  yield { what: 'Warm `checkTurn` against the plain design', ...warm, unit: 'ms', target: { faster: 3 } };

  const promptHook = (name: string) => (round: number) =>
    stage.hook('UserPromptSubmit', { session_id: name, prompt_id: `${round}`, prompt: prompt(round) });
  const command = await plainHookCommand(folder);
  const afresh = await race(AFRESH_ROUNDS, {
    ours: promptHook('afresh'),
    baseline: (round) => shell(command, prompt(round), { WAYMARK_MODELS: stage.home.models }),
  });
  yield { what: 'Prompt hook against the plain design started afresh', ...afresh, unit: 'ms', target: { faster: 5 } };

  const toolHook = (round: number): Promise<void> => {
    const call = {
      tool_name: 'Bash',
      tool_input: { command: `npm test -- case${round}` },
      tool_use_id: `${round}`,
      tool_response: `${prompt(round)}\nTests: 3 passed`,
    };
    return stage.hook('PostToolBatch', { session_id: 'hooks', tool_calls: [call] });
  };
  const hooks = await race(HOOK_ROUNDS, {
    prompt: promptHook('hooks'),
    tool: toolHook,
    node: () => shell(quote([process.execPath, '-e', ''])),
  });
  yield {
    what: "Tool hook against `node -e ''`",
    ours: hooks.tool,
    baseline: hooks.node,
    unit: 'ms',
    target: { atMost: 1.4 },
  };
  yield {
    what: "Prompt hook against `node -e ''`",
    ours: hooks.prompt,
    baseline: hooks.node,
    unit: 'ms',
    target: { atMost: 1.8 },
  };
}
