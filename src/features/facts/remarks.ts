import { hash } from '../../base/hash.ts';
import { truncate } from '../../base/text.ts';
import type { Capsule } from '../../protocol/capsule.ts';
import type { Evidence } from '../../protocol/tool-call.ts';
import { ownWords, withBareArgument } from '../../text/own-words.ts';
import { passagesOf, type Voice } from '../../text/passages.ts';
import { sealQuotations, unseal } from '../../text/quotations.ts';
import { agentsVoice, usersVoice } from '../../text/speaker.ts';
import { sharedCount, termsOf } from '../../text/terms.ts';
import { isMemoryFile } from '../../tools/evidence.ts';
import { FACT_LIMIT } from './api.ts';
import { isRevised, revisionsIn } from './revisions.ts';

/**
 * Where something was said. A `paste` is the part of a prompt that may be someone else's, and an `entry` is a fact
 * that was written as one.
 */
export type Channel = Evidence['kind'] | 'prompt' | 'paste' | 'reply' | 'doc' | 'entry';

/** A passage of a capsule, with its characters as they were written. */
export interface Remark {
  channel: Channel;
  voice: Voice;
  text: string;
  /** The passages beside it, in its own paragraph. */
  before?: string;
  after?: string;
  /** The question that it answers, the call that it refuses, or the heading or subject that it stands under. */
  about?: string;
  /** The memory or instruction file that it was written to. */
  file?: string;
  /** It is what a memory file on one matter opens with. */
  isPoint?: boolean;
  /** It states what its capsule records as decided, done or found, and whether that is a choice. */
  isGist?: boolean;
  isChoice?: boolean;
}

/** A reply narrates first and concludes last. */
const REPLY_END = 6000;
/** A shorter passage, such as "do it" or "Tests pass.", says nothing on its own. */
const FEWEST_CHARACTERS = 16;
/** Extraction trims a sentence of its opening and its reason, and keeps most of its words. */
const GIST_SHARE = 0.75;
/** Such a commit's body is another project's release notes. */
const DEPENDENCY_BUMP = /\bbump (?:\S+ from \S+ to |the \S+ group)/i;
const FRONT_MATTER = /^---\n[\s\S]{0,1000}?\n---\n/;
/** Claude Code writes a memory as a point, followed by paragraphs with these labels. */
const LABEL = /^\W{0,3}(?:Why|How to apply) ?:/;
/** The matter that a memory file is named for, after the word for its type. */
const NAMED_MATTER = /memor(?:y|ies)[/\\](?!MEMORY)(?:(?:feedback|project|reference|user)[_-])?([^/\\]+)\.md$/;

/** It gives the reason for a memory's point, or says how to apply it. */
const isLabelled = ({ channel, text }: Remark): boolean => channel === 'memory' && LABEL.test(text);

/** Whether it needs the passage before it, by its label or by the reader's word. */
export function leansOnBefore(remark: Remark & { dependent: number }): boolean {
  return remark.dependent >= 0.5 || isLabelled(remark);
}

/** The same for the same words, whatever their case, spacing and closing punctuation. */
export function idOfWords(text: string): string {
  const words = text.toLowerCase().replace(/\s+/g, ' ');
  return hash('rule', words.replace(/[.! ]+$/, ''));
}

export function isUsers({ channel, voice }: Remark): boolean {
  return channel === 'answer' || (voice === 'user' && channel !== 'paste');
}

function split(channel: Channel, voice: Voice, text: string, about?: string): Remark[] {
  const passages = passagesOf(text, voice);
  return passages.map(({ text, heading, block }, at) => {
    const beside = (offset: number): string | undefined => {
      const other = passages[at + offset];
      return other?.block === block ? unseal(other.text) : undefined;
    };
    return {
      channel,
      voice,
      text: unseal(text),
      before: beside(-1),
      after: beside(1),
      about: unseal(heading) || about,
    };
  });
}

function inPrompt(prompt: string): Remark[] {
  const own = unseal(usersVoice(prompt));
  return split('prompt', 'user', ownWords(sealQuotations(prompt))).map((remark) =>
    own.includes(remark.text) ? remark : { ...remark, channel: 'paste' },
  );
}

function inReply(reply: string): Remark[] {
  const own = agentsVoice(reply);
  const start = own.length > REPLY_END ? own.indexOf('\n\n', own.length - REPLY_END) : 0;
  return split('reply', 'agent', own.slice(Math.max(0, start)));
}

/** A subject says what was done, and the body why. */
function inMessage(message: string): Remark[] {
  const [subject = '', ...body] = message.split('\n');
  if (DEPENDENCY_BUMP.test(subject)) return [];
  return split('commit', 'record', body.join('\n')).map((remark) => ({ ...remark, about: subject.trim() }));
}

function inMemory(text: string, file = '', about = NAMED_MATTER.exec(file)?.[1]?.replace(/[_-]/g, ' ')): Remark[] {
  const remarks = split('memory', 'record', text.replace(FRONT_MATTER, ''), about);
  const description = /^description: *"?(.+?)"?$/m.exec(FRONT_MATTER.exec(text)?.[0] ?? '')?.[1];
  const [point, why] = [remarks.find((remark) => !isLabelled(remark)), remarks.find(isLabelled)];
  return remarks.map((remark) => {
    if (isLabelled(remark)) return { ...remark, file, before: description ?? point?.text };
    const isPoint = remark === point && description !== undefined;
    return isPoint ? { ...remark, file, isPoint, after: why?.text ?? remark.after } : { ...remark, file };
  });
}

function inEvidence({ kind, text, about }: Evidence): Remark[] {
  if (kind === 'answer' || kind === 'refusal') return [{ channel: kind, voice: 'user', text, about }];
  if (kind === 'memory') return inMemory(text, about);
  return kind === 'commit' ? inMessage(text) : split(kind, 'record', text.replace(FRONT_MATTER, ''));
}

export function entryRemark(text: string, isByUser: boolean, reason?: string): Remark {
  return {
    channel: 'entry',
    voice: isByUser ? 'user' : 'record',
    text,
    after: text.includes(reason ?? '') ? undefined : reason,
  };
}

function inCapsule(capsule: Capsule): Remark[] {
  const { source, userText, assistantText, intent, decision, rationale, origin, agentKind, evidence = [] } = capsule;
  if (source === 'note' || (source === 'turn' && origin))
    return [entryRemark(assistantText || decision, !origin && !agentKind, rationale)];
  if (source === 'git') return inMessage(assistantText);
  if (source === 'doc') {
    const [path = ''] = (capsule.sourcePointer ?? '').split('#');
    return isMemoryFile(path)
      ? inMemory(assistantText, path.replace(/^doc:/, ''))
      : split('doc', 'record', assistantText.replace(FRONT_MATTER, ''), intent);
  }
  if (source !== 'turn') return [];
  const written = evidence.flatMap((one, at) => {
    const later = one.kind === 'memory' ? revisionsIn(evidence.slice(at + 1)) : [];
    return inEvidence(one).filter((remark) => !isRevised(remark, later));
  });
  return [...inPrompt(withBareArgument(userText)), ...written, ...inReply(assistantText)];
}

/** Marks the remark that states the capsule's `decision`. A user who said "2" or "yes" chose words of the reply before. */
function withGist(remarks: Remark[], { decision, decidedBy, rationale, source }: Capsule): Remark[] {
  if (remarks[0]?.channel === 'entry' || decision === '' || (source !== 'turn' && !decidedBy)) return remarks;
  const terms = termsOf(decision);
  const marks = { isGist: true, isChoice: decidedBy && true };
  const stated = remarks.find(
    (remark) =>
      (source !== 'turn' || remark.channel === (decidedBy === 'user' ? 'prompt' : 'reply')) &&
      sharedCount(terms, termsOf(remark.text)) >= terms.size * GIST_SHARE,
  );
  if (stated) return remarks.map((remark) => (remark === stated ? { ...remark, ...marks } : remark));
  if (!decidedBy) return remarks;
  const channel = source === 'doc' ? 'doc' : decidedBy === 'user' ? 'answer' : 'reply';
  const after = decision.includes(rationale) ? undefined : rationale;
  return [{ channel, voice: 'agent', text: decision, after, ...marks }, ...remarks];
}

/** All that a capsule says that might be worth remembering, in the order in which it was said. */
export function remarksIn(capsule: Capsule): Remark[] {
  const isWhole = ({ channel, isChoice }: Remark): boolean => channel === 'answer' || channel === 'entry' || !!isChoice;
  return withGist(inCapsule(capsule), capsule)
    .filter((remark) => isWhole(remark) || remark.text.length >= FEWEST_CHARACTERS)
    .map((remark) => (remark.channel === 'entry' ? remark : { ...remark, text: truncate(remark.text, FACT_LIMIT) }));
}
