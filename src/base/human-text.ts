import { NOTE_MARK } from './note-text.ts';

/** What a person typed in a prompt, without what clients and Waymark add. Empty when a machine wrote all of it. */
export function humanText(prompt: string): string {
  const text = prompt.trim();
  return text.startsWith(NOTE_MARK) || text.startsWith('<task-notification>') ? '' : text;
}
