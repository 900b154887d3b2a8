import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const { dependencies, version } = JSON.parse(readFileSync('package.json', 'utf8'));
const node = { bundle: true, platform: 'node', target: 'node20', logLevel: 'warning' };
// A shim loads no package, so the little that it needs of one is bundled, which jsonc-parser allows only as a module.
const shim = { ...node, mainFields: ['module', 'main'] };

rmSync('dist', { recursive: true, force: true });

await Promise.all([
  // LanceDB's JavaScript is bundled and only its native packages are installed. As a dependency it would bring
  // its optional embedding packages: a second ONNX runtime and a CUDA download.
  build({
    ...node,
    entryPoints: { cli: 'src/cli/main.ts', daemon: 'src/daemon/main.ts', inference: 'src/inference/child.ts' },
    outdir: 'dist',
    format: 'esm',
    splitting: true,
    // LanceDB requires Arrow's CommonJS build, and our own imports must not bring a second copy.
    alias: { 'apache-arrow': './node_modules/apache-arrow/Arrow.node.js' },
    external: [...Object.keys(dependencies), '@lancedb/lancedb-*', '*.node', '@huggingface/transformers', 'openai'],
    banner: {
      js: "import { createRequire as $require } from 'node:module'; const require = $require(import.meta.url);",
    },
  }),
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
