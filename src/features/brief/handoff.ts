import { uniq, uniqBy } from 'es-toolkit';
import { clip, day, plural } from '../../base/text.ts';
import type { JournalEvent, SessionRef } from '../../protocol/journal.ts';
import { type Change, changeOf, toAttempt } from '../../session/change.ts';
import { callsIn, ofType, type PastTurn, pastTurns, replay } from '../../session/replay.ts';
import { toStep } from '../../session/step.ts';
import { sessionId } from '../../store/journal.ts';
import type { Workspace } from '../../store/workspace.ts';
import { HANDOFF_LIMIT, inert, NOTE_MARK, quote } from '../../text/note-text.ts';
import { latestSession } from '../capsules/checkpoint.ts';
import { extractLocally } from '../capsules/extract/local.ts';
import { describeFailure } from '../capsules/extract/outcomes.ts';
import { subjectTerms } from '../search/query-terms.ts';
import type { Handoff } from './api.ts';

/** A request with fewer words of its own goes on with the one before it. */
const OWN_TASK_TERMS = 8;
const MOST = { sessions: 3, requests: 4, files: 20, tried: 6, left: 6 };
const LINE_LIMIT = 200;
const REPLY_LIMIT = 400;
/** The requests are never cut to make room for the rest, up to the length that the journal keeps of one. */
const REQUESTS_LIMIT = 8000;
/** For a line that the note may add. */
const SPARE_ROOM = 100;
const TO_DO_TOOL = /todo|update_plan/i;

/** The turns of the task in hand: the last, and those before it back to one that states a task of its own. */
function taskOf(turns: PastTurn[]): PastTurn[] {
  const asked = turns.filter(({ request }) => request !== '').slice(-MOST.requests);
  const start = asked.findLastIndex(
    ({ request, prompt }) => subjectTerms(request).length >= OWN_TASK_TERMS && !prompt?.pushback,
  );
  return turns.slice(turns.indexOf(asked[Math.max(0, start)] as PastTurn));
}

/** The changes between one check and the next, with what that check showed. */
function attemptsIn(events: JournalEvent[]): string[] {
  const attempts: string[] = [];
  let changes: Change[] = [];
  for (const step of ofType(events, 'tool').map(toStep)) {
    changes.push(...[changeOf(step) ?? []].flat());
    const { check } = step.call;
    if (!check || changes.length === 0) continue;
    const result = check.passed ? 'passed' : `failed${check.failures[0] ? `: ${check.failures[0].message}` : ''}`;
    attempts.push(`${toAttempt(changes).summary}, then \`${check.command}\` ${result}`);
    changes = [];
  }
  return changes.length > 0 ? [...attempts, `${toAttempt(changes).summary}, not checked since`] : attempts;
}

/** The open items of the agent's own latest list, which the journal keeps as `{content=… status=pending}`. */
function toDosIn(events: JournalEvent[]): string[] {
  const { command = '' } = callsIn(events).findLast(({ name }) => TO_DO_TOOL.test(name)) ?? {};
  const items = command.split('},{').filter((item) => /\bstatus=(?:pending|in_progress)\b/.test(item));
  return items.flatMap(
    (item) => /\b(?:content|step|description)=(.*?)(?: (?:id|priority|status)=|\}\]|$)/.exec(item)?.[1] ?? [],
  );
}

function textOf(handoff: Omit<Handoff, 'text'>): string {
  const { agentKind, lastTsMs, branch, isFinished, requests, files, tried, failingChecks, left, lastReply } = handoff;
  const list = (title: string, items: string[], limit = LINE_LIMIT): string[] =>
    items.length > 0 ? [`${title}:`, ...items.map((item) => `- ${quote(item, limit)}`)] : [];
  const when = `${day(lastTsMs)} ${new Date(lastTsMs).toTimeString().slice(0, 5)}`;
  const place = branch ? ` on ${inert(branch, LINE_LIMIT)}` : '';
  const state = isFinished ? 'It answered its last request' : 'It did not finish its last request';
  const more = files.length > MOST.files ? ` and ${plural(files.length - MOST.files, 'more', 'more')}` : '';
  const share = Math.floor(REQUESTS_LIMIT / requests.length);
  const fitting = requests.join('').length > REQUESTS_LIMIT ? requests.map((text) => clip(text, share)) : requests;
  const request = list('The user asked', fitting, REQUESTS_LIMIT);
  const rest = [
    ...(files.length > 0
      ? [`Files changed: ${inert(files.slice(0, MOST.files).join(', '), 3 * LINE_LIMIT)}${more}`]
      : []),
    ...list('Failing', failingChecks),
    ...list('Left to do', left),
    ...list('Tried', tried),
    ...list('Its last words', lastReply ? [lastReply] : [], REPLY_LIMIT),
  ];
  const lines = [
    `Handed over from ${inert(agentKind, LINE_LIMIT)}, last at work${place} at ${when}. ${state}.`,
    ...request,
  ];
  for (const line of rest)
    if (`${NOTE_MARK} ${lines.join('\n')}\n${line}`.length <= HANDOFF_LIMIT - SPARE_ROOM) lines.push(line);
  return lines.join('\n');
}

/** Undefined for a session in which nothing was asked. */
async function handoffOf(
  workspace: Workspace,
  { agentKind, agentSessionId }: SessionRef,
): Promise<Handoff | undefined> {
  const session = { agentKind, agentSessionId };
  const model = await replay(workspace.journal.read(session));
  const all = pastTurns(model);
  const last = all.findLast(({ request }) => request !== '');
  if (!last) return undefined;
  const turns = taskOf(all);
  const events = turns.flatMap((turn) => turn.events);
  const stop = ofType(last.events, 'stop').findLast(({ agentId }) => agentId === undefined);
  const reply = stop?.assistantText || last.record?.assistantText || '';
  const isFinished = stop !== undefined || (last.record !== undefined && !last.record.interrupted);
  const failingChecks = model.checks.failing.map(({ check }) =>
    describeFailure({ command: check.command, ok: false, error: check.failures[0]?.message }),
  );
  const { nextSteps } = extractLocally({ userText: last.request, assistantText: reply });
  const handoff = {
    ...session,
    lastTsMs: events.reduce((latest, { tsMs, type }) => (type === 'session-end' ? latest : Math.max(latest, tsMs)), 0),
    branch: all.findLast(({ record }) => record?.branch)?.record?.branch,
    isFinished,
    requests: turns.flatMap(({ request }) => request || []),
    files: uniq([
      ...callsIn(events).flatMap(({ editedPaths }) => editedPaths),
      ...turns.flatMap(({ record }) => record?.touchedPaths ?? []),
    ]),
    tried: attemptsIn(events).slice(-MOST.tried),
    failingChecks,
    left: uniq([...toDosIn(events), ...nextSteps]).slice(0, MOST.left),
    lastReply: reply ? clip(reply, REPLY_LIMIT) : undefined,
  };
  return { ...handoff, text: textOf(handoff) };
}

/** Of the sessions that match, the latest with work to hand over. One that has only just been asked to carry on has none. */
export async function latestHandoff(
  workspace: Workspace,
  matches: (session: SessionRef) => boolean,
): Promise<Handoff | undefined> {
  const written = workspace.journal
    .sessions()
    .filter(matches)
    .sort((one, other) => other.modifiedMs - one.modifiedMs);
  // An import writes old sessions last, so the latest turn's session is looked at too.
  const imported = latestSession(workspace.capsules, (session) => matches(session as SessionRef));
  const handoffs: Handoff[] = [];
  for (const session of uniqBy([...written.slice(0, MOST.sessions), ...(imported ? [imported] : [])], sessionId))
    handoffs.push(...[(await handoffOf(workspace, session)) ?? []].flat());
  const hasWork = ({ files, tried, lastReply, requests }: Handoff): number =>
    Number(
      files.length + tried.length > 0 ||
        lastReply !== undefined ||
        subjectTerms(requests.join(' ')).length >= OWN_TASK_TERMS / 2,
    );
  return handoffs.sort((one, other) => hasWork(other) - hasWork(one) || other.lastTsMs - one.lastTsMs)[0];
}
