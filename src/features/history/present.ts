import { clock, duration, plural, when } from '../../base/amounts.ts';
import { type Block, blocks, byline, dim, fields, line, literal, section, table } from '../../base/present.ts';
import { shortId } from '../../protocol/journal.ts';
import { costLines, requestOf, tokens } from '../cost/present.ts';
import type { Chapter, Decision, Outcome } from '../outcomes/api.ts';
import { errorsSection, frictionSection, outcomePhrase } from '../outcomes/present.ts';
import type { SessionStory, SessionSummary } from './api.ts';

/** More would push a turn's checks off its line. */
const FILES_NAMED = 3;

export function sessionTable(sessions: SessionSummary[], withProject = false): ReturnType<typeof table> {
  return table<SessionSummary>(
    sessions,
    {
      Session: ({ agentSessionId }) => literal(shortId(agentSessionId)),
      'Last active': ({ lastTsMs }) => when(lastTsMs),
      Agent: ({ agentKind, workspaceName }) => byline(agentKind, withProject && workspaceName),
      Turns: ({ turns }) => turns,
      Notes: ({ notes: { brief: _, ...notes } }) => Object.values(notes).reduce((sum, some) => sum + some, 0) || '-',
      Tokens: ({ tokens: { total } }) => (total > 0 ? tokens(total) : '-'),
      Outcome: ({ outcome }) => (outcome ? outcomePhrase(outcome) : '-'),
      'First request': requestOf,
    },
    { main: 'First request' },
  );
}

export function sessionByline(session: SessionSummary): string {
  const {
    agentKind,
    workspaceName,
    firstTsMs,
    lastTsMs,
    turns,
    toolCalls,
    tokens: { total },
  } = session;
  const size = [plural(turns, 'turn'), plural(toolCalls, 'call'), total > 0 && `${tokens(total)} tokens`];
  return byline(agentKind, workspaceName, when(firstTsMs), duration(lastTsMs - firstTsMs), ...size);
}

function start({ request, intent, risk, riskReasons, unsaid, tools }: Decision): ReturnType<typeof section> {
  const Risk = riskReasons.length > 0 ? `${risk}: it ${riskReasons.join(', ')}` : risk;
  return section('Request', request, fields({ Intent: intent, Risk, 'Left unsaid': unsaid, Tools: tools.join(', ') }));
}

function chapter(turn: Chapter): Block[] {
  const { toolCalls, editedPaths, checksPassed, checksFailed, notes } = turn;
  const names = editedPaths.slice(0, FILES_NAMED).map((path) => path.slice(path.lastIndexOf('/') + 1));
  const more = editedPaths.length > FILES_NAMED ? ` and ${editedPaths.length - FILES_NAMED} more` : '';
  const work = byline(
    toolCalls > 0 && plural(toolCalls, 'call'),
    names.length > 0 && `edited ${names.join(', ')}${more}`,
    checksFailed > 0 && `${plural(checksFailed, 'check')} failed`,
    checksPassed > 0 && `${plural(checksPassed, 'check')} passed`,
    turn.committed && 'committed',
    notes.length > 0 && `noted ${notes.join(', ')}`,
  );
  return blocks(line(dim(clock(turn.tsMs)), turn.request || dim('(no request seen)'), dim(work && `→ ${work}`)));
}

function ending(outcome: Outcome | null): ReturnType<typeof fields> {
  if (!outcome) return line('No sign either way. `waymark outcome` records one.');
  return fields({
    [outcome.inferred ? 'Seen' : 'You recorded']: [outcomePhrase(outcome), ...outcome.evidence],
    'Phase reached': outcome.phase,
    "Agent's confidence": outcome.confidence,
    'Recalled memory': outcome.memoryUsed ? 'used' : 'not used',
    'Failure point': outcome.failurePoint,
    'Root cause': outcome.rootCause,
    Files: outcome.relatedFiles,
    Symbols: outcome.relatedSymbols,
    'Your feedback': outcome.feedback,
    'Your last message': outcome.trigger,
  });
}

export function presentStory(story: SessionStory): Block[] {
  return blocks(
    section(`Session ${story.agentSessionId}`, sessionByline(story)),
    story.decision && start(story.decision),
    section(
      'What happened',
      story.turns > story.chapters.length && dim(`The last ${story.chapters.length} turns.`),
      ...story.chapters.flatMap(chapter),
    ),
    section('Outcome', ending(story.outcome)),
    errorsSection(story.errors),
    frictionSection(story.frictionFiles),
    section('Cost', ...costLines(story)),
  );
}
