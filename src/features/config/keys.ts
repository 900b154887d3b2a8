import { resolve } from 'node:path';
import { closest } from 'fastest-levenshtein';
import { z } from 'zod';
import { fields, parseJson } from '../../agents/transcripts/fields.ts';
import { UsageError } from '../../base/errors.ts';
import { expandHome } from '../../base/paths.ts';
import { explain } from '../../protocol/method.ts';
import { settingsSchema } from '../../protocol/settings.ts';

/** A setting, or a section of them. */
export interface Key {
  name: string;
  path: string[];
  schema: z.ZodType;
}

/** A schema without its default. */
function bare(schema: z.ZodType): z.ZodType {
  const isWrapped =
    schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault || schema instanceof z.ZodOptional;
  return isWrapped ? bare(schema.unwrap() as z.ZodType) : schema;
}

function keysUnder(schema: z.ZodType, above: string[]): Key[] {
  const section = bare(schema);
  if (!(section instanceof z.ZodObject)) return [];
  return Object.entries<z.ZodType>(section.shape).flatMap(([name, inner]) => {
    const path = [...above, name];
    return [{ name: path.join('.'), path, schema: inner }, ...keysUnder(inner, path)];
  });
}

const KEYS = keysUnder(settingsSchema, []);
export const SETTINGS = KEYS.filter(({ schema }) => !(bare(schema) instanceof z.ZodObject));

/** In a table such as `prices`, all that follows the first dot is one name, since models have dots in theirs. */
export function findKey(name: string): Key {
  for (const key of KEYS) {
    if (key.name === name) return key;
    const table = bare(key.schema);
    const row = name.startsWith(`${key.name}.`) ? name.slice(key.name.length + 1) : '';
    if (row && table instanceof z.ZodRecord)
      return { name, path: [...key.path, row], schema: table.valueType as z.ZodType };
  }
  const nearest = closest(
    name,
    SETTINGS.map((key) => key.name),
  );
  throw new UsageError(`There is no setting ${name}. Did you mean ${nearest}? \`waymark config\` lists them all.`);
}

export function valueAt(settings: unknown, { path }: Key): unknown {
  return path.reduce((value, name) => (Object.hasOwn(fields(value), name) ? fields(value)[name] : undefined), settings);
}

export function folder(given: unknown): unknown {
  return typeof given === 'string' && given ? resolve(expandHome(given)) : given;
}

/** A list is given as JSON or as separate words; names, unlike folders, may also be joined by commas. */
function listOf(key: Key, words: string[]): unknown[] {
  const json = parseJson(words.join(' '));
  if (key.name === 'exclude') return (Array.isArray(json) ? json : words).map(folder);
  return Array.isArray(json) ? json : words.flatMap((word) => word.split(',').filter(Boolean));
}

/** The value that the words on a command line stand for. */
export function parseValue(key: Key, words: string[]): unknown {
  const schema = bare(key.schema);
  const text = words.join(' ');
  const isText = schema.def.type === 'string';
  const value = schema instanceof z.ZodArray ? listOf(key, words) : isText ? text : (parseJson(text) ?? text);
  const { error } = schema.safeParse(value);
  if (error) throw new UsageError(`${key.name} was not changed. ${explain(error)}.`);
  return value;
}
