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

/** The address's token, until it is refused. */
let given = new URLSearchParams(location.search).get('token');
// A link can then be bookmarked or pasted without the token.
history.replaceState(history.state, '', `/${location.hash}`);

export async function post<Value>(path: string, params: unknown = {}): Promise<Value> {
  const token = given ?? stored.get(TOKEN_KEY);
  const { status, value } = await fetch(`/api/${path}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    body: JSON.stringify(params),
  })
    .then(async (response) => ({ status: response.status, value: await response.json() }))
    .catch(() => {
      throw new Disconnected('The dashboard has stopped. Run `waymark ui` to start it again.');
    });
  if (status === 401) {
    // The address is an earlier run's, and the browser may have kept this run's token.
    given = null;
    if (token !== stored.get(TOKEN_KEY) && stored.get(TOKEN_KEY)) return post(path, params);
    throw new Disconnected(value.error);
  }
  if (token) stored.set(TOKEN_KEY, token);
  if (status !== 200) throw new Error(value.error);
  return value;
}

export const ask: Ask = (method, params) => post(method, params);
