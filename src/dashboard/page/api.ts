import type { Ask } from '../api.ts';

const TOKEN_KEY = 'waymark-token';

/** The server is gone, or belongs to a run whose token this browser has not seen. */
export class Disconnected extends Error {}

/** Storage can be switched off, and the page then works until it is reloaded. */
export const stored = {
  get(key: string): string | null {
    try {
      return localStorage.getItem(key);
    } catch {
      return null;
    }
  },
  set(key: string, value: string): void {
    try {
      localStorage.setItem(key, value);
    } catch {}
  },
};

let token = new URLSearchParams(location.search).get('token');

/** Moves the token out of the address, so that a link can be bookmarked or pasted without it. */
export function keepToken(): void {
  if (token === null) return;
  stored.set(TOKEN_KEY, token);
  history.replaceState(null, '', `/${location.hash}`);
}

export async function post<Value>(path: string, params: unknown = {}): Promise<Value> {
  token ??= stored.get(TOKEN_KEY);
  const response = await fetch(`/api/${path}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    body: JSON.stringify(params),
  }).catch(() => {
    throw new Disconnected('The dashboard has stopped. Run `waymark ui` to start it again.');
  });
  const value = await response.json();
  if (response.ok) return value;
  if (response.status !== 401) throw new Error(value.error);
  // Another tab may have stored a later run's token.
  token = null;
  throw new Disconnected(value.error);
}

export const ask: Ask = post;
