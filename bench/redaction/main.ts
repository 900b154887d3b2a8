import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { findTranscripts } from '../../src/agents/transcripts/find.ts';
import { readTranscript } from '../../src/agents/transcripts/read.ts';
import { NotATranscript } from '../../src/agents/transcripts/reading.ts';
import { redact } from '../../src/text/redact.ts';
import { hostileTexts } from '../speed/hostile-texts.ts';
import { fromGitleaks, inSettings, type Sample } from './made-up.ts';

const { values: options, positionals: folders } = parseArgs({
  allowPositionals: true,
  options: {
    gitleaks: { type: 'string', default: 'gitleaks' },
    rules: { type: 'string' },
    every: { type: 'string', default: '1' },
    show: { type: 'boolean' },
  },
});

/** A secret counts as masked when no stretch this long is left of its second half, which is past any vendor's prefix. */
const STRETCH = 8;
const HOSTILE_CHARS = 250_000;

const share = (part: number, whole: number): string => `${part} of ${whole} (${((100 * part) / whole).toFixed(2)}%)`;

function leaks({ text, secret }: Sample): boolean {
  const clean = redact(text);
  const half = secret.slice(-Math.max(STRETCH, secret.length / 2));
  return [...half].some(
    (_, at) => at + Math.min(STRETCH, half.length) <= half.length && clean.includes(half.slice(at, at + STRETCH)),
  );
}

function reportMasked(title: string, samples: Sample[]): void {
  const leaked = samples.filter(leaks);
  const kinds = new Set(samples.map(({ kind }) => kind));
  const missed = new Map(leaked.map(({ kind, text }) => [kind, text]));
  console.log(`${title}: ${share(samples.length - leaked.length, samples.length)} masked`);
  console.log(`  kinds with no miss: ${share(kinds.size - missed.size, kinds.size)}`);
  for (const [kind, text] of options.show ? missed : []) {
    console.log(
      `  missed ${leaked.filter((one) => one.kind === kind).length} ${kind}: ${JSON.stringify(text.slice(0, 90))}`,
    );
  }
}

async function realTexts(): Promise<Record<string, Set<string | undefined>>> {
  const [prompts, replies, commands, outputs] = [1, 2, 3, 4].map(() => new Set<string | undefined>());
  const texts = { prompts, replies, commands, outputs } as Record<
    'prompts' | 'replies' | 'commands' | 'outputs',
    Set<string | undefined>
  >;
  for (const { path } of findTranscripts(folders).filter((_, at) => at % Number(options.every) === 0)) {
    try {
      for await (const event of readTranscript(path)) {
        if (event.type === 'turn') {
          texts.prompts.add(event.userText);
          texts.replies.add(event.assistantText);
        } else if (event.type === 'tool') {
          texts.commands.add(event.call.command);
          texts.outputs.add(event.call.output);
        }
      }
    } catch (error) {
      if (!(error instanceof NotATranscript)) throw error;
    }
  }
  return texts;
}

async function reportChanged(): Promise<void> {
  const total = { texts: 0, changed: 0, chars: 0, ms: 0 };
  for (const [kind, distinct] of Object.entries(await realTexts())) {
    const texts = [...distinct].filter((text): text is string => Boolean(text));
    const started = performance.now();
    const changed = texts.filter((text) => redact(text) !== text);
    total.ms += performance.now() - started;
    total.texts += texts.length;
    total.changed += changed.length;
    total.chars += texts.reduce((sum, text) => sum + text.length, 0);
    console.log(`Real ${kind}: ${share(changed.length, texts.length)} changed`);
    for (const text of options.show ? changed : []) {
      const clean = redact(text);
      let at = 0;
      while (text[at] === clean[at]) at++;
      console.log(`  ${JSON.stringify(`${text.slice(Math.max(0, at - 30), at)}»${text.slice(at, at + 36)}`)}`);
    }
  }
  console.log(`All real text: ${share(total.changed, total.texts)} changed`);
  console.log(
    `  ${(total.chars / 1e6).toFixed(0)} million characters, ${((1e6 * total.ms) / total.chars).toFixed(0)} ms a million`,
  );
}

function reportWorstTime(chars: number): void {
  const pieces = [
    'key=',
    'password=a ',
    '-eyJ',
    'echo "',
    'secret set ',
    'sk_',
    '<private>a</private>',
    '\x1b[0m',
    ' ',
    '\\n',
    'aB1',
  ];
  const header = ['-----BEGIN', 'PRIVATE KEY-----'].join(' ');
  const texts = new Map([
    ...hostileTexts(chars),
    ...pieces.map((piece) => [piece, piece.repeat(chars / piece.length)] as const),
  ]);
  const times = [...texts].map(([piece, text]) => {
    const started = performance.now();
    redact(`${header} password ${text}${header.replace('BEGIN', 'END')}`);
    return { piece, ms: performance.now() - started };
  });
  const [worst] = times.sort((a, b) => b.ms - a.ms);
  console.log(
    `Slowest repetitive text of ${chars} characters: ${worst?.ms.toFixed(0)} ms, ${JSON.stringify(worst?.piece)}`,
  );
}

if (options.rules) {
  const { rules, samples } = fromGitleaks(options.gitleaks, resolve(options.rules));
  reportMasked(`Confirmed by gitleaks, which has ${rules} rules`, samples);
}
reportMasked('Values in telling places', inSettings());
if (folders.length > 0) await reportChanged();
for (const chars of [HOSTILE_CHARS, 4 * HOSTILE_CHARS]) reportWorstTime(chars);
