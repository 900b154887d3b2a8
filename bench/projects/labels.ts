import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { BenchError, parseJson } from './files.ts';

const time = z.string().transform(Date.parse).pipe(z.number());
const pattern = z.string().transform((source, context) => {
  try {
    return new RegExp(source, 'i');
  } catch {
    context.addIssue('not a regular expression');
    return z.NEVER;
  }
});
const patterns = z.array(pattern).min(1);

const taskSchema = z.object({ project: z.string(), id: z.string(), task: z.string(), file: z.string().nullish() });
const factSchema = taskSchema.extend({ patterns, overturned: patterns.nullish() });
const inSession = z.object({ project: z.string(), session: z.string() });
const pushbackSchema = inSession.extend({ time, pushback: z.boolean().nullable(), frustrated: z.boolean().nullable() });
const checkSchema = inSession.extend({ call: z.string(), result: z.enum(['passed', 'failed', 'unknown', 'none']) });
const episodesSchema = inSession.extend({ episodes: z.array(z.object({ kind: z.string(), from: time, to: time })) });

export type Task = z.infer<typeof taskSchema>;
export type FactLabel = z.infer<typeof factSchema>;
export type PushbackLabel = z.infer<typeof pushbackSchema>;
export type CheckLabel = z.infer<typeof checkSchema>;
export type EpisodesLabel = z.infer<typeof episodesSchema>;

export interface Labels {
  facts: FactLabel[];
  unrelated: Task[];
  pushback: PushbackLabel[];
  checks: CheckLabel[];
  episodes: EpisodesLabel[];
}

/** One project's labels. A missing file gives none. */
export function readLabels(folder: string, project: string): Labels {
  function read<T extends { project: string }>(name: string, schema: z.ZodType<T>): T[] {
    const path = join(folder, `${name}.jsonl`);
    const lines = existsSync(path) ? readFileSync(path, 'utf8').split('\n') : [];
    return lines.flatMap((line, at) => {
      if (line.trim() === '') return [];
      const { data, error } = schema.safeParse(parseJson(line));
      if (error) throw new BenchError(`${path}:${at + 1}: bad ${error.issues[0]?.path.join('.') || 'JSON'}.`);
      return data.project === project ? [data] : [];
    });
  }
  return {
    facts: read('facts', factSchema),
    unrelated: read('unrelated', taskSchema),
    pushback: read('pushback', pushbackSchema),
    checks: read('checks', checkSchema),
    episodes: read('episodes', episodesSchema),
  };
}
