/** Groups in order of first appearance. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, [Item, ...Item[]]> {
  const groups = new Map<Key, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The `limit` greatest items; ties keep their order. */
export function top<Item>(items: Iterable<Item>, limit: number, size: (item: Item) => number): Item[] {
  return [...items].sort((a, b) => size(b) - size(a)).slice(0, limit);
}

/** The distinct values, commonest first. */
export function commonest<Value>(values: Iterable<Value>, limit: number): Value[] {
  const groups = groupBy(values, (value) => value).values();
  return top(groups, limit, (group) => group.length).map(([value]) => value);
}
