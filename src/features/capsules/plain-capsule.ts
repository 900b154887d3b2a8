import { oneLine } from '../../base/text.ts';
import type { Capsule } from '../../protocol/capsule.ts';
import { findSymbols, mergeSymbols } from '../../text/symbols.ts';
import { FIELD_LIMIT } from './extract/local.ts';

type Essential = 'id' | 'tsMs' | 'source' | 'category' | 'intent' | 'decision' | 'assistantText';

/** A capsule for a source other than a turn. Its text has been redacted. */
export function plainCapsule(fields: Pick<Capsule, Essential> & Partial<Capsule>): Capsule {
  const { intent, decision, rationale = '', touchedPaths = [], assistantText } = fields;
  return {
    rejected: [],
    nextSteps: [],
    questions: [],
    symbols: mergeSymbols(touchedPaths, findSymbols(assistantText)),
    userSymbols: [],
    failureMode: 'none',
    failureSignals: [],
    extractionMode: 'none',
    userText: '',
    ...fields,
    touchedPaths,
    intent: oneLine(intent, FIELD_LIMIT),
    decision: oneLine(decision, FIELD_LIMIT),
    rationale: oneLine(rationale, FIELD_LIMIT),
  };
}
