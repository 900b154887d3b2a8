import { oneLine, plural } from '../../base/text.ts';
import { indent, style, when } from '../../cli/output.ts';
import { delegationLine, wasteLine } from '../cost/present.ts';
import type { Chapter, Decision, Outcome } from '../outcomes/api.ts';
import { errorsSection, frictionSection } from '../outcomes/present.ts';
import type { SessionStory, SessionSummary } from './api.ts';
import { coloured, money, NO_SESSIONS, paragraphs, section, shortId, stuckLine, textTable, tokens } from './words.ts';

const FILES_NAMED = 3;
const REQUEST_SHOWN = 100;

export function renderSessions({ total, sessions }: { total: number; sessions: SessionSummary[] }): string {
  if (total === 0) return NO_SESSIONS;
  const rows = sessions.map(({ agentSessionId, lastTsMs, agentKind, turns, tokens: used, outcome, request }) => [
    shortId(agentSessionId),
    when(lastTsMs),
    oneLine(agentKind, 12),
    `${turns}`,
    used.total > 0 ? tokens(used.total) : '-',
    outcome ? coloured(outcome.result) + (outcome.inferred ? '?' : '') : '-',
    request,
  ]);
  return paragraphs(
    textTable(rows, {
      header: ['session', 'last active', 'agent', 'turns', 'tokens', 'outcome', 'first request'],
      right: [3, 4],
    }),
    style.dim(
      `${sessions.length} of ${plural(total, 'session')}; ? marks an inferred outcome. \`waymark insights --session ID\` tells one's story.`,
    ),
  );
}

const labelled = (label: string, value: string | undefined): string =>
  value ? `${style.dim(`${label}:`)} ${oneLine(value)}` : '';

function start({ request, intent, risk, riskReasons, unsaid, tools }: Decision): string {
  return section(
    'Request',
    oneLine(request),
    labelled('Intent', intent),
    labelled('Risk', riskReasons.length > 0 ? `${risk}: it ${riskReasons.join(', ')}` : risk),
    labelled('Left unsaid', unsaid.join('; ')),
    labelled('Tools', tools.join(', ')),
  );
}

function chapter({
  tsMs,
  request,
  toolCalls,
  editedPaths,
  checksPassed,
  checksFailed,
  committed,
  notes,
}: Chapter): string {
  const names = editedPaths.slice(0, FILES_NAMED).map((path) => oneLine(path.slice(path.lastIndexOf('/') + 1)));
  const more = editedPaths.length > FILES_NAMED ? ` and ${editedPaths.length - FILES_NAMED} more` : '';
  const facts = [
    toolCalls > 0 && plural(toolCalls, 'call'),
    names.length > 0 && `edited ${names.join(', ')}${more}`,
    checksFailed > 0 && style.red(`${plural(checksFailed, 'check')} failed`),
    checksPassed > 0 && style.green(`${plural(checksPassed, 'check')} passed`),
    committed && 'committed',
    notes.length > 0 && style.yellow(`noted ${notes.join(', ')}`),
  ].filter(Boolean);
  const asked = `${style.dim(when(tsMs).slice(-5))}  ${oneLine(request, REQUEST_SHOWN) || style.dim('(no request seen)')}`;
  return facts.length > 0 ? `${asked}\n${indent(facts.join('; '), 9)}` : asked;
}

function ending(outcome: Outcome | null): string {
  if (!outcome) return section('Outcome', 'No sign either way. `waymark outcome` records one.');
  return section(
    'Outcome',
    `${coloured(outcome.result)}, ${outcome.inferred ? `inferred: ${oneLine(outcome.evidence.join('; '))}` : 'as you recorded'}`,
    labelled('Phase reached', outcome.phase),
    labelled("Agent's confidence", outcome.confidence),
    labelled('Recalled memory', outcome.memoryUsed ? 'used' : 'not used'),
    labelled('Failure point', outcome.failurePoint),
    labelled('Root cause', outcome.rootCause),
    labelled('Files', outcome.relatedFiles?.join(', ')),
    labelled('Symbols', outcome.relatedSymbols?.join(', ')),
    labelled('Your feedback', outcome.feedback),
    labelled('Your last message', outcome.trigger),
  );
}

export function renderStory(story: SessionStory): string {
  const { agentKind, agentSessionId, workspaceName, firstTsMs, lastTsMs, turns, toolCalls, dollars } = story;
  const title = style.bold(oneLine(`${agentKind} session ${agentSessionId} in ${workspaceName}`));
  const spent = `${tokens(story.tokens.total)} tokens, cache reads included${dollars === null ? '' : `; ${money(dollars)}`}.`;
  return paragraphs(
    `${title}\n${when(firstTsMs)} to ${when(lastTsMs)}: ${plural(turns, 'turn')}, ${plural(toolCalls, 'call')}.`,
    story.decision ? start(story.decision) : '',
    section('What happened', ...story.chapters.map(chapter)),
    ending(story.outcome),
    errorsSection(story.errors),
    frictionSection(story.frictionFiles),
    section(
      'Cost',
      story.tokens.total > 0 ? spent : 'The client reported no usage.',
      wasteLine(story.waste),
      stuckLine(story.stuck),
      delegationLine(story.delegation),
    ),
  );
}
