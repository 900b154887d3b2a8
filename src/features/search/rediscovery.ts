import { day } from '../../base/text.ts';
import type { Capsule } from '../../protocol/capsule.ts';
import type { Finding } from '../../protocol/verdict.ts';
import { termsOf } from '../../store/index/terms.ts';
import { inert, NOTE_LIMIT, NOTE_MARK, quote } from '../../text/note-text.ts';
import { GUESS, NARRATION, OFFER, QUESTION, UNDECIDED_SECTION } from '../capsules/extract/cues.ts';
import { completed, type Sentence, sentencesOf, wordCount } from '../capsules/extract/sentences.ts';
import { evidenceIn } from './bearing.ts';
import type { Cue, Recalled } from './recall.ts';

/** These share a note's 600 characters. The decision comes first, as the end may be cut to fit beside another note. */
const LIMITS = { decision: 200, reason: 150, intent: 100, name: 40 };
/** A shorter scrap of a sentence says nothing. */
const LEAST_QUOTE = 60;
const LEAST_WORDS = 7;
const MAIN_BRANCHES = ['main', 'master', 'HEAD'];

function whatHappened({ source, decidedBy, origin, commitSha }: Capsule): string {
  const author = origin && inert(origin.author, LIMITS.name);
  if (source === 'git') return `commit ${inert(commitSha?.slice(0, 7) ?? '', LIMITS.name)} said`;
  if (source === 'doc') return 'a document said';
  if (source === 'note') return author ? `${author} noted` : 'this was noted';
  if (decidedBy === 'user') return `${author ?? 'the user'} decided`;
  return `${author ? `a session of ${author}` : 'an earlier session'} ${decidedBy ? 'decided' : 'concluded'}`;
}

/** Guesses, offers and options that were only weighed must not come back as facts. */
function isStatement({ text, under }: Sentence): boolean {
  const isLoose = [QUESTION, NARRATION, GUESS, OFFER].some((cue) => cue.test(text)) || UNDECIDED_SECTION.test(under);
  return !isLoose && wordCount(text) >= LEAST_WORDS;
}

/** A statement of the reply that has more of the prompt's words than `said` has, if there is one. */
function closestSentence({ assistantText }: Capsule, said: string, { subject, rarity }: Cue): string | undefined {
  const weigh = (text: string): number => evidenceIn(new Set(termsOf(text)), subject, rarity);
  const sentences = sentencesOf(assistantText);
  const [best] = sentences
    .filter(isStatement)
    .map((sentence) => ({ sentence, evidence: weigh(sentence.text) }))
    .sort((a, b) => b.evidence - a.evidence);
  return best && best.evidence > weigh(said) ? completed(sentences, best.sentence) : undefined;
}

/** States a recalled capsule's decision, reason and date. `elsewhere` says that it is another project's. */
export function rediscovery(
  { workspace, capsule, similarity, replaces }: Recalled,
  cue: Cue,
  elsewhere: boolean,
): Finding {
  const { id, tsMs, decision, rationale, intent, branch, source, origin } = capsule;
  const where = [
    elsewhere && `in the project ${quote(workspace.name, LIMITS.name)}`,
    branch && !MAIN_BRANCHES.includes(branch) && `on branch ${inert(branch, LIMITS.name)}`,
    origin && (source === 'git' || source === 'doc') && `as shared by ${inert(origin.author, LIMITS.name)}`,
  ];
  let text = `${[`On ${day(tsMs)}`, ...where].filter(Boolean).join(', ')}, ${whatHappened(capsule)}: ${quote(decision, LIMITS.decision)}`;
  const add = (label: string, words: string | undefined, limit: number): void => {
    const room = NOTE_LIMIT - `${NOTE_MARK} ${text} ${label}: ""`.length;
    if (words && room >= Math.min(words.length, LEAST_QUOTE))
      text += ` ${label}: ${quote(words, Math.min(limit, room))}`;
  };

  const reasonIsSaid = text.toLowerCase().includes(rationale.toLowerCase().replace(/\.$/, ''));
  add('Reason', reasonIsSaid ? '' : rationale, LIMITS.reason);
  if (replaces) text += ` That replaced a decision of ${day(replaces.tsMs)}.`;
  // A reply may restate what it replaced, which must not be served as if it stood.
  else add('Also', closestSentence(capsule, `${decision} ${rationale}`, cue), LIMITS.decision);
  const isRequestSaid = intent.includes(decision.replace(/\.$/, ''));
  if (!replaces && !isRequestSaid) add(source === 'doc' ? 'Under' : 'The request was', intent, LIMITS.intent);

  return {
    cause: 'rediscovery',
    key: `rediscovery:${id}`,
    text,
    evidence: [`The prompt resembles capsule ${(replaces ?? capsule).id} (cosine ${similarity.toFixed(2)}).`],
    capsuleIds: [id],
  };
}
