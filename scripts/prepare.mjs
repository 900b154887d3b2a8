import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// For a global install from a git URL, npm runs this in a clone whose dev dependencies it has not installed.
if (!existsSync('node_modules/esbuild')) {
  execSync('npm install --global=false --prefix . --ignore-scripts --include=dev', { stdio: ['ignore', 2, 2] });
}
await import('./build.mjs');
