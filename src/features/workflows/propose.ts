import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../base/errors.ts';
import { hash } from '../../base/hash.ts';
import type { Llm } from '../../inference/types.ts';
import type { Workspace } from '../../store/workspace.ts';
import type { MiningAttempt } from './api.ts';
import { llmWording } from './llm-wording.ts';
import { attemptsLog, type Draft, type WorkflowRecord, workflowsLog } from './logs.ts';
import type { Pattern } from './mine.ts';
import { contains, isVariant, type Outline, outlineOf } from './outline.ts';
import { duplicated, ownCommands } from './own-commands.ts';
import { assembleSkill, faultIn } from './skill.ts';
import { templateOf } from './template.ts';
import { localWording } from './wording.ts';

interface Run {
  llm: Llm;
  signal: AbortSignal;
  /** How many more patterns may be tried. */
  allowance: number;
}

type Attempt = Pick<MiningAttempt, 'result' | 'reason'> & { draft?: Draft };

/** More at once would not be read, and each may cost a call to the LLM. */
export const PROPOSALS_PER_RUN = 3;
/** The log explains recent runs; past this, its older half goes. */
const ATTEMPTS_LIMIT = 2000;

const sourcesOf = ({ runs }: Pattern): string[] => runs.map(({ id }) => id);

function localDraft(pattern: Pattern): Draft {
  const template = templateOf(pattern.runs.map(({ steps }) => steps));
  return { ...template, wording: localWording(pattern), namedBy: 'local', sources: sourcesOf(pattern) };
}

function gate(draft: Draft, reason: string): Attempt {
  const fault = faultIn(assembleSkill(draft, draft.wording), draft, draft.wording);
  return fault ? { result: 'rejected', reason: fault } : { result: 'queued', reason, draft };
}

async function attempt(pattern: Pattern, llm: Llm, signal: AbortSignal): Promise<Attempt> {
  const draft = localDraft(pattern);
  if (!llm.configured) return gate(draft, 'named from its commands');
  try {
    const verdict = await llmWording(llm, pattern, draft.steps, signal);
    return 'wording' in verdict ? gate({ ...draft, ...verdict, namedBy: 'llm' }, 'named by the LLM') : verdict;
  } catch (error) {
    signal.throwIfAborted();
    return gate(draft, `named from its commands, as the LLM gave no answer: ${messageOf(error)}`);
  }
}

/** Logs an attempt, unless an earlier run logged the same. */
function logAttempt(workspace: Workspace, pattern: Pattern, { result, reason }: Attempt): void {
  const log = attemptsLog.of(workspace);
  const sessions = pattern.runs.length;
  const id = hash(pattern.id, result, reason, result === 'skipped' ? undefined : sessions);
  if (log.get(id)) return;
  log.put({ id, tsMs: Date.now(), workflowId: pattern.id, result, reason, sessions, sources: sourcesOf(pattern) });
  if (log.size <= ATTEMPTS_LIMIT) return;
  const old = new Set(log.all().slice(0, ATTEMPTS_LIMIT / 2));
  log.erase((record) => old.has(record));
}

/** A refusal stands, so that listing does not pay for it again; the gate's stands until there are more sessions. */
function wasRefused(workspace: Workspace, { id, runs }: Pattern): boolean {
  return attemptsLog
    .of(workspace)
    .all()
    .some(
      ({ workflowId, result, sessions }) =>
        workflowId === id && (result === 'declined' || (result === 'rejected' && sessions >= runs.length)),
    );
}

/** Brings known workflows up to date, and withdraws proposals that the sessions no longer bear out. */
function refresh(workspace: Workspace, patterns: Pattern[]): void {
  const log = workflowsLog.of(workspace);
  for (const record of log.all()) {
    const pattern = patterns.find(({ id }) => id === record.id);
    if (!pattern && record.status === 'proposed') log.remove(record.id);
    if (!pattern) continue;
    // A local proposal takes in what new sessions show to vary. What the user has judged, or an LLM worded, stays.
    const stays = record.draft && (record.status !== 'proposed' || record.draft.namedBy === 'llm');
    const draft = stays ? record.draft : (gate(localDraft(pattern), '').draft ?? record.draft);
    const revised = { ...record, sessions: pattern.runs.length, draft };
    if (!isDeepStrictEqual(revised, record)) log.put(revised);
  }
}

/** Turns the best new patterns into proposals. `patterns` come best first. Returns how much of the allowance it used. */
export async function propose(
  workspace: Workspace,
  patterns: Pattern[],
  { llm, signal, allowance }: Run,
): Promise<number> {
  refresh(workspace, patterns);
  const log = workflowsLog.of(workspace);
  /** The better patterns met so far that stand for their variants. */
  const better: { id: string; outline: Outline }[] = [];
  const commands = ownCommands(workspace.root);
  const explained = new Set<string>();
  let attempts = 0;
  for (const pattern of patterns) {
    signal.throwIfAborted();
    const outline = outlineOf(pattern.runs[0]?.steps ?? []);
    const isCovered = (): boolean => better.some((other) => isVariant(outline, other.outline));
    // A proposal gives way when a better one has come to cover it, or the project has got a command for it.
    if (log.get(pattern.id)?.status === 'proposed' && (isCovered() || duplicated(pattern, commands)))
      log.remove(pattern.id);
    const known = log.get(pattern.id);
    const outgrown = (record: WorkflowRecord): boolean =>
      record.status === 'proposed' && contains(outline, record.outline) && !better.some(({ id }) => id === record.id);
    const rival =
      known ??
      [...better, ...log.all().filter((record) => !outgrown(record))].find((other) =>
        isVariant(outline, other.outline),
      );
    if (known) better.push(known);
    if (rival) {
      const status = log.get(rival.id)?.status ?? 'mined';
      // A procedure has hundreds of variants, and the best one is enough to say why they are not proposed.
      if (explained.has(rival.id) || known?.status === 'proposed') continue;
      explained.add(rival.id);
      logAttempt(workspace, pattern, {
        result: 'skipped',
        reason: known
          ? `already ${status}`
          : `a variant of ${log.get(rival.id) ? rival.id : 'a better sequence'}, already ${status}`,
      });
      continue;
    }

    better.push({ id: pattern.id, outline });
    const own = duplicated(pattern, commands);
    if (own) {
      logAttempt(workspace, pattern, { result: 'skipped', reason: `the project has ${own} for it` });
      continue;
    }
    if (wasRefused(workspace, pattern)) continue;
    if (attempts === allowance) {
      logAttempt(workspace, pattern, {
        result: 'skipped',
        reason: `left for the next run: one run tries ${PROPOSALS_PER_RUN}`,
      });
      break;
    }
    attempts++;
    const { draft, ...outcome } = await attempt(pattern, llm, signal);
    signal.throwIfAborted();
    if (draft) {
      // Looked up only now: the user may have accepted one while the LLM was answering.
      const replaced = log.all().filter(outgrown);
      log.remove(...replaced.map(({ id }) => id));
      log.put({ id: pattern.id, status: 'proposed', sessions: pattern.runs.length, outline, draft, files: [] });
    }
    logAttempt(workspace, pattern, outcome);
  }
  return attempts;
}
