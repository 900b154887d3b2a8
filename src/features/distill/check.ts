import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { compact, uniq, uniqBy } from 'es-toolkit';
import { hash } from '../../base/hash.ts';
import { oneLine, truncate } from '../../base/text.ts';
import { redact } from '../../text/redact.ts';
import { findSymbols } from '../../text/symbols.ts';
import { termsOf } from '../../text/terms.ts';
import { FACT_LIMIT, type FactSource } from '../facts/api.ts';
import type { Distilled } from '../facts/distilled-log.ts';
import { isInProject, type Piece } from './digest.ts';
import { type Held, idsOf, lastSaidMs, type Shown } from './held.ts';
import type { Part } from './parts.ts';
import { type Change, MOST_CHANGES } from './prompt.ts';
import { findQuote, isSubstantial, lettersOf } from './quotes.ts';

const MOST = { quotes: 4, paths: 6, tasks: 3 };
const REASON_LIMIT = 200;
const TASK_LIMIT = 300;
/** One word that the session lacks is the model's own paraphrase. Several from one held fact were taken from it. */
const BORROWED_TERMS = 3;

const SPEAKERS: Partial<Record<Piece['tag'], string>> = {
  user: 'user',
  answer: 'user',
  refusal: 'user',
  pasted: 'document',
  commit: 'commit',
};

const tidy = (text: string, limit?: number): string => oneLine(redact(text), limit);

/** Undefined for a text that is empty or too long: cut short, it could say something else. */
export function wordingOf(given: Pick<Change, 'text' | 'reason'>): Pick<Distilled, 'text' | 'reason'> | undefined {
  const text = tidy(given.text);
  if (!isSubstantial(text) || text.length > FACT_LIMIT) return undefined;
  return { text, reason: tidy(given.reason, REASON_LIMIT) || undefined };
}

/** The user's word if they said it, and otherwise the latest place where it stands. */
function sourceOf(quote: string, { digests }: Part): FactSource | undefined {
  const found = digests.flatMap(({ turn, pieces }) =>
    pieces.flatMap(({ tag, text, about, ownWords }): FactSource | [] => {
      // An answer can be as short as "Postgres", and a model quotes it with its question.
      const isWhole = tag === 'answer' && lettersOf(quote) === lettersOf(text);
      if (!isWhole && !isSubstantial(quote)) return [];
      const own = findQuote(quote, text);
      const words = own ?? (about && findQuote(quote, `${about} ${text}`));
      if (!words) return [];
      const isQuestion = !own && findQuote(quote, about ?? '') !== undefined;
      const isPasted = ownWords !== undefined && !findQuote(quote, ownWords);
      const by = isQuestion ? 'agent' : isPasted ? 'document' : (SPEAKERS[tag] ?? 'agent');
      return { quote: truncate(words, FACT_LIMIT), tsMs: turn.tsMs, by, capsuleId: turn.id };
    }),
  );
  return found.findLast(({ by }) => by === 'user') ?? found.at(-1);
}

/** Those that the session names or the checkout has. An edited file is often named by the end of its path. */
function pathsOf(given: string[], { digests }: Part, root: string): string[] {
  const touched = digests.flatMap(({ turn }) => turn.touchedPaths);
  const paths = given
    .map((path) => tidy(path).replace(/^\.\/|\/\**$/g, ''))
    .filter((path) => path !== '.' && isInProject(path))
    .map((path) =>
      existsSync(join(root, path)) ? path : (touched.find((whole) => `/${whole}`.endsWith(`/${path}`)) ?? path),
    )
    .filter(isInProject);
  return paths.filter((path) => existsSync(join(root, path)) || digests.some(({ text }) => text.includes(path)));
}

function mayChange({ fact }: Held, sources: FactSource[]): boolean {
  const saidMs = Math.max(...sources.map(({ tsMs }) => tsMs));
  const hasStanding = fact.kind !== 'rule' || sources.some(({ by }) => by === 'user');
  return fact.status === 'standing' && hasStanding && lastSaidMs(fact) <= saidMs;
}

/**
 * The held facts from which a change took words that the session lacks. To count all that were shown would make one
 * forgotten turn take nearly every later fact with it.
 */
function lenders(
  { text, reason, paths, tasks }: Change,
  shown: Shown,
  session: { text: string; terms: Set<string> },
): Held[] {
  const terms = [...termsOf(`${text} ${reason}`)].filter((term) => !session.terms.has(term));
  const names = findSymbols([text, reason, ...paths, ...tasks].join('\n')).filter(
    (name) => !session.text.includes(name),
  );
  return [...shown.values()].filter(({ fact }) => {
    const theirs = termsOf(fact.text);
    return (
      names.some((name) => fact.text.includes(name)) ||
      terms.filter((term) => theirs.has(term)).length >= BORROWED_TERMS
    );
  });
}

/** The changes that the session bears out and that the model may make. */
export function checked(changes: Change[], part: Part, shown: Shown, root: string): Distilled[] {
  const digest = part.digests.map(({ text }) => text).join('\n');
  const session = { text: digest, terms: termsOf(digest) };
  const { toTsMs, turnIds } = part.read;
  const records = changes.slice(0, 2 * MOST_CHANGES).flatMap((change): Distilled | [] => {
    const { action, kind, quotes, general } = change;
    const wording = wordingOf(change);
    const found = quotes.slice(0, MOST.quotes).map((quote) => sourceOf(quote, part));
    const sources = uniqBy(compact(found), ({ quote }) => quote).sort((one, other) => one.tsMs - other.tsMs);
    if (!wording || sources.length === 0 || found.includes(undefined)) return [];
    if (kind === 'rule' && action !== 'retract' && !sources.some(({ by }) => by === 'user')) return [];

    const named = action === 'add' ? [] : uniq(change.targets).map((id) => shown.get(id));
    const targets = compact(named);
    if (action !== 'add' && (named.length === 0 || !named.every((held) => held && mayChange(held, sources)))) return [];
    const merged = action === 'merge' ? targets : [];
    const tasks = compact(change.tasks.map((task) => tidy(task, TASK_LIMIT))).slice(0, MOST.tasks);
    return {
      id: hash('distilled', ...turnIds, action, wording.text),
      ...part.session,
      tsMs: sources.at(-1)?.tsMs ?? toTsMs,
      action,
      targetIds: targets.map(({ fact }) => fact.id),
      kind,
      text: wording.text,
      // The model is not shown a held fact's reason or paths, and so cannot repeat them.
      reason: wording.reason ?? merged[0]?.fact.reason,
      paths: uniq([...pathsOf(change.paths, part, root), ...merged.flatMap(({ fact }) => fact.paths)]).slice(
        0,
        MOST.paths,
      ),
      tasks: tasks.length > 0 ? tasks : (merged[0]?.distilled?.tasks ?? []),
      isGeneral: general || merged.some(({ distilled }) => distilled?.isGeneral),
      sources,
      drawsOn: uniq([...turnIds, ...[...merged, ...lenders(change, shown, session)].flatMap(idsOf)]),
    };
  });
  return uniqBy(records, ({ id }) => id);
}
