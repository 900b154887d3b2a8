import type { Background } from '../base/background.ts';
import { urgently } from '../base/pace.ts';
import type { EventParams, eventMethods } from '../protocol/core.ts';
import type { Handlers, Ok } from '../protocol/method.ts';
import type { PromptVerdict, Verdict } from '../protocol/verdict.ts';
import type { Answer, Intake, Submission } from '../session/intake.ts';
import { requireFolder } from '../store/workspaces.ts';

function verdict({ note }: Answer): Verdict {
  return { note: note?.text ?? null, causes: note?.causes ?? [], ...(note?.deny && { deny: true }) };
}

function promptVerdict(answer: Answer): PromptVerdict {
  return { ...verdict(answer), emotion: answer.reading?.emotion ?? null, pushback: answer.reading?.pushback ?? null };
}

const ok = (): Ok => ({ ok: true });

/** The methods by which a client reports what its agent does. */
export function eventHandlers(intake: Intake, background: Background): Handlers<typeof eventMethods> {
  function envelope<Params extends EventParams>({
    sourceTsMs,
    ...params
  }: Params): Omit<Params, 'sourceTsMs'> & { tsMs: number } {
    requireFolder(params.directory);
    return { ...params, tsMs: sourceTsMs ?? Date.now() };
  }
  const live = (submission: Submission): Promise<Answer> => urgently(intake.submit(submission, 'live'));

  return {
    startSession: (params) => live({ type: 'session-start', ...envelope(params) }).then(verdict),
    endSession: (params) => live({ type: 'session-end', ...envelope(params) }).then(ok),
    checkTurn: (params) => live({ type: 'prompt', ...envelope(params) }).then(promptVerdict),
    checkTool: (params) => live({ type: 'before-tool', ...envelope(params) }).then(verdict),
    recordTool: (params) => live({ type: 'tool', ...envelope(params) }).then(verdict),
    checkStop: (params) => live({ type: 'stop', ...envelope(params) }).then(verdict),
    recordTurn: (params) => live({ type: 'turn', ...envelope(params) }).then(ok),
    async importEvents({ events }) {
      const valid = events.filter((event) => event !== null);
      const stored = await background.aheadOfEnrichment(intake.submitAll(valid, 'history'));
      return { ...stored, skipped: stored.skipped + events.length - valid.length };
    },
  };
}
