import { basename, join, parse } from 'node:path';
import { fields, parseJson, text } from '../transcripts/fields.ts';
import { children } from '../transcripts/folders.ts';
import { fileEnd } from '../transcripts/saved-output.ts';

const PROJECT_FOLDER = /^(.*)[/\\]agent-transcripts[/\\]/;
const TRUST_FILE_BYTES = 8192;

const slug = (name: string): string => name.replace(/[^a-z\d]+/gi, '-').replace(/^-|-$/g, '');

/** The folder below `folder` whose path is written as `rest`. A dash may have been a slash, so the disk must tell. */
function below(folder: string, rest: string): string | undefined {
  for (const child of children(folder)) {
    const name = slug(basename(child));
    const found =
      name === rest ? child : name && rest.startsWith(`${name}-`) && below(child, rest.slice(name.length + 1));
    if (found) return found;
  }
  return undefined;
}

/** A transcript names no folder, but lies in one named after its project's path, with dashes for all other signs. */
export function projectRoot(transcript: string): string | undefined {
  const folder = PROJECT_FOLDER.exec(transcript)?.[1];
  if (!folder) return undefined;
  const trusted = fields(parseJson(fileEnd(join(folder, '.workspace-trusted'), TRUST_FILE_BYTES) ?? '')).workspacePath;
  const name = basename(folder);
  const [root, rest] = process.platform === 'win32' ? [`${name[0]}:\\`, name.slice(2)] : [parse(folder).root, name];
  // A project that is gone still gets a workspace of its own.
  return text(trusted) ?? below(root, rest) ?? join(root, ...rest.split('-'));
}
