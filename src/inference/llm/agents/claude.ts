import { join } from 'node:path';
import { sum } from 'es-toolkit';
import { z } from 'zod';
import { type Headless, modelFlag, put, rowsOf } from './headless.ts';

const count = z.number().default(0);
const resultSchema = z.object({
  type: z.literal('result'),
  is_error: z.boolean(),
  result: z.string().optional(),
  api_error_status: z.number().nullish(),
  usage: z.object({
    input_tokens: count,
    cache_creation_input_tokens: count,
    cache_read_input_tokens: count,
    output_tokens: count,
  }),
});

export const claude: Headless = async ({ instructions, prompt, model, small, scratch, run }) => {
  const args = [
    // `--bare` would also ignore a subscription's sign-in.
    ...['--print', '--safe-mode', '--tools', '', '--strict-mcp-config', '--disable-slash-commands'],
    ...['--no-session-persistence', '--output-format', 'stream-json', '--verbose'],
    ...['--system-prompt-file', put(join(scratch, 'instructions.md'), instructions)],
    ...modelFlag(model ?? (small && 'haiku')),
  ];
  const env = {
    // Otherwise an @path in the prompt sends that file along.
    CLAUDE_CODE_DISABLE_ATTACHMENTS: '1',
    CLAUDE_CODE_EFFORT_LEVEL: 'low',
    CLAUDE_CODE_MAX_RETRIES: '2',
    DISABLE_AUTOUPDATER: '1',
  };
  const output = await run(args, { env, input: prompt });
  const row = rowsOf(output.stdout, resultSchema).at(-1);
  if (!row) return { output };
  const tokens = sum(Object.values(row.usage));
  const error = [row.api_error_status, row.result].join(' ');
  return row.is_error ? { output, tokens, error } : { output, tokens, text: row.result };
};
