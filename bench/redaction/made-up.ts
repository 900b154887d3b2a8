import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { parse } from 'smol-toml';
import { SETTINGS } from '../../test/support/secrets.ts';

export interface Sample {
  kind: string;
  text: string;
  secret: string;
}

const TRIES_PER_RULE = 20;
const VALUES_PER_KIND = 10;
const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';

function draw(seed: string, alphabet: string, length: number): string {
  const bytes = createHash('shake256', { outputLength: length }).update(seed).digest();
  return [...bytes].map((byte) => alphabet[byte % alphabet.length]).join('');
}

const VALUES: Record<string, (seed: string) => string> = {
  alphanumeric: (seed) => draw(seed, `${LETTERS}0123456789`, 24),
  letters: (seed) => draw(seed, LETTERS, 20),
  hex: (seed) => draw(seed, '0123456789abcdef', 32),
  base64: (seed) => `${draw(seed, `${LETTERS}0123456789+/`, 43)}=`,
  uuid: (seed) => draw(seed, '0123456789abcdef', 32).replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'),
  signs: (seed) => draw(seed, `${LETTERS}0123456789!@#$%^&*`, 16),
};

/** Each kind of value in each of the places that the tests know. */
export function inSettings(): Sample[] {
  return Object.entries(SETTINGS).flatMap(([place, form]) =>
    Object.entries(VALUES).flatMap(([kind, make]) =>
      Array.from({ length: VALUES_PER_KIND }, (_, number) => {
        const secret = make(`${place} ${number}`);
        return { kind: `${kind} in ${place}`, text: form.split('§').join(secret), secret };
      }),
    ),
  );
}

/** The generator draws a class's members equally often, so `[a-z_]` would give half underscores unless spelled out. */
function spelledOut(piece: string): string {
  if (!piece.startsWith('[')) return piece;
  const printable = Array.from({ length: 95 }, (_, at) => String.fromCharCode(32 + at));
  const members = printable.filter((char) => new RegExp(piece).test(char));
  return members.length > 0 ? `[${members.map((char) => `\\x${char.charCodeAt(0).toString(16)}`).join('')}]` : piece;
}

/** A Go pattern as one that makes plausible text: a name, an equals sign and a value, with no random padding. */
function textsOf(pattern: string): string[] {
  const source = pattern
    .replaceAll('(?i)', '')
    .replace(/\(\?(?:-?i:|s:|P<\w+>)/g, '(?:')
    .replaceAll('[\\w.-]{0,50}?', '')
    .replace(/\(\?:\[ \\t\\w\.-\]\{0,20\}\).*?\{0,5\}/, '_KEY=')
    .replace(/\(\?:\[\\x60'"\\s;\]\|\\\\\[nr\]\|\$\)|\\b/g, '')
    .replaceAll('[:alnum:]', 'a-zA-Z0-9')
    .replace(/\\.|\[(?:\\.|[^\]])+\]/g, spelledOut);
  try {
    return fc.sample(fc.stringMatching(new RegExp(`^(?:${source})$`)), {
      seed: 1,
      numRuns: TRIES_PER_RULE,
      unbiased: true,
    });
  } catch {
    // JavaScript or the generator lacks some of Go's syntax. The report counts the rules that gave samples.
    return [];
  }
}

/** Texts generated from gitleaks' rules in which gitleaks itself then finds a secret. */
export function fromGitleaks(program: string, rulesFile: string): { rules: number; samples: Sample[] } {
  const { rules } = parse(readFileSync(rulesFile, 'utf8')) as unknown as { rules: { id: string; regex?: string }[] };
  const made = rules.flatMap(({ id, regex }) => (regex ? textsOf(regex) : []).map((text) => ({ kind: id, text })));
  const folder = mkdtempSync(join(tmpdir(), 'waymark-redaction-'));
  try {
    for (const [number, { text }] of made.entries()) writeFileSync(join(folder, `${number}`), `${text}\n`);
    const options = ['--config', rulesFile, '--exit-code', '0', '--report-format', 'json', '--report-path', '-'];
    const report = execFileSync(program, ['dir', '.', ...options], { cwd: folder, stdio: 'pipe', maxBuffer: 1 << 28 });
    const findings: { File: string; RuleID: string; Secret: string }[] = JSON.parse(report.toString());
    const samples = findings.flatMap(({ File, RuleID, Secret }) => {
      const sample = made[Number(File)];
      return sample?.kind === RuleID && sample.text.includes(Secret) ? { ...sample, secret: Secret } : [];
    });
    return { rules: rules.length, samples };
  } finally {
    rmSync(folder, { recursive: true });
  }
}
