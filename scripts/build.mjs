import { createHash } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const { dependencies, version } = JSON.parse(readFileSync('package.json', 'utf8'));
const node = { bundle: true, platform: 'node', target: 'node20', logLevel: 'warning' };
// A shim loads no package, so the little that it needs of one is bundled, which jsonc-parser allows only as a module.
const shim = { ...node, mainFields: ['module', 'main'] };

/**
 * Loaded from node_modules when first needed: they are large and seldom used, or need files of their own. All else is
 * bundled, since finding and reading its hundreds of files would take most of a command's time.
 */
const UNBUNDLED = [
  ...Object.keys(dependencies).filter((name) => name.startsWith('@ai-sdk/')),
  ...['ai', '@huggingface/hub', 'undici', 'node-sqlite3-wasm', 'onnxruntime-node', 'pino', 'yaml', 'cross-spawn'],
  // LanceDB's JavaScript is bundled and only its native packages are installed. As a dependency it would bring
  // its optional embedding packages: a second ONNX runtime and a CUDA download.
  ...['@lancedb/lancedb-*', '*.node', '@huggingface/transformers', 'openai'],
];

/** Half of zod is its messages in other languages. */
const englishOnly = {
  name: 'english-only',
  setup: ({ onLoad }) =>
    onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({ contents: "export { default as en } from './en.js';" })),
};

/** The commands with much code of their own. The others start sooner from a bundle without the modules that these load. */
const HEAVY_COMMANDS = ['install', 'uninstall', 'doctor', 'config', 'import', 'backtest', 'demo', 'ui', 'mcp'];
const withoutHeavy = {
  name: 'without-heavy',
  setup: ({ onResolve }) =>
    onResolve({ filter: /\/(?:install|doctor|actions|run|server)\.ts$/ }, ({ kind }) =>
      kind === 'dynamic-import' ? { external: true } : undefined,
    ),
};

/** Builds a bundle for shims/start.ts to run, and returns its name and hash. */
async function program(name, entry, unbundled = [], plugins = []) {
  const outfile = `dist/${name}.cjs`;
  await build({
    ...shim,
    entryPoints: [entry],
    outfile,
    format: 'cjs',
    external: [...UNBUNDLED, ...unbundled],
    plugins: [englishOnly, ...plugins],
    // LanceDB requires Arrow's CommonJS build, and our own imports must not bring a second copy.
    alias: { 'apache-arrow': './node_modules/apache-arrow/Arrow.node.js' },
    // A script that came from V8's cache cannot import.
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': '$url' },
    banner: { js: '(function (require, $url) {' },
    footer: { js: '})' },
    // The text stays in memory. Names and lines are kept for the stack traces in the log.
    minifyWhitespace: true,
    lineLimit: 200,
  });
  return `${name} ${createHash('sha256').update(readFileSync(outfile)).digest('hex').slice(0, 16)}`;
}

function starter(name, bundles, banner = '') {
  const define = { BUNDLES: JSON.stringify(bundles) };
  const outfile = `dist/${name}.js`;
  return build({ ...node, entryPoints: ['shims/start.ts'], outfile, format: 'esm', define, banner: { js: banner } });
}

rmSync('dist', { recursive: true, force: true });

const [cli, heavy, mcp, daemon, inference] = await Promise.all([
  program('cli', 'src/cli/main.ts', [], [withoutHeavy]),
  program('heavy', 'src/cli/main.ts', ['@modelcontextprotocol/server']),
  program('mcp', 'src/mcp/main.ts'),
  program('daemon', 'src/daemon/main.ts'),
  program('inference', 'src/inference/child.ts'),
]);

await Promise.all([
  starter(
    'cli',
    { main: cli, mcp, commands: Object.fromEntries(HEAVY_COMMANDS.map((name) => [name, heavy])) },
    '#!/usr/bin/env node',
  ),
  starter('daemon', { main: daemon }),
  starter('inference', { main: inference }),
  // Node starts a CommonJS file several milliseconds sooner than an ES module, and a hook starts on every tool call.
  build({
    ...shim,
    entryPoints: { hook: 'shims/hook.ts', fallback: 'shims/fallback.ts' },
    outdir: 'dist',
    outExtension: { '.js': '.cjs' },
    format: 'cjs',
  }),
  build({
    ...shim,
    entryPoints: { 'opencode-plugin': 'shims/opencode-plugin.ts' },
    outdir: 'dist',
    format: 'esm',
  }),
  build({
    entryPoints: { app: 'src/dashboard/page/app.tsx', report: 'src/dashboard/page/report.tsx' },
    outdir: 'dist/page',
    bundle: true,
    minify: true,
    logLevel: 'warning',
  }),
]);

writeFileSync('dist/relay.pl', readFileSync('shims/relay.pl', 'utf8').replace('{VERSION}', version));
