export const MASK = '[redacted]';

/** A string literal on one line, as the source of a pattern. */
export const QUOTED = /"(?:[^"\\\n]|\\.){1,4096}"|'[^'\n]{1,4096}'/.source;

/** The words of a name average more characters than this; the runs of one kind in a generated value, fewer. */
const WORD_LENGTH = 3;

/** Whether a value changes between capitals, small letters, digits and signs more often than names do. */
export function looksGenerated(value: string): boolean {
  const start = value.slice(0, 200).replace(/[_./ -]/g, '');
  const runs = start.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^A-Za-z\d]+/g) ?? [];
  return runs.length >= 4 && start.length / runs.length < WORD_LENGTH;
}
