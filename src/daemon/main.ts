import { createServer, type Socket } from 'node:net';
import { findHome } from '../base/home.ts';
import { HomeInUse } from '../client/lease.ts';
import { claimHome } from './lifecycle/claim.ts';
import { keepTemporaryFilesIn } from './lifecycle/temporary-files.ts';

// Libraries create files too, LanceDB above all, and everything in the home is for its owner alone.
process.umask(0o077);

const home = findHome();
const early: Socket[] = [];
let accept = (socket: Socket): unknown => early.push(socket.on('error', () => socket.destroy()));
const server = createServer({ allowHalfOpen: true }, (socket) => accept(socket));

async function start(): Promise<void> {
  // The claim comes before the heavy modules, so that the losers of a race cost next to nothing.
  const claim = await claimHome(home, server);
  if (!claim) process.exit(0);
  keepTemporaryFilesIn(home);
  const { reside } = await import('./lifecycle/resident.ts');
  accept = reside(home, claim);
  for (const socket of early.splice(0)) accept(socket);
}

start().catch(async (error) => {
  // The log is the other machine's to write, and clients find this out for themselves.
  if (error instanceof HomeInUse) process.exit(0);
  const { openLog } = await import('./log.ts');
  openLog(home).fatal({ err: error }, 'could not start');
  process.exit(1);
});
