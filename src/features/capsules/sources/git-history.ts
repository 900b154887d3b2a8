import { git } from '../../../base/git.ts';
import { hash } from '../../../base/hash.ts';
import { clip } from '../../../base/text.ts';
import type { Capsule } from '../../../protocol/capsule.ts';
import { redact } from '../../../text/redact.ts';
import { SYMBOL_LIMIT } from '../../../text/symbols.ts';
import { wordCount } from '../extract/sentences.ts';
import { plainCapsule } from '../plain-capsule.ts';

const MESSAGE_LIMIT = 4000;
/** As many as a turn keeps, so that the two can be matched. */
const MOST_PATHS = SYMBOL_LIMIT * 2;
const TRAILER = /^[A-Z][\w-]{1,30}-(?:by|id|checkpoint|session): .*$/gim;
const EMPTY_SUBJECT = /^(?:(?:initial|first) commit|wip\b.*|(?:fixup|squash)! .*)$/i;

/** Each field starts with a NUL, which no message or path can hold. A commit's last field is its list of files. */
const COMMIT_FORMAT = '%x00%H%x00%at%x00%ae%x00%B%x00';
const TAG_FORMAT =
  '%00%(refname:strip=2)%00%(creatordate:unix)%00%(objectname)%00%(*objectname)%00%(contents:subject)%0a%(contents:body)';
const FIELDS = 5;

function records(output = ''): string[][] {
  const fields = output.split('\0').slice(1);
  return Array.from({ length: Math.floor(fields.length / FIELDS) }, (_, at) =>
    fields.slice(at * FIELDS, (at + 1) * FIELDS),
  );
}

function messageOf(raw: string): { subject: string; body: string; text: string } {
  const text = clip(redact(raw), MESSAGE_LIMIT).replace(TRAILER, '').trim();
  const [subject = '', ...rest] = text.split('\n');
  return { subject: subject.trim(), body: rest.join('\n').trim(), text };
}

function commitCapsule([sha = '', seconds, email, message = '', files = '']: string[]): Capsule | undefined {
  const { subject, body, text } = messageOf(message);
  if (body === '' && (wordCount(subject) < 2 || EMPTY_SUBJECT.test(subject))) return undefined;
  return plainCapsule({
    // Not from the sha: a rebased commit is the same memory, and stays forgotten if it was.
    id: hash('commit', seconds, email, subject),
    tsMs: Number(seconds) * 1000,
    source: 'git',
    category: 'commit',
    intent: subject,
    decision: subject,
    rationale: body,
    assistantText: text,
    touchedPaths: files.split('\n').filter(Boolean).slice(0, MOST_PATHS).map(redact),
    commitSha: sha,
    sourcePointer: `git:${sha}`,
  });
}

function tagCapsule([rawName = '', seconds, object = '', commit, message = '']: string[]): Capsule {
  const name = redact(rawName);
  const { subject, body, text } = messageOf(message);
  return plainCapsule({
    id: hash('tag', name, seconds),
    tsMs: Number(seconds) * 1000,
    source: 'git',
    category: 'tag',
    intent: `Tag ${name}`,
    decision: `Tagged ${name}: ${subject}`,
    rationale: body,
    assistantText: `${name}\n${text}`,
    commitSha: commit || object,
    sourcePointer: `git:${name}`,
  });
}

function* capsulesFrom(commits: string, tags: string | undefined): Generator<Capsule> {
  for (const record of records(commits).reverse()) {
    const capsule = commitCapsule(record);
    if (capsule) yield capsule;
  }
  for (const record of records(tags)) yield tagCapsule(record);
}

/**
 * The capsules of a checkout's latest commits and tags, each made when it is asked for. Commits that `since` reaches
 * are left out, as are merges and those whose message says nothing. Undefined outside a repository with commits.
 */
export async function readHistory(root: string, limit: number, since?: string): Promise<Iterable<Capsule> | undefined> {
  const range = since ? ['--ignore-missing', 'HEAD', `^${since}`, '--'] : ['HEAD', '--'];
  const options = ['--no-merges', '--no-renames', '--no-show-signature', '--name-only', '--encoding=UTF-8'];
  const commits = await git(
    root,
    '-c',
    'core.quotePath=false',
    'log',
    `-${limit}`,
    ...options,
    `--format=${COMMIT_FORMAT}`,
    ...range,
  );
  if (commits === undefined) return undefined;
  const tags = await git(
    root,
    'for-each-ref',
    `--count=${limit}`,
    '--sort=-creatordate',
    `--format=${TAG_FORMAT}`,
    'refs/tags',
  );
  return capsulesFrom(commits, tags);
}
