import { existsSync, lstatSync, mkdirSync, readdirSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { messageOf, UserError } from '../../base/errors.ts';
import { readText } from '../../base/files.ts';
import { hash } from '../../base/hash.ts';
import type { Draft, WorkflowRecord } from './logs.ts';
import { assembleSkill, isByNameOnly } from './skill.ts';

type SkillFile = WorkflowRecord['files'][number];

/** Enough of a workflow's id to tell it from a namesake. */
const SUFFIX_LENGTH = 6;

/** Codex's way to say that only the user starts a skill. */
const BY_NAME_ONLY = ['agents/openai.yaml', 'policy:\n  allow_implicit_invocation: false\n'];

/** Git may check a file out with other line endings, which is no change of the user's. */
const fingerprint = (text: string): string => hash(text.replaceAll('\r\n', '\n'));

/** Removes the files that are still as they were written, and returns the paths of the others. */
export function removeSkill(files: SkillFile[]): string[] {
  const present = files.filter(({ path }) => existsSync(path));
  const changed = present.filter((file) => fingerprint(readText(file.path)) !== file.hash);
  // A skill that stays keeps its policy.
  const isKept = ({ path }: SkillFile): boolean => changed.some((file) => path.startsWith(dirname(file.path) + sep));
  for (const { path } of present.filter((file) => !isKept(file)).reverse()) {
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
      const needsPolicy = isByNameOnly(draft) && basename(dirname(folder)) !== '.claude';
      for (const [file = '', content = ''] of [['SKILL.md', text], ...(needsPolicy ? [BY_NAME_ONLY] : [])]) {
        const path = join(folder, name, file);
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(path, content, { flag: 'wx' });
        files.push({ path, hash: fingerprint(content) });
      }
    }
  } catch (cause) {
    removeSkill(files);
    throw new UserError(`Could not write the skill: ${messageOf(cause)}`, { cause });
  }
  return { draft: { ...draft, wording }, files };
}
