import { stored } from './api.ts';

const THEME_KEY = 'waymark-theme';

export const SHORTCUTS = [
  ['1 to 9', 'Go to a view'],
  ['/', 'Search memory'],
  ['j, k', 'Next and previous row; in a session, prompt or note'],
  ['Enter', 'Open the row'],
  ['c, e, p, r', 'Confirm, correct, pin or retract the fact'],
  ['u', 'Undo that'],
  ['Esc', 'Leave a field'],
  ['t', 'Light or dark'],
  ['?', 'This list'],
] as const;

export function restoreTheme(): void {
  document.documentElement.dataset.theme = stored.get(THEME_KEY) ?? '';
}

/** Choosing the system's own theme goes back to following the system. */
export function toggleTheme(): void {
  const { dataset } = document.documentElement;
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const next = (dataset.theme || system) === 'dark' ? 'light' : 'dark';
  dataset.theme = next === system ? '' : next;
  stored.set(THEME_KEY, dataset.theme);
}

function moveRow(by: 1 | -1): void {
  const rows = [...document.querySelectorAll<HTMLElement>('[data-row]')];
  const at = rows.findIndex((row) => row.contains(document.activeElement));
  rows[at < 0 ? 0 : at + by]?.focus();
}

const press = (selector: string): void => document.querySelector<HTMLElement>(selector)?.click();

function search(): void {
  const field = document.querySelector<HTMLElement>('input[type=search]');
  if (field) field.focus();
  else press('nav a[href^="#/memory"]');
}

const ACTIONS: Partial<Record<string, () => void>> = {
  j: () => moveRow(1),
  k: () => moveRow(-1),
  t: toggleTheme,
  ...Object.fromEntries(
    ['c', 'e', 'p', 'r'].map((key) => [key, () => press(`[data-row]:focus-within [aria-keyshortcuts=${key}]`)]),
  ),
  u: () => press('[aria-keyshortcuts=u]'),
  '/': search,
  '?': () => press('[data-help]'),
};

export function onKey(event: KeyboardEvent): void {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector('dialog[open]')) return;
  if (target instanceof HTMLElement && target.matches('input, select')) {
    if (key === 'Escape') target.blur();
    else if (key === 'ArrowDown' && target.matches('[type=search]')) {
      event.preventDefault();
      moveRow(1);
    }
    return;
  }
  const action = /^[1-9]$/.test(key) ? () => press(`nav [data-key="${key}"]`) : ACTIONS[key];
  if (!action) return;
  event.preventDefault();
  action();
}
