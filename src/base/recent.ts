/** Adds an item to a list that keeps only its latest `limit`. */
export function remember<T>(list: T[], item: T, limit: number): void {
  if (list.push(item) > limit) list.shift();
}
