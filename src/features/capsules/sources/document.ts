import { hash } from '../../../base/hash.ts';
import { truncate } from '../../../base/text.ts';
import type { Capsule } from '../../../protocol/capsule.ts';
import { termsOf, within } from '../../../text/terms.ts';
import { tidyList } from '../extract/local.ts';
import { optionsIn } from '../extract/options.ts';
import { splitReason } from '../extract/reason.ts';
import { completed, sentencesOf } from '../extract/sentences.ts';
import { plainCapsule } from '../plain-capsule.ts';
import { parseSections, type Section } from './markdown.ts';

/** A longer section becomes several capsules, so that none of its text is lost to search. */
const PART_LIMIT = 6000;
const RELEASE = /^(?:\[?v?\d+\.\d+|\[?unreleased\b|(?:version|release) v?\d)/i;
const DECISION = /^(?:\d\W+)?(?:the )?decision(?: outcome)?:?$/i;
const NOT_IN_FORCE = /^\W{0,8}status\W{1,12}(?:proposed|draft|rejected|deprecated|superseded)/im;

export interface Document {
  /** Tells apart files with one path in different projects. */
  project: string;
  /** Relative to the project, or absolute outside it. */
  path: string;
  /** Already redacted. */
  text: string;
  tsMs: number;
}

export function documentPointer(path: string): string {
  return `doc:${path}#`;
}

/** The first sentences, as many as a field holds. */
function opening(body: string): string {
  const sentences = sentencesOf(body.slice(0, PART_LIMIT));
  const [first] = sentences;
  if (!first) return '';
  if (first.text.endsWith(':')) return completed(sentences, first);
  const paragraph = sentences.slice(0, 3).map(({ text }) => text);
  return paragraph.join(first.inList ? '; ' : ' ');
}

/** Prose is often wrapped; a sentence is read across its lines. */
function unwrapped(body: string): string {
  return body.replace(/(?<=[^\n`|])\n {0,4}(?=[\p{L}("'[])/gu, ' ');
}

/** In a changelog a release is one memory, with its "Added" and "Fixed" parts. */
function withReleasesWhole(sections: Section[]): Section[] {
  const joined: Section[] = [];
  for (const section of sections) {
    const release = section.headings.findIndex((heading) => RELEASE.test(heading));
    const last = joined.at(-1);
    const isPart = last && release >= 0 && release < section.headings.length - 1;
    if (isPart) last.body = `${last.body}\n\n### ${section.headings.at(-1)}\n${section.body}`;
    else joined.push({ ...section });
  }
  return joined;
}

function partsOf(body: string): string[] {
  const parts: string[] = [];
  for (let rest = body.trim(); rest !== ''; ) {
    const head = rest.length > PART_LIMIT ? truncate(rest, PART_LIMIT).slice(0, -1) : rest;
    const lineEnd = head === rest ? -1 : head.lastIndexOf('\n');
    const part = lineEnd > PART_LIMIT / 2 ? head.slice(0, lineEnd) : head;
    parts.push(part);
    rest = rest.slice(part.length).trimStart();
  }
  return parts;
}

function dateIn(text: string): number | undefined {
  const date = /\b\d{4}-\d\d-\d\d\b/.exec(text)?.[0];
  // Noon, local time, shows as that day wherever it is printed.
  return Date.parse(`${date}T12:00`) || undefined;
}

/** A record's date and status are read into its decision, and are no memories of their own. */
function isMetadata(heading: string, body: string): boolean {
  const lines = (/^status$/i.test(heading) ? `status: ${body}` : body).split('\n').filter(Boolean);
  return lines.every((line) => /^\W{0,8}(?:date|status|deciders?|authors?)\W{0,2}:.{0,60}$/i.test(line));
}

/** What a decision record says in its other sections of the choice in its "Decision". */
function recordedChoice(body: string, sections: Section[], inForce: boolean): Partial<Capsule> {
  const under = (title: RegExp): string =>
    sections.find(({ headings }) => title.test(headings.at(-1) ?? ''))?.body ?? '';
  const { claim, reason } = splitReason(opening(unwrapped(body)));
  const considered = sentencesOf(
    under(/^(?:considered options|(?:options|alternatives)(?: considered)?)$/i).slice(0, PART_LIMIT),
  )
    .filter(({ inList, line }, at, all) => inList && all[at - 1]?.line !== line)
    .map(({ text }) => text.split(/[:(—–]| - /)[0]?.trim() ?? '');
  const rejected = considered.filter((option) => !within(termsOf(option), termsOf(claim)));
  return {
    category: inForce ? 'decision' : 'docs',
    decision: inForce ? claim : `Not in force: ${claim}`,
    decidedBy: inForce ? 'user' : undefined,
    rationale: reason ?? opening(unwrapped(under(/^(?:rationale|context)\b/i))),
    rejected: tidyList([...optionsIn(claim).rejected, ...rejected]),
  };
}

/** A capsule for each section with text. Ids follow the headings, so that an edited section revises its capsule. */
export function* documentCapsules({ project, path, text, tsMs }: Document): Generator<Capsule> {
  const sections = parseSections(text);
  const inForce = !NOT_IN_FORCE.test(text.slice(0, PART_LIMIT));
  const dated = dateIn(/^\W{0,8}date\W{1,12}.*/im.exec(text.slice(0, PART_LIMIT))?.[0] ?? '');
  const seen = new Map<string, number>();
  // A log of several decisions has no one context or list of options.
  const isOneRecord = sections.filter(({ headings }) => DECISION.test(headings.at(-1) ?? '')).length === 1;
  for (const { headings, line, body } of withReleasesWhole(sections)) {
    const [title, heading = ''] = [headings.join(' › ') || path, headings.at(-1)];
    if (isMetadata(heading, body)) continue;
    const isRelease = RELEASE.test(heading);
    for (const [at, part] of partsOf(body).entries()) {
      const count = seen.get(title) ?? 0;
      seen.set(title, count + 1);
      const isChoice = at === 0 && DECISION.test(heading);
      yield plainCapsule({
        id: hash('doc', project, path, title, count),
        tsMs: (isRelease ? dateIn(heading) : dated) ?? tsMs,
        source: 'doc',
        category: isRelease ? 'release' : 'docs',
        intent: title,
        decision: opening(unwrapped(part)),
        assistantText: part,
        touchedPaths: [path],
        sourcePointer: `${documentPointer(path)}L${line}`,
        ...(isChoice && recordedChoice(part, isOneRecord ? sections : [], inForce)),
      });
    }
  }
}
