import { existsSync, lstatSync, mkdirSync, readdirSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf, UserError } from '../../base/errors.ts';
import { readText } from '../../base/files.ts';
import { hash } from '../../base/hash.ts';
import type { Draft, WorkflowRecord } from './logs.ts';
import { assembleSkill } from './skill.ts';

type SkillFile = WorkflowRecord['files'][number];

/** Enough of a workflow's id to tell it from a namesake. */
const SUFFIX_LENGTH = 6;

/** Git may check a file out with other line endings, which is no change of the user's. */
const printOf = (text: string): string => hash(text.replaceAll('\r\n', '\n'));

/** Removes the files that are still as they were written, and returns the paths of the others. */
export function removeSkill(files: SkillFile[]): string[] {
  const present = files.filter(({ path }) => existsSync(path));
  const changed = present.filter((file) => printOf(readText(file.path)) !== file.hash);
  for (const { path } of present.filter((file) => !changed.includes(file))) {
    rmSync(path);
    if (readdirSync(dirname(path)).length === 0) rmdirSync(dirname(path));
  }
  return changed.map(({ path }) => path);
}

/** Writes a skill into each folder, under a name that none of them has yet. It writes all of the files or none. */
export function writeSkill(id: string, draft: Draft, folders: string[]): { draft: Draft; files: SkillFile[] } {
  const names = [draft.wording.name, `${draft.wording.name}-${id.slice(0, SUFFIX_LENGTH)}`];
  const name = names.find((free) =>
    folders.every((folder) => !lstatSync(join(folder, free), { throwIfNoEntry: false })),
  );
  if (!name) {
    throw new UserError(
      `Skills named ${names.join(' and ')} exist already in ${folders.join(' or ')}. Move one away, then accept again.`,
    );
  }
  const wording = { ...draft.wording, name };
  const text = assembleSkill(draft, wording);
  const files: SkillFile[] = [];
  try {
    for (const folder of folders) {
      const path = join(folder, name, 'SKILL.md');
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text, { flag: 'wx' });
      files.push({ path, hash: printOf(text) });
    }
  } catch (cause) {
    removeSkill(files);
    throw new UserError(`Could not write the skill: ${messageOf(cause)}`, { cause });
  }
  return { draft: { ...draft, wording }, files };
}
