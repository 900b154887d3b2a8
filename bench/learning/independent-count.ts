/** Counts the tokens in transcripts straight from each client's own fields. It shares no code with the product. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Parsed JSON, read without checks: a wrong guess about a field shows as a wrong count. */
type Json = ReturnType<typeof JSON.parse>;

const total = (amounts: (number | undefined)[]): number =>
  amounts.reduce<number>((sum, amount) => sum + (amount ?? 0), 0);

function filesIn(folder: string): string[] {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => /\.jsonl?$/.test(name));
  return names.sort().map((name) => readFileSync(join(folder, name), 'utf8'));
}

function linesOf(file: string): Json[] {
  return file.split('\n').flatMap((line) => {
    try {
      return [JSON.parse(line)];
    } catch {
      return [];
    }
  });
}

/** A message repeats its usage on each of its blocks, and in each fork of its session; the last block is final. */
function claude(files: string[]): number {
  const byMessage = new Map<string, number>();
  for (const { type, message } of files.flatMap(linesOf)) {
    if (type !== 'assistant' || !message.usage) continue;
    const { input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens } = message.usage;
    byMessage.set(
      message.id,
      total([input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens]),
    );
  }
  return total([...byMessage.values()]);
}

/** Codex keeps a running total. */
function codex(file: string): number {
  return (
    linesOf(file).findLast(({ payload }) => payload?.type === 'token_count' && payload.info)?.payload.info
      .total_token_usage.total_tokens ?? 0
  );
}

/** Input, which includes the cache, is known only at shutdown. Output is on each message too, even after the last one. */
function copilot(file: string): number {
  const lines = linesOf(file);
  const metrics = lines.findLast(({ type }) => type === 'session.shutdown')?.data.modelMetrics ?? {};
  const usages = Object.values<Json>(metrics).map(({ usage }) => usage);
  const written = total(lines.filter(({ type }) => type === 'assistant.message').map(({ data }) => data.outputTokens));
  return (
    total(usages.map(({ inputTokens }) => inputTokens)) +
    Math.max(written, total(usages.map(({ outputTokens }) => outputTokens)))
  );
}

function opencode(file: string): number {
  const counts: Json[] = JSON.parse(file).messages.flatMap(({ info }: Json) => info.tokens ?? []);
  return total(
    counts.flatMap(({ input, output, reasoning, cache }) => [input, output, reasoning, cache.read, cache.write]),
  );
}

function gemini(file: string): number {
  return total(JSON.parse(file).messages.map(({ tokens }: Json) => tokens?.total));
}

export const FOLDERS = {
  claude: 'claude-code',
  codex: 'codex',
  copilot: 'copilot-cli',
  opencode: 'opencode',
  gemini: 'gemini-cli',
};

/** Tokens by agent. */
export function independentCount(transcripts: string): Record<keyof typeof FOLDERS, number> {
  const files = (agent: keyof typeof FOLDERS): string[] => filesIn(join(transcripts, FOLDERS[agent]));
  return {
    claude: claude(files('claude')),
    codex: total(files('codex').map(codex)),
    copilot: total(files('copilot').map(copilot)),
    opencode: total(files('opencode').map(opencode)),
    gemini: total(files('gemini').map(gemini)),
  };
}
