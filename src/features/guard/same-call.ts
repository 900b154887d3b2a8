import type { Step } from '../../session/step.ts';
import { likeness } from '../../text/words.ts';
import { operands } from '../../tools/shell.ts';
import { UNSPECIFIC } from '../../tools/signature.ts';

/** The share of their words that two calls have in common when one is the other reworded. */
const NEARLY_SAME = 0.6;
/** Shorter outputs, such as "ok" or nothing, are alike for different calls. */
const TELLING_OUTPUT = 80;
/** Clients refuse each edit of a batch until the file has been read, which is one mistake. */
const UNREAD_FILE = /not been read|must read|modified since read/i;

const SEARCHER = /^(?:e?grep|rg|ag)$/;
const KEYWORD = /^(?:function|class|const|export|import|interface|struct|public|private|return|async|default)$/;

/** Equal for two calls that got the same answer. */
export function resultOf({ call }: Step): string {
  if (call.check?.passed === false) {
    return [call.check.failureCount, ...call.check.failures.map(({ signature }) => signature)].join();
  }
  // A failed edit's message goes on to quote the text that it looked for.
  return call.kind === 'edit' && call.failed ? (call.output?.split('\n', 1)[0] ?? '') : call.outputHash;
}

/** The name that a search looks for: the longest word of its pattern, unless that is a path. */
export function soughtBy({ call, commands }: Step): string | undefined {
  const search = commands.find(({ words }) => SEARCHER.test(words[0] ?? ''));
  const pattern = call.kind === 'search' ? call.command?.replace(/ \S+=\S*/g, '') : search && operands(search)[0];
  if (pattern === undefined || pattern.includes('/')) return undefined;
  const names = pattern
    .toLowerCase()
    .replaceAll('_', '')
    .match(/[\p{L}\d]+/gu);
  return names?.filter((name) => !KEYWORD.test(name)).sort((a, b) => b.length - a.length)[0];
}

/** The names of a tool's arguments are the same in every call, so only their values count. */
function wordsOf({ fingerprint }: Step): Set<string> {
  return new Set(fingerprint.replace(/"\w+":/g, ' ').match(/[\p{L}\d_.]+/gu));
}

function withoutOptions({ commands }: Step): string {
  return commands
    .flatMap(({ words, input = '' }) => [...words.filter((word) => !word.startsWith('-')), input])
    .join(' ');
}

const targetsOf = ({ scopes }: Step): string => scopes.flatMap(({ targets }) => targets).join();

/** Where a search looked: its path, and the options that choose files. */
function placeOf({ call, commands }: Step): string {
  const search = commands.find(({ words }) => SEARCHER.test(words[0] ?? ''));
  const filters = (call.command ?? '').match(/(?:\b(?:glob|include|type)=|-[gt] )\S+/g) ?? [];
  return [call.path, ...(search ? operands(search).slice(1) : []), ...filters].join();
}

/** Whether two calls that got the same answer asked the same thing, or nearly. */
export function asksTheSame(a: Step, b: Step): boolean {
  if (a.fingerprint === b.fingerprint) return true;
  const { kind, name, path, failed, check, output = '', outputChars } = a.call;
  if (kind !== b.call.kind || (kind !== 'shell' && name !== b.call.name)) return false;
  if (kind === 'edit') return failed && path === b.call.path && !UNREAD_FILE.test(output);
  // Calls that fail without a word cannot be told to fail alike.
  if (kind === 'read' || (failed && check?.failures[0]?.type === UNSPECIFIC && outputChars < TELLING_OUTPUT))
    return false;
  // One broken file fails the checks of every part that needs it.
  if (check && check.kind !== 'run' && targetsOf(a) !== targetsOf(b)) return false;
  const sought = failed ? undefined : soughtBy(a);
  if (sought !== undefined) return sought === soughtBy(b) && placeOf(a) === placeOf(b);
  if (kind === 'shell' && withoutOptions(a) === withoutOptions(b))
    return failed || (!check && outputChars >= TELLING_OUTPUT);
  // Different calls that work often answer alike, but a failure that survives rewording is the same failure.
  return failed && path === b.call.path && likeness(wordsOf(a), wordsOf(b)) >= NEARLY_SAME;
}
