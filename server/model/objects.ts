/** For plain data that is handled once for each chunk, where Node's own ways are what a large run would spend its time on. */

/**
 * As `{ ...base, ...more }`. Where that adds a key, the V8 of Node 20 makes a new layout for each object, which takes
 * ten times as long and is freed only by a full collection.
 */
export const joined = <Base extends object, More extends object>(base: Base, more: More) =>
  Object.assign({}, base, more) as Omit<Base, keyof More> & More;

/** As `isDeepStrictEqual`, for what JSON can hold. */
export function isSame(one: unknown, other: unknown): boolean {
  if (Object.is(one, other)) return true;
  if (typeof one !== 'object' || typeof other !== 'object' || !one || !other) return false;
  if (Array.isArray(one) || Array.isArray(other)) {
    const isAsLong = Array.isArray(one) && Array.isArray(other) && one.length === other.length;
    return isAsLong && one.every((item, i) => isSame(item, other[i]));
  }
  const [a, b] = [one as Record<string, unknown>, other as Record<string, unknown>];
  let keys = 0;
  for (const key in a) {
    const value = a[key];
    if (value === undefined ? !(key in b) || b[key] !== undefined : !isSame(value, b[key])) return false;
    keys++;
  }
  return keys === Object.keys(b).length;
}
