export function* batches<T>(items: readonly T[], size: number): Generator<T[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

export const sum = (numbers: readonly number[]) => numbers.reduce((total, number) => total + number, 0);

export const product = (numbers: readonly number[]) => numbers.reduce((total, number) => total * number, 1);

/** The item whose key most have; on a tie, the first. */
export function commonest<T>(items: Iterable<T>, keyOf: (item: T) => unknown = (item) => item): T | undefined {
  return [...groupBy(items, keyOf).values()].sort((a, b) => b.length - a.length)[0]?.[0];
}
