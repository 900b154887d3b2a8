import { posix } from 'node:path';
import { LRUCache } from 'lru-cache';
import { git } from '../../base/git.ts';
import { rememberingLast } from '../../base/remember-last.ts';
import { within } from '../../base/within.ts';
import type { RecordedCall } from '../../protocol/tool-call.ts';
import type { Finding } from '../../protocol/verdict.ts';
import { FILE_NOTE_LIMIT, inert, NOTE_MARK } from '../../text/note-text.ts';
import { findSymbols, isPath } from '../../text/symbols.ts';
import { readCall } from '../../tools/read-call.ts';
import { type Book, factAt, isSettled } from '../facts/book.ts';
import { isDenial, keysOf, type Statement } from '../facts/statements.ts';
import { type Told, tellFact } from '../facts/telling.ts';
import { type Signals, weigh } from '../facts/weigh.ts';
import { subjectTerms } from '../search/query-terms.ts';
import type { Bearing, Comparison } from './bearing.ts';
import { lastWord, type Shelf } from './last-word.ts';

/** On real sessions, fewer than three in four of the notes below this chance bear on the work. */
const LEAST_CHANCE = 0.5;
/** A turn or commit that changed more files than this gives no reason for any one of them. */
const MOST_TOUCHED = 12;
/** Below this a passage only reports work, and is no reason for a line. */
const LEAST_REASON = 0.15;
/** Each costs a run of git, once. */
const MOST_COMMITS = 4;
const GIT_PATIENCE_MS = 150;
/** A shorter line, such as a closing brace, is in every commit. */
const SHORTEST_LINE = 12;
const SUBJECT_LIMIT = 80;
/** Room for "Never run" or "Root cause:". */
const LEAD_LIMIT = 20;

/** Facts name these in passing, and every session runs them. */
const EVERYDAY = /^git (?:status|log|diff|show|add|commit|push)$/;

const indexes = new WeakMap<Book, Map<string, Statement[]>>();
const addedLines = new LRUCache<string, Promise<Set<string>>>({ max: 200 });

/** The statements that name a file, by its path or its bare name, or whose work changed it. */
export function statementsOn(book: Book, path: string): Statement[] {
  const index = indexes.get(book) ?? new Map<string, Statement[]>();
  for (const statement of indexes.has(book) ? [] : book.statements) {
    const { touched } = statement.source;
    for (const name of new Set([...statement.paths, ...(touched.length <= MOST_TOUCHED ? touched : [])]))
      if (!index.get(name)?.push(statement)) index.set(name, [statement]);
  }
  indexes.set(book, index);
  const endings = path.split('/').map((_, at, parts) => parts.slice(at).join('/'));
  // A name such as `index.ts` could be any of several files.
  const isAmbiguous = rememberingLast((name) =>
    [...index.keys()].some((other) => other.endsWith(`/${name}`) && !`/${path}`.endsWith(`/${other}`)),
  );
  // A path that the project has is that file, and not the end of a longer one.
  const isThisFile = (name: string, { source }: Statement): boolean =>
    name === path || (!source.known.includes(name) && !isAmbiguous(name));
  return [...new Set(endings.flatMap((name) => index.get(name)?.filter((said) => isThisFile(name, said)) ?? []))];
}

export function bearingsOnFile(
  book: Book,
  path: string,
  comparison: Comparison,
  isNews: (statement: Statement) => boolean,
): Bearing[] {
  const statements = statementsOn(book, path);
  const stem = keysOf(subjectTerms(posix.parse(path).name));
  return statements
    .filter(isNews)
    .map((statement): Bearing => {
      const { paths, source } = statement;
      const signals: Signals = {
        ...comparison.signals(statement),
        namesFile: paths.some((name) => `/${path}`.endsWith(`/${name}`)),
        namesOthers: Math.log(1 + paths.filter((name) => !`/${path}`.endsWith(`/${name}`)).length),
        share: source.touched.includes(path) ? 1 / source.touched.length : 0,
        crowd: Math.log(statements.length),
        stemWords: stem.filter((term) => statement.terms.includes(term)).length / (stem.length || 1),
        isProse: path.endsWith('.md'),
      };
      // A standing fact about this very file is told whatever the task.
      const isAbout =
        (signals.namesFile && paths.length === 1) || (statement.channel === 'entry' && signals.share === 1);
      const floor = isAbout && isSettled(book.known.get(statement.id)?.fact) ? LEAST_CHANCE : 0;
      return { statement, signals, chance: floor + (1 - floor) * weigh('file', signals) };
    })
    .sort((one, other) => other.chance - one.chance);
}

/** Undefined if the words would not fit whole. */
function finding(lead: string, told: Told | undefined, evidence: string): Finding | undefined {
  if (!told) return undefined;
  const { id, text, ...sources } = told;
  const fits = `${NOTE_MARK} ${lead} ${text}`.length <= FILE_NOTE_LIMIT;
  return fits
    ? { cause: 'file_history', key: `file_history:${id}`, text: `${lead} ${text}`, evidence: [evidence], ...sources }
    : undefined;
}

export function recallOnFile(
  shelf: Shelf,
  path: string,
  comparison: Comparison,
  isNews: (statement: Statement) => boolean,
): Finding | undefined {
  for (const { statement, chance } of bearingsOnFile(shelf.book, path, comparison, isNews)) {
    if (chance < LEAST_CHANCE) break;
    if (comparison.echoes(statement)) continue;
    const evidence = `It bears on the file with a chance of ${chance.toFixed(2)}.`;
    const found = finding(`${inert(path, SUBJECT_LIMIT)}:`, lastWord(shelf, statement, comparison), evidence);
    if (found) return found;
  }
  return undefined;
}

function linesOf(text = ''): string[] {
  return text.split('\n').map((line) => line.trim());
}

function linesAddedBy(root: string, sha: string, path: string): Promise<Set<string>> {
  const key = `${sha} ${path}`;
  const added =
    addedLines.get(key) ??
    git(
      root,
      '--literal-pathspecs',
      'show',
      '--format=',
      '--unified=0',
      '--no-ext-diff',
      '--no-textconv',
      sha,
      '--',
      path,
    ).then(
      (diff) =>
        new Set(
          linesOf(
            diff
              ?.split('\n')
              .flatMap((line) => (line.startsWith('+') ? line.slice(1) : []))
              .join('\n'),
          ),
        ),
    );
  addedLines.set(key, added);
  return added;
}

/** The reason that was given for something that an edit takes out: a name or number in the words, or a commit's line. */
export async function recallOnUndoing(
  shelf: Shelf,
  { path = '', oldText = '', newText = '' }: RecordedCall,
  comparison: Comparison,
  isNews: (statement: Statement) => boolean,
): Promise<Finding | undefined> {
  const kept = new Set(linesOf(newText));
  const removed = linesOf(oldText).filter((line) => line.length >= SHORTEST_LINE && !kept.has(line));
  // The journal keeps the two ends of a long edit, so what seems removed may only have been cut.
  if (removed.length === 0 || newText.includes('\n[…]\n')) return undefined;
  const strengthOf = ({ id }: Statement): number =>
    shelf.book.known.get(id)?.strength ?? shelf.book.matters.get(id)?.strength ?? 0;
  const reasons = statementsOn(shelf.book, path)
    .filter((statement) => isNews(statement) && strengthOf(statement) >= LEAST_REASON)
    .sort((one, other) => strengthOf(other) - strengthOf(one));
  const isTakenOut = (name: string): boolean => !newText.includes(name) && removed.some((line) => line.includes(name));
  const namesIt = ({ text }: Statement): boolean => findSymbols(text).some((name) => !isPath(name) && isTakenOut(name));
  const shaOf = ({ source, channel }: Statement): string =>
    (channel === 'commit' &&
      shelf.workspace.capsules.entries.get(source.id)?.source === 'git' &&
      shelf.workspace.capsules.get(source.id)?.commitSha) ||
    '';
  const commits = reasons.filter((statement) => /^[\da-f]+$/.test(shaOf(statement))).slice(0, MOST_COMMITS);
  const wrote = commits.map(async (statement) => {
    const added = await linesAddedBy(shelf.root, shaOf(statement), path);
    // A commit that added much was not written for the sake of one line of it.
    const undone = removed.filter((line) => added.has(line)).length;
    return undone > 0 && (undone * 8 >= added.size || namesIt(statement)) ? [statement] : [];
  });
  const named = reasons.filter(
    (statement) => namesIt(statement) && isSettled(shelf.book.known.get(statement.id)?.fact),
  );
  const [statement] = [...((await within(GIT_PATIENCE_MS, Promise.all(wrote))) ?? []).flat(), ...named];
  const lead = `This edit to ${inert(path, SUBJECT_LIMIT)} changes what was written for a reason.`;
  return statement && finding(lead, lastWord(shelf, statement, comparison), `It removes: ${removed[0]}`);
}

/** Whether a text is a warning about a command, and does not just mention it: it opens with it, or forbids it. */
function warnsOf(text: string, command: string): boolean {
  const lead = text.slice(0, text.indexOf(`\`${command}\``));
  return lead.length <= LEAD_LIMIT || isDenial(lead.slice(-LEAD_LIMIT));
}

/** A standing fact about the very command that is run, other than one that merely says to run it. */
export function recallOnCommand(
  { workspace, root, book }: Shelf,
  call: RecordedCall,
  isTold: (id: string) => boolean,
): Finding | undefined {
  const lines = readCall(call).commands.map(({ words }) => `${words.join(' ')} `);
  const isRun = (command: string): boolean =>
    !EVERYDAY.test(command) && lines.some((line) => line.startsWith(`${command} `));
  for (const known of book.facts) {
    const { id, commands, kind, text } = known.fact;
    const isWritten = Boolean(known.stored ?? known.distilled);
    const command = commands.find((one) => isRun(one) && (isWritten || warnsOf(text, one)));
    if (!command || isTold(id) || !isSettled(factAt(workspace, root, known))) continue;
    if (kind !== 'trap' && !isWritten && !isDenial(text)) continue;
    // Rules are held against calls by their own check.
    if (kind !== 'rule')
      return finding(`\`${inert(command, SUBJECT_LIMIT)}\`:`, tellFact(known), `The fact names ${command}.`);
  }
  return undefined;
}
