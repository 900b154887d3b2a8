import { existsSync, readdirSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { uniq } from 'es-toolkit';
import { readText } from '../../base/files.ts';
import { isNotable } from './actions.ts';
import type { Pattern } from './mine.ts';
import { requestsOf } from './wording.ts';

/** Something that the project can already run by one name. */
export interface OwnCommand {
  name: string;
  text: string;
}

/** Where the five clients look for a project's commands and skills, and where projects keep scripts. */
const FOLDERS =
  `.claude/commands .claude/skills .agents/skills .gemini/commands .gemini/skills .github/prompts .github/skills
  .opencode/command .opencode/commands .opencode/skills scripts`.split(/\s+/);
const COMMAND_FILE = /\.(?:md|toml|sh)$/;
const RECIPE_FILES = ['Makefile', 'justfile', 'Justfile'];
/** A recipe's first line, and the indented lines under it. */
const RECIPE = /^([\w-]+)[^:=\n]*:(?!=).*(?:\r?\n[ \t].*)*/gm;
/** More, or larger ones, are a library of documents. */
const FILES = { most: 300, bytes: 100_000 };

function textOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats?.isFile() && stats.size <= FILES.bytes ? readText(path) : '';
}

function packageScripts(root: string): OwnCommand[] {
  const { scripts = {} } = JSON.parse(textOf(join(root, 'package.json')) || '{}');
  return Object.entries(scripts).map(([name, text]) => ({ name: `the script ${name}`, text: String(text) }));
}

function recipes(root: string): OwnCommand[] {
  return RECIPE_FILES.flatMap((file) =>
    [...textOf(join(root, file)).matchAll(RECIPE)].map(([text, name]) => ({ name: `${name} in ${file}`, text })),
  );
}

function commandFiles(root: string): OwnCommand[] {
  const folders = FOLDERS.map((folder) => join(root, folder)).filter((folder) => existsSync(folder));
  const paths = folders.flatMap((folder) =>
    readdirSync(folder, { recursive: true }).map((name) => join(folder, String(name))),
  );
  const files = paths.filter((path) => COMMAND_FILE.test(path) && !path.includes('node_modules', root.length));
  return files.slice(0, FILES.most).map((path) => ({ name: relative(root, path), text: textOf(path) }));
}

export function ownCommands(root: string): OwnCommand[] {
  return [packageScripts, recipes, commandFiles].flatMap((read) => {
    try {
      return read(root);
    } catch {
      // A file that cannot be read runs nothing, so there is nothing to duplicate.
      return [];
    }
  });
}

/** The project's own command that does what a pattern does: the one that started most runs, or one with all its steps. */
export function duplicated(pattern: Pattern, commands: OwnCommand[]): string | undefined {
  const typed = requestsOf(pattern).map((request) => /^\/[\w:-]+(?= |$)/.exec(request)?.[0]);
  const usual = typed.find((name) => name && typed.filter((other) => other === name).length * 2 > typed.length);
  const keys = uniq((pattern.runs[0]?.steps ?? []).filter(isNotable).map(({ key }) => key));
  const hasAll = ({ text }: OwnCommand): boolean =>
    keys.every((key) => text.includes(key) || text.includes(key.replace(' ', ' run ')));
  return usual ?? commands.find(hasAll)?.name;
}
