import { useEffect, useState } from 'preact/hooks';
import type { SessionRef } from '../../protocol/journal.ts';
import type { Scope } from '../../protocol/method.ts';

export type Query = Record<string, string | number | undefined>;

/** All that a view shows follows from its address, `#/view?in=workspace&…`, so every view can be bookmarked. */
export interface Route {
  view: string;
  query: Partial<Record<string, string>>;
}

export interface ViewProps {
  route: Route;
  scope: Scope;
}

/** Stands for every workspace in the `in` parameter. */
export const ALL = 'all';

export function currentRoute(): Route {
  const [, view, search] = /^#\/?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { view: view || 'overview', query: Object.fromEntries(new URLSearchParams(search)) };
}

const moves = new EventTarget();

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const follow = (): void => setRoute(currentRoute());
    addEventListener('hashchange', follow);
    moves.addEventListener('refine', follow);
    follow();
    return () => {
      removeEventListener('hashchange', follow);
      moves.removeEventListener('refine', follow);
    };
  }, []);
  return route;
}

export function scopeOf({ query }: Route): Scope {
  return query.in === ALL ? { all: true } : { workspaceId: query.in };
}

/** The address of a view, in the current workspace unless `query` names another. */
export function href(view: string, query: Query = {}): string {
  const given = Object.entries({ in: currentRoute().query.in, ...query }).filter(([, value]) => (value ?? '') !== '');
  return `#/${view}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}

/** The current address with some parameters changed. */
export function hrefWith(changes: Query): string {
  const { view, query } = currentRoute();
  return href(view, { ...query, ...changes });
}

/** Changes the address without adding to the history or scrolling, as typing in a field should. */
export function refine(changes: Query): void {
  history.replaceState({}, '', hrefWith({ offset: undefined, ...changes }));
  moves.dispatchEvent(new Event('refine'));
}

export function sessionHref(session: Partial<SessionRef> & { workspaceId: string }, focus?: string): string {
  return href('session', { of: session.workspaceId, agent: session.agentKind, id: session.agentSessionId, focus });
}

export function offsetOf({ query }: Route): number {
  return Math.max(0, Math.trunc(Number(query.offset)) || 0);
}
