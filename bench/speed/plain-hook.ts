import { text } from 'node:stream/consumers';
import { bareEncoder, plainDesign } from './plain-design.ts';

// plain-hook FOLDER: the plain design as a hook, which starts afresh for each prompt.
const check = await plainDesign(process.argv[2] ?? '', bareEncoder());
await check(await text(process.stdin));
process.exit(0);
