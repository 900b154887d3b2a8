import { createRequire } from 'node:module';

// What dist/cli.js, daemon.js and inference.js are: each runs its bundle with the code that V8 compiled for it the last time.
// Node 20 has no compile cache of its own, and compiling takes longer than most commands.

/** Set by the build: each bundle's name and the hash of its text. V8 itself would notice only a change of length. */
declare const BUNDLES: { main: string; mcp?: string; commands?: Record<string, string> };

/** By then a process that stays has compiled what it runs most. */
const SAVE_AFTER_MS = 5000;

// Importing a built-in module into an ES module would load all that it only offers lazily.
const load = createRequire(import.meta.url);
const fs: typeof import('node:fs') = load('node:fs');
const { dirname, join }: typeof import('node:path') = load('node:path');
const { Script }: typeof import('node:vm') = load('node:vm');

const [, , command = '', ...rest] = process.argv;
const own =
  command === 'mcp' && rest.length === 0 ? BUNDLES.mcp : new Map(Object.entries(BUNDLES.commands ?? {})).get(command);
const [bundle = '', hash] = (own ?? BUNDLES.main).split(' ');
const file = load.resolve(`./${bundle}.cjs`);
const dist = dirname(file);

function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    // Without the cache it only starts more slowly.
    return undefined;
  }
}

/** Beside the bundle or, where the package is not the user's to write, among their caches. */
function cachePath(): string {
  const isWritable = attempt(() => fs.accessSync(dist, fs.constants.W_OK) ?? true);
  const caches = (): string => process.env.XDG_CACHE_HOME || join(load('node:os').homedir(), '.cache');
  const folder = isWritable ? join(dist, 'compiled') : join(caches(), 'waymark', 'compiled');
  return join(folder, `${bundle}-${hash}-${process.arch}-${process.versions.v8}`);
}

const cache = attempt(cachePath);
const cachedData = cache === undefined ? undefined : attempt(() => fs.readFileSync(cache));
const script = new Script(fs.readFileSync(file, 'utf8'), { filename: file, cachedData });

function save(path: string): void {
  const folder = dirname(path);
  fs.mkdirSync(folder, { recursive: true });
  const isStale = (name: string): boolean => name.startsWith(`${bundle}-`) && !name.includes(`-${hash}-`);
  for (const name of fs.readdirSync(folder).filter(isStale)) fs.rmSync(join(folder, name), { force: true });
  const draft = `${path}.${process.pid}`;
  try {
    fs.writeFileSync(draft, script.createCachedData(), { flush: true });
    fs.renameSync(draft, path);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

if (cache !== undefined && (!cachedData || script.cachedDataRejected)) {
  const saveOnce = (): void => {
    process.off('exit', saveOnce);
    attempt(() => save(cache));
  };
  process.on('exit', saveOnce);
  setTimeout(saveOnce, SAVE_AFTER_MS).unref();
}

script.runInThisContext()(load, import.meta.url);
