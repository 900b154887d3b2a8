/** Scores search and unasked recall through the built daemon. Usage: npx tsx bench/recall/main.ts DATA_FOLDER [SET...] */
import { coding } from './coding.ts';
import { devmembench, locomo } from './conversations.ts';
import { ScratchDaemon } from './scratch-daemon.ts';

const SETS = { coding, locomo, devmembench };

const [data, ...chosen] = process.argv.slice(2);
if (!data || chosen.some((name) => !(name in SETS))) {
  throw new Error(`Usage: npx tsx bench/recall/main.ts DATA_FOLDER [${Object.keys(SETS).join(' | ')}]...`);
}
for (const [name, run] of Object.entries(SETS)) {
  if (chosen.length > 0 && !chosen.includes(name)) continue;
  const daemon = new ScratchDaemon();
  await run(daemon, data).finally(() => daemon.close());
}
