/** Parts of arrays in C order, where the last dimension varies fastest. */
import { product } from './lists';

export interface Box {
  start: number[];
  count: number[];
}

/** Cuts an array, in the order of its memory, into unbroken boxes of at most `most` elements. */
export function* bandsOf(shape: readonly number[], most: number): Generator<Box> {
  if (shape.includes(0)) return;
  if (shape.length === 0) return void (yield { start: [], count: [] });
  const cut = shape.findIndex((_, i) => product(shape.slice(i + 1)) <= most);
  const [length = 1, ...whole] = shape.slice(cut);
  const step = Math.floor(most / product(whole));
  for (const leading of indexesOf(shape.slice(0, cut))) {
    for (let from = 0; from < length; from += step) {
      yield {
        start: [...leading, from, ...whole.map(() => 0)],
        count: [...leading.map(() => 1), Math.min(step, length - from), ...whole],
      };
    }
  }
}

export function* indexesOf(shape: readonly number[]): Generator<number[]> {
  const strides = stridesOf(shape);
  for (let flat = 0; flat < product(shape); flat++)
    yield shape.map((length, i) => Math.floor(flat / (strides[i] ?? 1)) % length);
}

export const stridesOf = (shape: readonly number[]) => shape.map((_, i) => product(shape.slice(i + 1)));

export const flatIndex = (index: readonly number[], shape: readonly number[]) =>
  shape.reduce((flat, length, i) => flat * length + (index[i] ?? 0), 0);

/** Null when they do not meet. */
export function overlap(a: Box, b: Box): Box | null {
  const box: Box = { start: [], count: [] };
  for (let i = 0; i < a.start.length; i++) {
    const from = a.start[i] ?? 0;
    const other = b.start[i] ?? 0;
    const start = Math.max(from, other);
    const count = Math.min(from + (a.count[i] ?? 0), other + (b.count[i] ?? 0)) - start;
    if (count <= 0) return null;
    box.start.push(start);
    box.count.push(count);
  }
  return box;
}

export const relativeTo = (box: Box, outer: Box) => box.start.map((start, i) => start - (outer.start[i] ?? 0));
