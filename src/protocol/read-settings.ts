import { existsSync } from 'node:fs';
import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { UserError } from '../base/errors.ts';
import { readText } from '../base/files.ts';
import { explain } from './method.ts';
import { type Settings, settingsSchema } from './settings.ts';

/** Parses the text of the settings file at `path`: JSON, with comments and trailing commas allowed. */
export function parseSettings(text: string, path: string): Settings {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.offset).split('\n').length;
    throw new UserError(`${path}, line ${line}: ${printParseErrorCode(error.error)}. Correct the file or delete it.`);
  }
  const checked = settingsSchema.safeParse(value ?? {});
  if (!checked.success) throw new UserError(`${path}: ${explain(checked.error)}. Correct the file or delete it.`);
  return checked.data;
}

export function readSettings(path: string): Settings {
  return parseSettings(existsSync(path) ? readText(path) : '', path);
}
