import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, readdirSync, readlinkSync, renameSync, rmdirSync, rmSync, symlinkSync } from 'node:fs';
import { connect, type Server } from 'node:net';
import { basename, dirname, join } from 'node:path';
import { codeOf } from '../../base/errors.ts';
import { OWNER_ONLY } from '../../base/files.ts';
import type { Home } from '../../base/home.ts';
import { addressLink, socketPath } from '../../client/address.ts';
import { takeLease } from '../../client/lease.ts';

/** The right to be a home's only daemon. */
export interface Claim {
  /** False once the home was deleted or replaced, or taken by a machine that found this one silent. */
  isHeld(): boolean;
  release(): void;
}

/** macOS allows a socket's path 104 bytes. */
const MAX_SOCKET_PATH = 100;
const SPARE_FOLDER = '/tmp/waymark-socket-';

function targetOf(link: string): string | undefined {
  try {
    return readlinkSync(link);
  } catch {
    return undefined;
  }
}

/** A dead process cannot accept a connection, whoever has its pid now. */
async function isListening(address: string): Promise<boolean> {
  const socket = connect(address);
  const isGone = (error: unknown): boolean => codeOf(error) === 'ECONNREFUSED' || codeOf(error) === 'ENOENT';
  return once(socket, 'connect')
    .then(
      () => true,
      (error) => !isGone(error),
    )
    .finally(() => socket.destroy());
}

function removeSocket(address: string | undefined): void {
  if (!address?.endsWith('.sock')) return;
  rmSync(address, { force: true });
  try {
    if (address.startsWith(SPARE_FOLDER)) rmdirSync(dirname(address));
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
  }
}

/**
 * Owners are numbered links to their sockets, and the highest number rules. A successor creates the next number,
 * which only one process can do, so nobody ever has to delete a stale lock that another may just have replaced.
 */
async function succeed(folder: string, address: string): Promise<string | undefined> {
  const link = (number: number): string => join(folder, `owner-${number}`);
  const numbers = (): number[] =>
    readdirSync(folder).flatMap((name) => (/^owner-\d+$/.test(name) ? Number(name.slice(6)) : []));
  for (;;) {
    const last = Math.max(0, ...numbers());
    const holder = targetOf(link(last));
    if (holder && (await isListening(holder))) return undefined;
    try {
      symlinkSync(address, link(last + 1));
    } catch (error) {
      if (codeOf(error) === 'EEXIST') continue;
      throw error;
    }
    const others = numbers().filter((number) => number !== last + 1);
    if (others.some((number) => number > last)) return undefined;
    removeSocket(holder);
    for (const number of others) rmSync(link(number), { force: true });
    return link(last + 1);
  }
}

async function claimSocket(home: Home, server: Server): Promise<Claim | undefined> {
  const folder = join(home.root, 'run');
  const near = join(folder, `${randomBytes(4).toString('hex')}.sock`);
  const address = Buffer.byteLength(near) <= MAX_SOCKET_PATH ? near : join(mkdtempSync(SPARE_FOLDER), basename(near));
  await once(server.listen(address), 'listening');
  chmodSync(address, OWNER_ONLY);
  const owner = await succeed(folder, address);
  if (!owner) {
    removeSocket(address);
    return undefined;
  }
  symlinkSync(address, `${near}.link`);
  renameSync(`${near}.link`, addressLink(home));
  const isHeld = (): boolean => targetOf(owner) === address && targetOf(addressLink(home)) === address;
  return {
    isHeld,
    release() {
      if (isHeld()) rmSync(addressLink(home), { force: true });
      removeSocket(address);
    },
  };
}

/** A named pipe has one server and ends with it, so listening is all the locking there is. */
async function claimPipe(home: Home, server: Server): Promise<Claim | undefined> {
  try {
    await once(server.listen(socketPath(home)), 'listening');
  } catch (error) {
    if (codeOf(error) === 'EADDRINUSE') return undefined;
    throw error;
  }
  return { isHeld: () => true, release: () => {} };
}

/** Makes `server` the home's daemon, unless another is alive. Throws if that one is on another machine. */
export async function claimHome(home: Home, server: Server): Promise<Claim | undefined> {
  const lease = await takeLease(home);
  const claim = await (process.platform === 'win32' ? claimPipe : claimSocket)(home, server);
  if (!claim) return undefined;
  lease.sweep();
  return { ...claim, isHeld: () => lease.isHeld() && claim.isHeld() };
}
