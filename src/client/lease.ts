import { randomBytes } from 'node:crypto';
import { closeSync, existsSync, fstatSync, openSync, readdirSync, rmSync, utimes, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, UserError } from '../base/errors.ts';
import { makePrivateFolder, OWNER_ONLY, readText } from '../base/files.ts';
import type { Home } from '../base/home.ts';

/** Also how long another machine takes to see that a daemon is alive. */
const RENEW_MS = 2000;
/** Longer than a busy daemon stalls, and short enough to wait out after a machine has died. */
const SILENCE_MS = 15_000;
const POLL_MS = 200;
/** Tells apart two Linux machines of one name. */
const BOOT_ID = '/proc/sys/kernel/random/boot_id';

export class HomeInUse extends UserError {}

/**
 * A socket answers only on its own machine, so a daemon shows the others that it lives by touching an empty file.
 * The file's name says whose it is, which takes no room on a full disk.
 */
export interface Lease {
  isHeld(): boolean;
  /** Removes what this machine's dead daemons left. Only for the daemon that won the home. */
  sweep(): void;
}

const folderOf = (home: Home): string => join(home.root, 'run');

function thisMachine(): string {
  const boot = existsSync(BOOT_ID) ? readText(BOOT_ID).slice(0, 8) : '';
  return `@${hostname().replace(/[^\w.-]/g, '_')}@${boot}.lease`;
}

function leases(home: Home, isLocal: boolean): string[] {
  const names = existsSync(folderOf(home)) ? readdirSync(folderOf(home)) : [];
  const machine = thisMachine();
  return names
    .filter((name) => name.endsWith('.lease') && name.endsWith(machine) === isLocal)
    .map((name) => join(folderOf(home), name));
}

/** The file is opened because a network folder answers a plain `stat` from its cache. */
function renewedAt(lease: string): number | undefined {
  try {
    const file = openSync(lease, 'r');
    const { mtimeMs } = fstatSync(file);
    closeSync(file);
    return mtimeMs;
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ESTALE') return undefined;
    throw error;
  }
}

/** It looks for a change rather than at the time, as two machines' clocks may differ by any amount. */
async function waitOut(home: Home, lease: string): Promise<void> {
  const first = renewedAt(lease);
  for (let waited = 0; waited < SILENCE_MS; waited += POLL_MS) {
    const latest = renewedAt(lease);
    if (latest === undefined) return;
    if (latest !== first) {
      throw new HomeInUse(
        `The data home ${home.root} is in use by another machine, ${lease.split('@').at(-2)}. ` +
          'Run `waymark daemon stop` there, or give each machine its own WAYMARK_HOME and share with `waymark sync`.',
      );
    }
    await sleep(POLL_MS);
  }
  rmSync(lease, { force: true });
}

/** Throws if a daemon on another machine has the home. The lease of one that has died is removed. */
export async function ensureNotInUseElsewhere(home: Home): Promise<void> {
  await Promise.all(leases(home, false).map((lease) => waitOut(home, lease)));
}

/** Takes a lease that lasts as long as this process. */
export async function takeLease(home: Home): Promise<Lease> {
  await ensureNotInUseElsewhere(home);
  makePrivateFolder(folderOf(home));
  const own = join(folderOf(home), randomBytes(4).toString('hex') + thisMachine());
  writeFileSync(own, '', { mode: OWNER_ONLY });
  process.on('exit', () => rmSync(own, { force: true }));
  setInterval(() => utimes(own, new Date(), new Date(), () => {}), RENEW_MS).unref();
  // Of two machines that start at once, at least one now sees the other.
  await ensureNotInUseElsewhere(home);
  return {
    isHeld: () => existsSync(own),
    sweep() {
      for (const lease of leases(home, true)) if (lease !== own) rmSync(lease, { force: true });
    },
  };
}
