import { uniq } from 'es-toolkit';
import { hash } from '../../base/hash.ts';
import { isNotable } from './actions.ts';
import type { Step } from './steps.ts';

/** A sequence's steps without their text: enough to recognise its relatives after its sessions are forgotten. */
export type Outline = { print: string; kind: Step['kind'] }[];

export function outlineOf(steps: Step[]): Outline {
  return steps.map(({ key, kind }) => ({ print: hash(key), kind }));
}

export function contains(whole: Outline, part: Outline): boolean {
  let found = 0;
  for (const { print } of whole) if (print === part[found]?.print) found++;
  return found === part.length;
}

/**
 * Whether a sequence is only a variant of a known one: it has under two steps of its own, or is mostly the
 * known one with more checks. Two commands of its own, as a release has beyond its checks, make it another procedure.
 */
export function isVariant(candidate: Outline, known: Outline): boolean {
  const prints = (steps: Outline): number => uniq(steps.map(({ print }) => print)).length;
  const notable = candidate.filter(isNotable);
  const own = notable.filter(({ print }) => !known.some((step) => step.print === print));
  const shared = prints(notable) - prints(own);
  if (shared === 0) return false;
  return prints(own) < 2 || (shared > prints(own) && prints(own.filter(({ kind }) => kind === 'command')) < 2);
}
