import { groupBy } from 'es-toolkit';
import type { Evidence } from '../../protocol/tool-call.ts';
import { sentenceKeys } from '../../tools/evidence.ts';

/** A change to a memory file, by the keys of the sentences that it took out or, if it wrote the file anew, left in. */
export interface Revision {
  file: string;
  dropped?: string[];
  kept?: string[];
}

interface Noted {
  text: string;
  file?: string;
}

interface Reviser {
  tsMs: number;
  revisions?: Revision[];
}

export function revisionsIn(evidence: Evidence[]): Revision[] {
  return evidence.flatMap(({ about: file, text, dropped, isWhole }) =>
    file && (dropped || isWhole) ? { file, dropped, kept: isWhole ? sentenceKeys(text) : undefined } : [],
  );
}

export function isRevised({ text, file }: Noted, later: Revision[]): boolean {
  const own = later.filter((revision) => revision.file === file);
  const isOut = (key: string): boolean =>
    own.some(({ dropped, kept }) => dropped?.includes(key) || kept?.includes(key) === false);
  return own.length > 0 && sentenceKeys(text).some(isOut);
}

/** Leaves out what an agent wrote in a memory file and a later turn took out again. */
export function unrevised<One extends Noted & { source: Reviser }>(statements: One[], sources: Reviser[]): One[] {
  const byFile = groupBy(
    sources.flatMap(({ revisions = [], tsMs }) => revisions.map((revision) => ({ ...revision, tsMs }))),
    ({ file }) => file,
  );
  return statements.filter((statement) => {
    const later = statement.file && byFile[statement.file]?.filter(({ tsMs }) => tsMs > statement.source.tsMs);
    return !later || !isRevised(statement, later);
  });
}
