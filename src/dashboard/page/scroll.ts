import { useLayoutEffect } from 'preact/hooks';

/** A browser keeps about this many addresses in a tab's history. */
const PLACES_KEPT = 50;

/** How far the reader had scrolled at each address that they left. */
const places = new Map<string, number>();
/** The place to go back to. A view loads after its address has changed, which is too late for the browser to do it. */
let returningTo: number | undefined;

/** Starts each new address at its top, and notes the place for one that the reader comes back to. */
export function keepPlaces(): void {
  history.scrollRestoration = 'manual';
  returningTo = history.state?.place;
  history.replaceState({}, '');
  // By `pagehide`, a reload has already taken its copy of the state.
  addEventListener('scrollend', () => history.replaceState({ place: scrollY }, ''));
  addEventListener('hashchange', ({ oldURL, newURL }) => {
    places.set(oldURL, scrollY);
    if (places.size > PLACES_KEPT) places.delete([...places.keys()][0] ?? '');
    // Only an entry of the history that was visited before has a state.
    returningTo = history.state ? (places.get(newURL) ?? 0) : undefined;
    if (!history.state) scrollTo(0, 0);
    history.replaceState({}, '');
  });
}

export const isReturning = (): boolean => returningTo !== undefined;

/** Goes back to the reader's place once nothing on the page is loading any more. */
export function useReturn(isLoading: boolean): void {
  useLayoutEffect(() => {
    if (isLoading || returningTo === undefined || document.querySelector('.stack[aria-busy=true]')) return;
    scrollTo(0, returningTo);
    returningTo = undefined;
  }, [isLoading]);
}
