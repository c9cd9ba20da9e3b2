/** The parsed XML of `qstat -j`, in which the items of a list have whatever tag the list was made with. */

export type Element = Record<string, unknown>;

const isElement = (value: unknown): value is Element => typeof value === 'object' && value !== null;

/** Grid Engine 8.1.9 writes `<` as `%lt;`. */
export const unescaped = (text: string) => text.replaceAll('%lt;', '<');

/** Undefined if it is missing or empty. */
export function textOf(element: Element | undefined, key: string): string | undefined {
  const value = [element?.[key]].flat()[0];
  return typeof value === 'string' && value !== '' ? unescaped(value) : undefined;
}

export function itemsOf(element: Element | undefined, key: string): Element[] {
  const list = [element?.[key]].flat()[0];
  if (!isElement(list)) return [];
  const items = Object.entries(list).flatMap(([tag, value]) => (tag === '#text' ? [] : [value].flat()));
  return items.map((item) => (isElement(item) ? item : {}));
}
