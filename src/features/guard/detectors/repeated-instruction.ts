import { quote } from '../../../text/note-text.ts';
import { likeness } from '../../../text/words.ts';
import { filesIn, isAttempt, recount } from '../earlier-turns.ts';
import { episodeKey } from '../keys.ts';
import type { Detector } from '../scene.ts';

/** The share of their topic words that two prompts have in common when one repeats the other. */
const SAME_INSTRUCTION = 0.7;
/** Shorter prompts, such as "continue", repeat without meaning anything. */
const MIN_WORDS = 3;
/** Chores and questions are asked for again because it is time again. */
const ROUTINE =
  /^\W*(?:(?:ok|okay|now|please|let's|can you)\W+)*(?:commit|push|run|re-?run|check|review|test|build|deploy|continue|next|show|list|look|pull|merge|rebase|what|how|why|is|are|any|does|do (?:we|you|I)|should)\b|^\/|\b(?:next|another|comments|review\w*)\b/i;
const CONSTRAINS = /\b(?:don't|do not|never|stop|instead|must|only|not)\b/i;

/** The user gives an instruction again, so the earlier answers did not follow it. */
export const repeatedInstruction: Detector = (scene) => {
  const { event, session } = scene;
  const { request, seq } = session.turn;
  if (event.type !== 'prompt' || seq !== event.seq || !request) return undefined;
  if (request.topic.size < MIN_WORDS || request.pastes || ROUTINE.test(request.text)) return undefined;
  if (request.text.includes('?') && !CONSTRAINS.test(request.text)) return undefined;
  const same = session.turns.slice(0, -1).filter((turn) => {
    const earlier = turn.request;
    if (!earlier || turn.ending?.interrupted || likeness(earlier.topic, request.topic) < SAME_INSTRUCTION) return false;
    // The same words about another file or item are a new instruction.
    const numbers = (text: string): string => text.match(/\d+/g)?.join() ?? '';
    const sameObject =
      [...request.symbols].every((symbol) => earlier.symbols.has(symbol)) &&
      numbers(earlier.text) === numbers(request.text);
    return sameObject && (isAttempt(turn, session) || (!turn.ending && turn.calls > 0));
  });
  const [first] = same;
  // A prompt is often sent twice by accident or after an error, so a plain one needs a third time.
  const insists = request.complains || (CONSTRAINS.test(request.text) && same.some((turn) => filesIn(turn).length > 0));
  if (!first || same.length < (insists ? 1 : 2)) return undefined;
  const { text, evidence, capsuleIds } = recount(same, [], scene);
  const facts = `The user has given this instruction ${same.length + 1} times: ${quote(request.text, 90)}.`;
  return {
    cause: 'spec',
    key: episodeKey('spec', first.request?.text ?? '', first.seq),
    text: [facts, text, 'Check the work against its exact words.'].filter(Boolean).join(' '),
    evidence: [facts, ...evidence],
    capsuleIds,
  };
};
