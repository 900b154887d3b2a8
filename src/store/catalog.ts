import { createHash } from 'node:crypto';
import { replaceFile } from '../base/files.ts';
import { hash } from '../base/hash.ts';
import type { Capsule, CapsuleSource } from '../protocol/capsule.ts';
import type { FailureMode } from '../protocol/evaluation.ts';
import type { EmotionLabel } from '../protocol/verdict.ts';
import { readCache } from './cache.ts';
import type { Span } from './lines.ts';
import type { LogFile } from './log-file.ts';

/** What stays in memory of each capsule: enough to filter and order without reading it. */
export interface CapsuleEntry extends Span {
  id: string;
  tsMs: number;
  source: CapsuleSource;
  category: string;
  failureMode: FailureMode;
  hasDecision: boolean;
  decidedBy?: Capsule['decidedBy'];
  /** Changes only when a revision changes searchable text. */
  textHash: string;
  agentKind?: string;
  agentSessionId?: string;
  /** The user's. */
  emotion?: EmotionLabel;
  supersededBy?: string;
  /** Whether it came from a shared store. */
  foreign?: true;
}

export function entryOf(capsule: Capsule, { offset, length }: Span): CapsuleEntry {
  const { intent, decision, rationale, userText, assistantText, rejected, nextSteps, questions, symbols } = capsule;
  const lists = [
    rejected,
    nextSteps,
    questions,
    symbols,
    capsule.touchedPaths,
    capsule.evidence?.map(({ text }) => text) ?? [],
  ].flat();
  return {
    id: capsule.id,
    tsMs: capsule.tsMs,
    source: capsule.source,
    category: capsule.category,
    failureMode: capsule.failureMode,
    hasDecision: decision !== '',
    decidedBy: capsule.decidedBy,
    textHash: hash(intent, decision, rationale, userText, assistantText, ...lists),
    agentKind: capsule.agentKind,
    agentSessionId: capsule.agentSessionId,
    emotion: capsule.userEmotion?.label,
    supersededBy: capsule.supersededBy,
    foreign: capsule.origin && true,
    offset,
    length,
  };
}

/** The entries of a log's first `logBytes`, saved so that opening it reads only what came after. */
export interface Catalog {
  logBytes: number;
  entries: CapsuleEntry[];
  forgotten: string[];
}

/** Enough of a log's end to notice that it was replaced or edited. */
const SEAL_BYTES = 4096;

function sealOf(log: LogFile<object>, logBytes: number): string {
  const length = Math.min(SEAL_BYTES, logBytes);
  return createHash('sha256')
    .update(log.bytesAt(logBytes - length, length))
    .digest('hex');
}

export function saveCatalog(path: string, log: LogFile<object>, catalog: Catalog): void {
  replaceFile(path, JSON.stringify({ seal: sealOf(log, catalog.logBytes), ...catalog }));
}

export function loadCatalog(path: string, log: LogFile<object>): Catalog | undefined {
  const saved = readCache<Catalog & { seal: string }>(path);
  return saved && saved.seal === sealOf(log, saved.logBytes) ? saved : undefined;
}
