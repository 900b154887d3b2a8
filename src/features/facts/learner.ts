import { LRUCache } from 'lru-cache';
import { replaceFile } from '../../base/files.ts';
import { hash } from '../../base/hash.ts';
import { inSlices } from '../../base/pace.ts';
import type { PassageReading } from '../../inference/types.ts';
import type { Services } from '../../session/feature.ts';
import { readCache } from '../../store/cache.ts';
import type { Workspace } from '../../store/workspace.ts';
import { findSymbols, isPath } from '../../text/symbols.ts';
import { newestEntries } from '../capsules/entries.ts';
import { unlessFetching } from '../search/patience.ts';
import { subjectTerms } from '../search/query-terms.ts';
import type { StoredFact } from './api.ts';
import { refold } from './book.ts';
import { type Distilled, distilledLog } from './distilled-log.ts';
import { presentAt } from './gone.ts';
import { type KeptReading, keptOf, type ReadRemark, type ReadSource, readLog } from './read-log.ts';
import { entryRemark, idOfWords, isUsers, leansOnBefore, type Remark, remarksIn } from './remarks.ts';
import { revisionsIn } from './revisions.ts';
import { rulesLog } from './rules/rulebook.ts';
import { worthReading } from './skim.ts';
import { cosine, pack, unpack } from './vectors.ts';

/** Raise it when remarks are found or kept in another way: every workspace is then read again. */
const RECIPE = 6;
/** Years of daily work. All that is read stays in memory, so older capsules are left to search. */
const MOST_CAPSULES = 10_000;
/** Sources that are read at once and written together, after which other work gets a turn. */
const SLICE = 16;
/** During an import, a live turn waits this long at most for its place at the front. */
const LOOK_AGAIN_MS = 2000;
/** Below these nearly nothing is ever wanted. What the user says is rarer, and the reader underrates it. */
const LEAST_DURABLE = { user: 0.03, other: 0.08 };
/** A remark that may become a fact is compared with the others. */
const LEAST_COMPARED = 0.15;
const NEAR = { cosine: 0.6, most: 8 };
/** The best of a plan or a long report. */
const MOST_REMARKS = 24;
const MOST_TOUCHED = 24;
const LONGEST_QUESTION = 120;

/** A capsule or a written fact, before it is read. */
interface Unread extends Pick<ReadSource, 'id' | 'tsMs' | 'agentKind' | 'agentSessionId' | 'touched' | 'revisions'> {
  remarks: Remark[];
  prompt?: string;
  tasks?: string[];
}

/** Something to be read: a hash of its text, and how to get that text. */
interface Source {
  textHash: string;
  open(): Unread | undefined;
}

/** Commands and skills repeat their text in every session, and a commit's message is both in a turn and in git. */
const readings = new LRUCache<string, PassageReading>({ max: 5000 });

function sourcesOf(workspace: Workspace): Map<string, Source> {
  const sources = new Map<string, Source>();
  const add = ({ id, tsMs, text, reason, paths = [] }: StoredFact | Distilled, isByUser: boolean, tasks?: string[]) => {
    const unread = { id, tsMs, touched: paths, tasks, remarks: [entryRemark(text, isByUser, reason)] };
    sources.set(id, { textHash: hash(text, reason, ...paths), open: () => unread });
  };
  for (const fact of rulesLog.of(workspace).all())
    add(fact, !fact.origin && (fact.confirmed || fact.source === 'prompt'));
  for (const fact of distilledLog.of(workspace).all()) if (fact.action !== 'retract') add(fact, false, fact.tasks);
  for (const { id, textHash } of newestEntries(workspace.capsules, MOST_CAPSULES, (e) => e.source !== 'checkpoint')) {
    const open = (): Unread | undefined => {
      const capsule = workspace.capsules.get(id);
      if (!capsule) return undefined;
      const { tsMs, agentKind, agentSessionId, touchedPaths, userText, intent, evidence } = capsule;
      // A prompt such as "yes" is known by what it agreed to.
      const prompt = userText.length > intent.length ? userText : intent;
      const remarks = worthReading(remarksIn(capsule));
      return {
        id,
        tsMs,
        agentKind,
        agentSessionId,
        touched: touchedPaths,
        remarks,
        prompt,
        revisions: evidence && revisionsIn(evidence),
      };
    };
    sources.set(id, { textHash, open });
  }
  return sources;
}

function isKept(remark: Remark & KeptReading): boolean {
  if (remark.isGist || remark.channel === 'entry' || remark.channel === 'answer') return true;
  return remark.durable >= (isUsers(remark) ? LEAST_DURABLE.user : LEAST_DURABLE.other);
}

function isCompared(remark: ReadRemark): boolean {
  return remark.durable >= LEAST_COMPARED || remark.isChoice === true || remark.channel === 'entry' || isUsers(remark);
}

/** What a remark is found by. A short or dependent one takes its meaning from what stands around it. */
function meaningOf(remark: ReadRemark): string {
  const { text, before, after, about, channel } = remark;
  const leads = channel === 'answer' || channel === 'refusal' ? about : leansOnBefore(remark) ? before : undefined;
  return [leads, text, channel === 'entry' && after, channel === 'commit' && about].filter(Boolean).join(' ');
}

/** A file is mostly named by the end of its path. */
function pathsIn(text: string, touched: string[]): string[] {
  const named = findSymbols(text).filter(isPath);
  return [...new Set(named.map((name) => touched.find((path) => `/${path}`.endsWith(`/${name}`)) ?? name))];
}

/** Has the reader and the encoder go through what is new in a workspace, in the background and newest first. */
class Learner {
  private due: [string, Source][] = [];
  private lookedMs = 0;
  /** Records written over since the log was last made compact. */
  private revisions = 0;
  private compared: Map<string, Int8Array> | undefined;
  private running: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly services: Pick<Services, 'models' | 'background'>,
    private readonly workspace: Workspace,
  ) {}

  /** How many sources are known to be unread. */
  get owed(): number {
    return this.due.length;
  }

  /** Starts on what is unread. It loads no log while there is nothing new. */
  wake(): void {
    this.services.background.run('enrich', `read ${this.workspace.id} for facts`, async () => {
      if (await this.advance()) this.wake();
      else refold(this.workspace);
    });
  }

  /** Resolves when all is read, or when the time is up. */
  async settle(timeoutMs = Number.POSITIVE_INFINITY): Promise<void> {
    const deadline = performance.now() + timeoutMs;
    while (performance.now() < deadline && (await this.advance()));
    this.wake();
  }

  private get isLevel(): boolean {
    const { mark, lacksVectors } = readCache<{ mark: string; lacksVectors: boolean }>(this.markPath) ?? {};
    return mark === this.mark && !(lacksVectors && this.services.models.state === 'ready');
  }

  private get markPath(): string {
    return this.workspace.path('cache', 'remarks.json');
  }

  /** Changes with every source, with what was read of them, and with the models. */
  private get mark(): string {
    const { readerId, encoderId } = this.services.models;
    const logs = [rulesLog, distilledLog, readLog].map((log) => log.of(this.workspace).bytes);
    return hash(RECIPE, readerId, encoderId, this.workspace.capsules.bytes, ...logs);
  }

  /** Reads one slice, and says whether more is left. */
  private advance(): Promise<boolean> {
    const slice = this.running.then(() => !this.isLevel && this.readSlice());
    this.running = slice.catch(() => undefined);
    return slice;
  }

  private stampOf(textHash: string): string {
    return `${RECIPE} ${this.services.models.readerId.slice(-8)} ${textHash}`;
  }

  /** Lists what is unread. With nothing left, it drops what has lost its source and notes that all is read. */
  private look(): void {
    const { state, encoderId } = this.services.models;
    const log = readLog.of(this.workspace);
    const sources = sourcesOf(this.workspace);
    const lacksVectors = (id: string): boolean => log.get(id)?.encoderId !== encoderId;
    this.due = [...sources].filter(
      ([id, { textHash }]) => log.get(id)?.stamp !== this.stampOf(textHash) || (state === 'ready' && lacksVectors(id)),
    );
    this.lookedMs = performance.now();
    if (this.due.length > 0 || sources.size + log.size === 0) return;
    if (log.size > sources.size || this.revisions > log.size / 2) {
      log.erase(({ id }) => !sources.has(id));
      this.revisions = 0;
    }
    replaceFile(
      this.markPath,
      JSON.stringify({ mark: this.mark, lacksVectors: [...sources.keys()].some(lacksVectors) }),
    );
    this.compared = undefined;
  }

  private async readSlice(): Promise<boolean> {
    const { models, background } = this.services;
    const log = readLog.of(this.workspace);
    if (this.due.length === 0 || performance.now() > this.lookedMs + LOOK_AGAIN_MS) this.look();
    if (this.due.length === 0) return false;
    const canEmbed = (await unlessFetching(models, models.load())) === true;
    if (background.stopping.aborted) return false;
    const opened = await inSlices(this.due.splice(0, SLICE), ([id, { textHash, open }]) => [
      { unread: open() ?? { id, tsMs: 0, touched: [], remarks: [] }, stamp: this.stampOf(textHash) },
    ]);
    const reading = opened.map(async ({ unread, stamp }) => {
      const source = await this.read(unread, stamp);
      return (source && canEmbed && (await this.embed(source, unread))) || source;
    });
    const read = (await Promise.all(reading)).filter((source) => source !== undefined);
    if (read.length < reading.length) {
      this.due = [];
      return false;
    }
    const done = await inSlices(read, (source) => [
      { ...source, remarks: source.remarks.map((one) => this.linked(one)) },
    ]);
    // A source that was forgotten while the models worked must not come back.
    const isHeld = (id: string): boolean =>
      this.workspace.capsules.entries.has(id) || [rulesLog, distilledLog].some((one) => one.of(this.workspace).get(id));
    this.revisions += done.filter(({ id }) => log.get(id)).length;
    log.putUnflushed(...done.filter(({ id }) => isHeld(id)));
    return true;
  }

  private async read(
    { remarks, prompt = '', tasks: _, ...source }: Unread,
    stamp: string,
  ): Promise<ReadSource | undefined> {
    const held = readLog.of(this.workspace).get(source.id);
    if (held?.stamp === stamp) return held;
    const keyOf = ({ voice, text }: Remark): string => hash(voice, text);
    const unknown = remarks.filter((remark) => !readings.has(keyOf(remark)));
    const known = new Map(remarks.map((remark) => [remark, readings.get(keyOf(remark))]));
    const answers = await this.services.models.readPassages(unknown, 'background');
    if (!answers) return undefined;
    for (const [at, remark] of unknown.entries()) {
      known.set(remark, answers[at]);
      readings.set(keyOf(remark), answers[at]);
    }
    const kept = remarks
      .map((remark) => ({ ...remark, ...keptOf(known.get(remark) as PassageReading) }))
      .filter(isKept);
    const rank = (remark: Remark & KeptReading): number => (remark.isGist ? 1 : remark.durable);
    const best = new Set(kept.toSorted((one, other) => rank(other) - rank(one)).slice(0, MOST_REMARKS));
    const read = kept
      .filter((remark) => best.has(remark))
      .map((remark): ReadRemark => {
        const { text, before, about, after, channel } = remark;
        // A choice is also known by the question that it settles.
        const question = remark.isChoice && prompt.length <= LONGEST_QUESTION ? prompt : '';
        const terms = subjectTerms([text, about, channel === 'entry' ? after : before, question].join(' '));
        return { ...remark, id: idOfWords(text), terms: ` ${terms.join(' ')} `, paths: pathsIn(text, source.touched) };
      });
    const touched = read.length > 0 ? source.touched.slice(0, MOST_TOUCHED) : [];
    const paths = [...new Set([...touched, ...read.flatMap((remark) => remark.paths)])];
    return {
      ...source,
      stamp,
      remarks: read,
      touched,
      known: await presentAt(this.workspace.root, paths, source.tsMs),
      cues: [],
    };
  }

  private async embed(read: ReadSource, { prompt, tasks = [] }: Unread): Promise<ReadSource | undefined> {
    const { models } = this.services;
    const vectors = await models.embed([...read.remarks.map(meaningOf), ...tasks], 'background');
    const asked = prompt && read.remarks.length > 0 ? await models.read(prompt, 'background') : undefined;
    if (!vectors || asked === null) return undefined;
    const packed = vectors.map(pack);
    const remarks = read.remarks.map((remark, at) => ({ ...remark, vector: packed[at] }));
    const cues = [...packed.slice(remarks.length), ...(asked ? [pack(asked.vector)] : [])];
    return { ...read, remarks, cues, pushback: asked?.pushback || undefined, encoderId: models.encoderId };
  }

  /** Comparing as remarks arrive spares every later look at the facts the comparison of all with all. */
  private linked(remark: ReadRemark): ReadRemark {
    if (!remark.vector || !isCompared(remark)) return remark;
    this.compared ??= new Map(
      readLog
        .of(this.workspace)
        .all()
        .filter(({ encoderId }) => encoderId === this.services.models.encoderId)
        .flatMap(({ remarks }) =>
          remarks.filter(isCompared).map(({ id, vector = '' }) => [id, unpack(vector)] as const),
        ),
    );
    const own = unpack(remark.vector);
    const near: [string, number][] = [];
    for (const [id, other] of this.compared) {
      const similarity = cosine(own, other);
      if (similarity >= NEAR.cosine && id !== remark.id) near.push([id, Number(similarity.toFixed(2))]);
    }
    this.compared.set(remark.id, own);
    near.sort(([, one], [, other]) => other - one);
    return { ...remark, near: near.length > 0 ? Object.fromEntries(near.slice(0, NEAR.most)) : undefined };
  }
}

const learners = new WeakMap<Workspace, Learner>();

/** A workspace's one learner. */
export function learnerOf(services: Pick<Services, 'models' | 'background'>, workspace: Workspace): Learner {
  const learner = learners.get(workspace) ?? new Learner(services, workspace);
  learners.set(workspace, learner);
  return learner;
}
