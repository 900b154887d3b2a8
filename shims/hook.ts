import { writeSync } from 'node:fs';
import { join } from 'node:path';
import { findHome } from '../src/base/home.ts';
import type { AgentName } from '../src/protocol/hooks.ts';
import { deliver, fallback } from './deliver.ts';
import { newDelivery } from './delivery.ts';
import { TOO_LATE } from './patience.ts';
import { readPayload } from './read-payload.ts';

// hook.cjs AGENT EVENT [--waymark-home FOLDER] [--models FOLDER] [--delivery ID [--late]]
// relay.pl adds the last two when it hands over a payload that it has tried to deliver, and has waited for in vain.
// With no arguments it replaces an older daemon, which takes longer than a hook can stay.
// Without Perl it runs on every tool call, so whatever only a failure needs is imported when that happens.

function option(name: string): string | undefined {
  const at = process.argv.indexOf(name);
  return at < 0 ? undefined : process.argv[at + 1];
}

async function main(): Promise<void> {
  if (process.env.WAYMARK_DISABLE === '1') return;
  process.env.WAYMARK_HOME = option('--waymark-home') ?? process.env.WAYMARK_HOME ?? '';
  process.env.WAYMARK_MODELS = option('--models') ?? process.env.WAYMARK_MODELS ?? '';
  const home = findHome();
  const [agent = '', event = ''] = process.argv.slice(2);
  if (!agent) return (await import('./replace-daemon.ts')).replaceDaemon(join(__dirname, 'daemon.js'), home);
  const delivery = newDelivery(agent as AgentName, event);
  delivery.id = option('--delivery') ?? delivery.id;
  try {
    delivery.payload = await readPayload(delivery.deadlineMs);
    if (process.argv.includes('--late')) throw new Error(TOO_LATE);
    const replies = await deliver({ home, dist: __dirname }, delivery);
    if (replies.length > 0) writeSync(1, replies.map((reply) => `${JSON.stringify(reply)}\n`).join(''));
  } catch (error) {
    fallback(__dirname).keepForLater(home, delivery, error);
  }
}

const exit = (): never => process.exit(0);
process.on('uncaughtException', exit);
main().then(exit, exit);
