import type { Finding } from '../../protocol/verdict.ts';
import { inert, NOTE_MARK, RECALL_LIMIT } from '../../text/note-text.ts';
import type { Statement } from '../facts/statements.ts';
import { cosine } from '../facts/vectors.ts';
import { Comparison, type Topic } from './bearing.ts';
import { lastWord, type Shelf } from './last-word.ts';

/** Waymark speaks from the first chance on. Once it does, what reaches the second is worth adding. */
const LEAST_CHANCE = { first: 0.5, further: 0.32 };
const MOST_TOLD = 4;
/** Two statements this close add nothing to each other. */
const SAME_POINT = 0.75;
/** A request with fewer words of its own, such as "go on", is about the conversation. */
const FEWEST_TERMS = 2;
const NAME_LIMIT = 60;

/** What the agent would want to hear on a request, best first. The first shelf is the session's own project. */
export function recallOnPrompt(shelves: Shelf[], request: Topic, isNews: (statement: Statement) => boolean): Finding[] {
  // By a commit the work is done, and the brief has the rules on committing.
  if (request.isChore || request.terms.length < (request.asks ? 1 : FEWEST_TERMS)) return [];
  const ranked = shelves
    .flatMap((shelf) => {
      const comparison = new Comparison(shelf.book, request);
      return comparison.best(isNews).map((bearing) => ({ ...bearing, shelf, comparison }));
    })
    .sort((one, other) => other.chance - one.chance);
  const chosen: Statement[] = [];
  const findings: Finding[] = [];
  let room = RECALL_LIMIT - NOTE_MARK.length;
  for (const { statement, chance, shelf, comparison } of ranked) {
    if (chance < LEAST_CHANCE[findings.length === 0 ? 'first' : 'further'] || findings.length === MOST_TOLD) break;
    if (chosen.some(({ vector }) => cosine(vector, statement.vector) >= SAME_POINT)) continue;
    const told = lastWord(shelf, statement, comparison);
    const [word] = told ? (shelf.book.matters.get(told.recordIds.at(-1) ?? '')?.statements ?? [statement]) : [];
    if (!told || !word || !isNews(word)) continue;
    const { id, text, ...sources } = told;
    const where = shelf === shelves[0] ? '' : `In the project ${inert(shelf.workspace.name, NAME_LIMIT)}: `;
    if (where.length + text.length >= room || findings.some(({ key }) => key.endsWith(id))) continue;
    room -= where.length + text.length + 1;
    chosen.push(statement);
    findings.push({
      cause: 'rediscovery',
      key: `rediscovery:${id}`,
      text: where + text,
      evidence: [`It bears on the prompt with a chance of ${chance.toFixed(2)}.`],
      ...sources,
    });
  }
  return findings;
}
