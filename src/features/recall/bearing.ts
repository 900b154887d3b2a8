import { clamp, maxBy, sumBy, uniq } from 'es-toolkit';
import { findSymbols } from '../../text/symbols.ts';
import { type Book, isSettled } from '../facts/book.ts';
import type { ReadSource } from '../facts/read-log.ts';
import { isUsers } from '../facts/remarks.ts';
import { isForeign } from '../facts/skim.ts';
import { isOpen, keysOf, type Statement, statementsOf } from '../facts/statements.ts';
import { cosine, meanOf, pack, unpack } from '../facts/vectors.ts';
import { logit, type Signals, weigh } from '../facts/weigh.ts';
import { subjectTerms } from '../search/query-terms.ts';

/** What a prompt or a query is about. */
export interface Topic {
  terms: string[];
  symbols: string[];
  vector?: Int8Array;
  /** It comes in the middle of a conversation, and may be mostly about that. */
  followsUp?: boolean;
  /** It is a question. */
  asks?: boolean;
  /** It only asks for a commit or a push. */
  isChore?: boolean;
}

export interface Bearing {
  statement: Statement;
  signals: Signals;
  /** The chance that whoever made the request would want to hear it. */
  chance: number;
}

/** Only so many of the closest are weighed in full. */
const CANDIDATES = 40;
const FORESEEN_CANDIDATES = 10;
/** What is closest to a routine request is often its last run, which nobody wants to hear of unasked. */
const LEAST_WELCOME = 0.35;
/** Imagined facts unlike any request, without which the only fact could never stand out. */
const PRIOR_FACTS = 3;
/** Imagined statements that hold none of the terms. Without them, each word of a tiny memory would look common. */
const PRIOR_STATEMENTS = 200;
/** Added to a prompt's weight, so that matching both words of a short one proves less than matching six of six. */
const BREVITY = 1;
/** A repeated instruction differs in a number or a name. */
const ECHO_SHARE = 0.8;
/** Below this the reader takes a user's sentence for a request of the moment. */
const ONE_OFF = 0.3;
/** The paths of a turn that changed more files than this have a word in common with any request. */
const NAMING_PATHS = 8;
const CHORE = /^\W{0,5}(?:(?:please|now|ok|can you)\W{1,3}){0,3}(?:commit|push)\b[^.\n]{0,80}[.\s]{0,3}$/i;

/** Two links to one site, or two paths in one home folder, share many words and no subject. */
const ADDRESS = /\bhttps?:\/\/\S+|(?<!\S)\/(?:Users|home)\/\S*\//g;
/** Two requests this close are one routine. */
const SAME_REQUEST = 0.7;

export function requestOf(ownWords: string, vector?: Float32Array, followsUp?: boolean): Topic {
  return {
    terms: subjectTerms(ownWords.replace(ADDRESS, ' ')),
    symbols: findSymbols(ownWords),
    vector: vector && unpack(pack(vector)),
    followsUp,
    asks: /[?？]\s*$/.test(ownWords),
    isChore: CHORE.test(ownWords),
  };
}

const usualRequests = new WeakMap<Book, Int8Array>();

/** The project's average request. A statement like it is close to every request, and news to none. */
function usualIn(book: Book): Int8Array {
  if (!usualRequests.has(book)) {
    const cues = new Set(book.statements.map((statement) => statement.cues));
    usualRequests.set(book, meanOf([...cues].flat()));
  }
  return usualRequests.get(book) as Int8Array;
}

const foreseenByBook = new WeakMap<Book, Map<Statement, number[]>>();

/** The facts in force for which an LLM wrote the requests that would need them, each with the terms of those. */
function foreseenIn(book: Book): Map<Statement, number[]> {
  const termsOf = (statement: Statement): [Statement, number[]][] => {
    const { fact, distilled } = book.known.get(statement.id) ?? {};
    const tasks = distilled?.id === statement.source.id && isSettled(fact) ? distilled.tasks : [];
    return tasks.length > 0 ? [[statement, keysOf(subjectTerms(tasks.join(' ')))]] : [];
  };
  if (!foreseenByBook.has(book)) foreseenByBook.set(book, new Map(book.statements.flatMap(termsOf)));
  return foreseenByBook.get(book) as Map<Statement, number[]>;
}

function pathTerms({ touched }: ReadSource): number[] {
  return keysOf(subjectTerms(touched.slice(0, NAMING_PATHS).join(' ')));
}

/** How a request compares with each statement of a book. */
export class Comparison {
  /** For each term: from 0 if every statement has it to 1 if none has. */
  private readonly rarity = new Map<number, number>();
  private readonly total: number;
  private alike: number | undefined;
  private readonly cues = new Map<ReadSource, number>();

  constructor(
    private readonly book: Book,
    private readonly request: Topic,
  ) {
    const size = book.statements.length + PRIOR_STATEMENTS;
    const counts = new Map(keysOf(request.terms).map((term) => [term, 0]));
    for (const { terms } of book.statements) {
      for (const term of terms) if (counts.has(term)) counts.set(term, (counts.get(term) as number) + 1);
    }
    for (const [term, count] of counts) this.rarity.set(term, Math.log(size / (count + 1)) / Math.log(size));
    this.total = BREVITY + sumBy([...this.rarity], ([, rarity]) => rarity);
  }

  /** The statements that bear most on the request, best first and one for each matter. */
  best(isWanted: (statement: Statement) => boolean, model: 'bearing' | 'answer' = 'bearing'): Bearing[] {
    const usual = usualIn(this.book);
    const unusual = this.request.vector?.map((part, at) => clamp(Math.round(part - 0.6 * (usual[at] ?? 0)), -127, 127));
    const foreseen = foreseenIn(this.book);
    const closeness = (statement: Statement): number =>
      cosine(unusual, statement.vector) +
      0.4 * this.cue(statement.source) +
      0.6 * (this.shared(statement.terms).sum / this.total) +
      0.3 * statement.worth;
    const close = this.book.statements
      .filter((statement) => (model === 'answer' || !foreseen.has(statement)) && isWanted(statement))
      .map((statement) => ({ statement, closeness: closeness(statement) }))
      .sort((one, other) => other.closeness - one.closeness)
      .slice(0, CANDIDATES)
      .filter(({ statement }) => model === 'answer' || !this.echoes(statement));
    const weighed = close
      .map(({ statement, closeness }): Bearing => {
        const signals = { ...this.signals(statement), behind: (close[0]?.closeness ?? 0) - closeness };
        return { statement, signals, chance: weigh(model, signals) };
      })
      .filter(
        ({ statement, signals }) =>
          model === 'answer' || statement.channel === 'entry' || weigh('welcome', signals) >= LEAST_WELCOME,
      );
    weighed.push(...this.foreseen(isWanted));
    const seen = new Set<unknown>();
    return weighed
      .sort((one, other) => other.chance - one.chance)
      .filter(({ statement }) => seen.size < seen.add(this.book.matters.get(statement.id)).size);
  }

  /** A task seldom shares words with what it must respect, but it is often like one that was foreseen for it. */
  private foreseen(isWanted: (statement: Statement) => boolean): Bearing[] {
    const all = [...foreseenIn(this.book)];
    // One user's requests are all somewhat alike, and more so in a language that the encoder hardly knows.
    const usual = sumBy(all, ([{ source }]) => this.cue(source)) / (all.length + PRIOR_FACTS);
    const weights = [...this.rarity].map(([term, rarity]): [number, number] => [
      term,
      rarity / Math.sqrt(Math.max(1, all.filter(([, terms]) => terms.includes(term)).length)),
    ]);
    const rough = all
      .filter(([statement]) => isWanted(statement))
      .map(([statement, terms]) => {
        const cueLead = this.cue(statement.source) - usual;
        const taskWords = sumBy(weights, ([term, weight]) => (terms.includes(term) ? weight : 0)) / this.total;
        const closeness = cueLead + taskWords + cosine(this.request.vector, statement.vector) / 2;
        return { statement, cueLead, taskWords, closeness };
      })
      .sort((one, other) => other.closeness - one.closeness)
      .slice(0, FORESEEN_CANDIDATES);
    return rough.map(({ statement, closeness, ...own }) => {
      const signals = { ...this.signals(statement), ...own, behind: (rough[0]?.closeness ?? 0) - closeness };
      return { statement, signals, chance: weigh('foreseen', signals) };
    });
  }

  signals(statement: Statement): Signals {
    const { book, request } = this;
    const { id, source, channel, text, kind } = statement;
    const { sum, most } = this.shared(statement.terms);
    const [matter, earlier] = [book.matters.get(id), book.before.get(source)];
    const isNamed = (symbol: string): boolean =>
      text.includes(symbol) || statement.paths.some((path) => path.endsWith(symbol));
    const meaning = cosine(request.vector, statement.vector);
    const wasAsked = (channel === 'prompt' || channel === 'paste') && !statement.isChoice;
    return {
      meaning,
      durable: logit(statement.durable),
      askedBefore: wasAsked ? this.cue(source) * (1 - statement.durable) : 0,
      narratesAlike: channel === 'reply' ? this.cue(source) * (1 - statement.durable) : 0,
      routine: Math.log(1 + this.timesAsked),
      isMemory: channel === 'memory',
      cue: this.cue(source),
      commonplace: cosine(usualIn(book), statement.vector),
      siblings: Math.max(
        0,
        ...statementsOf(source).map((other) => (other === statement ? 0 : cosine(request.vector, other.vector))),
      ),
      pathWords: this.shared(pathTerms(source)).sum / this.total,
      isForeign: isForeign(text),
      isOpen: isOpen(text),
      dependent: statement.dependent,
      earlierCue: earlier && book.corrected.has(earlier) ? this.cue(earlier) : 0,
      words: sum / this.total,
      settles: statement.isChoice || channel === 'entry' ? sum / this.total : 0,
      asksAgain: request.asks && (statement.isChoice || statement.worth >= 0.5) ? this.cue(source) : 0,
      asks: request.asks ? sum / this.total : 0,
      rarestWord: most,
      namesSymbol: request.symbols.some(isNamed),
      worth: logit(Math.min(0.9, Math.max(statement.worth, matter?.strength ?? 0))),
      byUser: isUsers(statement),
      isPaste: channel === 'paste',
      isPlan: channel === 'plan' || channel === 'summary',
      isRecord: channel === 'memory' || channel === 'commit',
      isTrap: kind === 'trap',
      length: Math.log(text.length / 150),
      requestLength: Math.log(1 + request.terms.length),
      followsUp: request.followsUp,
    };
  }

  /** The request says all that the statement does, as when an instruction is repeated, or is part of an earlier one-off. */
  echoes({ text, channel, isChoice, durable }: Statement): boolean {
    const own = subjectTerms(text);
    const { terms, asks } = this.request;
    const common = own.filter((term) => terms.includes(term)).length;
    const wasOneOff = channel === 'prompt' && !isChoice && durable < ONE_OFF && !asks && terms.length > 0;
    return common >= ECHO_SHARE * (wasOneOff ? Math.min(own.length, terms.length) : own.length);
  }

  /** The statement of a turn that bears most on the request. */
  bestOf(source: ReadSource, isWanted: (statement: Statement) => boolean): Statement | undefined {
    return maxBy(statementsOf(source).filter(isWanted), (statement) => weigh('bearing', this.signals(statement)));
  }

  /** How many earlier requests were much like this one. */
  private get timesAsked(): number {
    this.alike ??= uniq(this.book.statements.map(({ source }) => source)).filter(
      (source) => this.cue(source) >= SAME_REQUEST,
    ).length;
    return this.alike;
  }

  private shared(terms: number[]): { sum: number; most: number } {
    let sum = 0;
    let most = 0;
    for (const term of terms) {
      const rarity = this.rarity.get(term) ?? 0;
      sum += rarity;
      most = Math.max(most, rarity);
    }
    return { sum, most };
  }

  /** How like the request those are that led to a source, or that would need it. */
  private cue(source: ReadSource): number {
    if (!this.cues.has(source)) {
      const cues = statementsOf(source)[0]?.cues ?? [];
      this.cues.set(source, Math.max(0, ...cues.map((cue) => cosine(this.request.vector, cue))));
    }
    return this.cues.get(source) as number;
  }
}
