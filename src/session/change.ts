import { posix } from 'node:path';
import { uniqBy } from 'es-toolkit';
import { hash } from '../base/hash.ts';
import type { Attempt } from '../protocol/tool-call.ts';
import { inert } from '../text/note-text.ts';
import type { Step } from './step.ts';

/** One edit, or one command that changes something. */
export interface Change {
  seq: number;
  tsMs: number;
  /** Equal when the same change is made again, whatever it replaces. */
  print: string;
  files: string[];
  /** The line that tells it from other changes. */
  detail: string;
  oldText?: string;
  newText?: string;
}

/** A note lists several attempts in 600 characters. */
const DETAIL_LIMIT = 56;
const SHOWN_CHANGES = 2;
const FILE_LIMIT = 10;

const TEST_FILE = /(?:^|\/)(?:tests?|__tests__|spec|e2e)\/|[._-](?:test|spec)s?\.\w+$|(?:^|\/)test_[^/]*$|Tests?\.\w+$/;
const PROSE_FILE = /\.(?:mdx?|txt|rst|adoc|log|png|jpe?g|svg)$|(?:^|\/)(?:LICENSE|CHANGELOG|\.gitignore)$/i;
const SOURCE_FILE =
  /\.(?:[cm]?[jt]sx?|py|go|rs|java|kts?|scala|swift|mm?|[ch](?:pp|xx)?|cc|cs|fs|rb|php|exs?|erl|dart|lua|zig|hs|clj|vue|svelte|sh|tf)$/;
const PROBE_LINE =
  /^(?:console\.\w+|print(?:ln|f)?!?|eprintln!|dbg!|fmt\.F?[pP]rint\w*|t\.Logf?|(?:s?log|logg(?:er|ing))\.\w+|NSLog|Console\.Write\w*|System\.(?:out|err)\.print\w*)\(/;
const PROBE_COMMAND = /^git (?:checkout|restore|stash)\b|[ai]\s*\\?\s*(?:print|console\.log)\(|\bDEBUG\b[:/ ]/;
const PREAMBLE_LINE = /^(?:import|from|package|using|use|#include|#!\S*)(?: |$)|^(?:\w+ )?"[\w./-]+"$/;
/** Where the journal cut a text, with the broken line on either side. */
const CLIPPED = /\n.*\n\[…\]\n.*/;
const COMMENT_LINE = /^(?:\/\/|# |\/?\*[ */])/;

export const isTestFile = (path: string): boolean => TEST_FILE.test(path);
export const isSourceFile = (path: string): boolean => SOURCE_FILE.test(path);
export const isProseFile = (path: string): boolean => PROSE_FILE.test(path) && !/requirements|CMakeLists/.test(path);

function linesOnlyIn(text = '', other = ''): string[] {
  const trimmed = (whole: string): string[] =>
    whole
      .replace(CLIPPED, '\n')
      .split('\n')
      .map((line) => line.trim());
  const known = new Set(trimmed(other));
  return trimmed(text).filter((line) => line && !known.has(line) && !/^#\w{16}$/.test(line));
}

/** Adding or removing a debugging print, or going back to the committed code, is a way to look and not a fix. */
export function onlyProbes({ oldText, newText, detail }: Change): boolean {
  if (newText === undefined) return PROBE_COMMAND.test(detail.slice(0, 400));
  const added = linesOnlyIn(newText, oldText);
  const removed = linesOnlyIn(oldText, newText);
  const lines = [...added, ...removed].filter((line) => !COMMENT_LINE.test(line));
  // A call that is wrapped goes on while its lines end in a comma or a bracket.
  const isProbe = (line: string, at: number): boolean => PROBE_LINE.test(line) || /[,(]$/.test(lines[at - 1] ?? '');
  return added.length * removed.length === 0 && lines.length > 0 && lines.every(isProbe);
}

export function onlyComments({ oldText, newText }: Change): boolean {
  const lines = [...linesOnlyIn(newText, oldText), ...linesOnlyIn(oldText, newText)];
  return oldText !== undefined && lines.length > 0 && lines.every((line) => COMMENT_LINE.test(line));
}

/** Comments, imports and lone brackets say little of what a change does. */
function isTelling(line: string): boolean {
  return /\w\W+\w/.test(line) && !COMMENT_LINE.test(line) && !PREAMBLE_LINE.test(line);
}

function editDetail(oldText: string | undefined, newText: string | undefined): string {
  const telling = (lines: string[]): string | undefined => lines.find(isTelling) ?? lines[0];
  const removed = telling(linesOnlyIn(oldText, newText));
  const added = linesOnlyIn(newText, oldText);
  return telling(added) ?? (removed ? `removed ${removed}` : '');
}

export function changeOf({ call, seq, tsMs, fingerprint, remedies, commands }: Step): Change | undefined {
  const { editedPaths: files, oldText, newText } = call;
  if (call.kind === 'edit' && !call.failed && !call.isError) {
    const text = newText?.replace(/\s+/g, ' ').trim();
    // Without its text, an edit cannot be told to be the same as another.
    const what = text || (oldText === undefined ? (call.command ?? seq) : `-${oldText}`);
    return { seq, tsMs, print: hash(...files, what), files, detail: editDetail(oldText, newText), oldText, newText };
  }
  if (files.length > 0) {
    const script = commands
      .find(({ words }) => /^(?:sed|perl)$/.test(words[0] ?? ''))
      ?.words.find((word) => /^[\d,]*[sdaic]\W|^\//.test(word));
    const written = commands.find(({ input, writes }) => input && writes.length > 0)?.input;
    return {
      seq,
      tsMs,
      print: hash(fingerprint),
      files,
      detail: script ?? (editDetail('', written) || (call.command ?? '')),
    };
  }
  return remedies.length > 0
    ? { seq, tsMs, print: hash(...remedies), files, detail: remedies.join(' && ') }
    : undefined;
}

export function undoes(change: Change, earlier: Change): boolean {
  const swapped = change.oldText === earlier.newText && change.newText === earlier.oldText;
  return swapped && change.oldText !== change.newText && change.files[0] === earlier.files[0];
}

export function filesOf(changes: Change[]): string[] {
  return [...new Set(changes.flatMap(({ files }) => files))];
}

export function onlyTests(changes: Change[]): boolean {
  const files = filesOf(changes);
  return files.length > 0 && files.every(isTestFile);
}

function describe({ files: [file], detail }: Change): string {
  const shown = inert(detail, DETAIL_LIMIT);
  if (file === undefined) return shown ? `\`${shown}\`` : 'an edit';
  const name = inert(posix.basename(file), DETAIL_LIMIT);
  return shown ? `${name} (${shown})` : name;
}

/** As much of a line that an attempt wrote as its summary shows, if that is enough to know it by. */
export function firstLineOf({ summary }: Attempt): string | undefined {
  return /^\S+ \((.{12,}?)…?\)(?: \+ |$)/.exec(summary)?.[1];
}

export function toAttempt(changes: Change[]): Attempt {
  // One change speaks for each file.
  const telling = changes.toSorted((a, b) => Number(isTelling(b.detail)) - Number(isTelling(a.detail)));
  const described = uniqBy(telling, ({ files, detail }) => files[0] ?? detail).map(describe);
  const more = described.length > SHOWN_CHANGES ? ` + ${described.length - SHOWN_CHANGES} more` : '';
  return {
    print: hash(...[...new Set(changes.map(({ print }) => print))].sort()),
    summary: described.slice(0, SHOWN_CHANGES).join(' + ') + more,
    files: filesOf(changes).slice(0, FILE_LIMIT),
  };
}
