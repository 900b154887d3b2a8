/** A message without the code, logs and quotations pasted into it. */
export function ownWords(text: string): string {
  return text
    .split('```')
    .filter((_, index) => index % 2 === 0)
    .join('\n')
    .trim();
}
