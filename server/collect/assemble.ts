/** Builds a merged array band by band, in the order of its memory, so that its size does not matter. */
import { type Box, bandsOf, flatIndex, overlap, relativeTo, stridesOf } from '../model/boxes';
import { product, sum } from '../model/lists';
import type { Extent, Storage } from './storage';

/** One chunk's elements, in C order. */
export interface Piece {
  box: Box;
  extent: Extent;
  /** Where they are not stored as the result's are. */
  stored?: { itemSize: number; convert(from: Buffer, into: Buffer): void };
}

export interface Assembly {
  /** In C order. */
  shape: number[];
  itemSize: number;
  /** For what no piece covers. */
  fill: Buffer;
  pieces: Piece[];
}

/** Some of it is covered by no piece. */
export const hasHoles = ({ shape, pieces }: Pick<Assembly, 'shape' | 'pieces'>) =>
  sum(pieces.map(({ box }) => product(box.count))) < product(shape);

/** A piece's first elements, as the result stores them. */
export function elementsOf({ extent, stored }: Omit<Piece, 'box'>, count: number, itemSize: number, storage: Storage) {
  const raw = storage.bytes(extent, 0, count * (stored?.itemSize ?? itemSize));
  if (!stored) return raw;
  const bytes = Buffer.allocUnsafeSlow(count * itemSize);
  stored.convert(raw, bytes);
  return bytes;
}

/** For text of a fixed width that goes into a wider one. */
export const padding = (from: number, to: number): NonNullable<Piece['stored']> => ({
  itemSize: from,
  convert(source, into) {
    into.fill(0);
    for (let i = 0; i < source.length / from; i++) source.copy(into, i * to, i * from, (i + 1) * from);
  },
});

export const bandBytes = 16 * 1024 ** 2;

/**
 * Gives what copies a dense block of this shape, at `from`, to a place in the band at the start of the same memory.
 * Null if the block lies unbroken in the band, and so can be read straight into it.
 */
function scattering(
  memory: ArrayBuffer,
  from: number,
  block: readonly number[],
  band: readonly number[],
  itemSize: number,
) {
  const narrower = Math.max(
    0,
    block.findLastIndex((count, i) => count !== band[i]),
  );
  const dimensions = block.slice(0, narrower).flatMap((count, i) => (count > 1 ? i : []));
  if (dimensions.length === 0) return null;
  const counts = dimensions.map((i) => block[i] ?? 1);
  const bandStrides = stridesOf(band);
  const strides = dimensions.map((i) => (bandStrides[i] ?? 0) * itemSize);
  const runBytes = product(block.slice(narrower)) * itemSize;
  const hasWords = runBytes < 512 && strides.reduce((all, one) => all | one, from | runBytes) % 4 === 0;
  const bytes = new Uint8Array(memory);
  const words = new Int32Array(memory);
  const rows = counts.at(-1) ?? 1;
  const outer = counts.slice(0, -1);
  const outerStrides = stridesOf(outer);
  const planes = product(outer);
  return (to: number) => {
    const size = hasWords && to % 4 === 0 ? 4 : 1;
    const step = (strides.at(-1) ?? 0) / size;
    const run = runBytes / size;
    let source = from / size;
    for (let plane = 0; plane < planes; plane++) {
      let target =
        outer.reduce(
          (at, count, i) => at + (Math.floor(plane / (outerStrides[i] ?? 1)) % count) * (strides[i] ?? 0),
          to,
        ) / size;
      // For a narrow row, a call costs more than a loop.
      if (size === 4) copyWords(words, source, target, run, rows, step);
      else
        for (let row = 0; row < rows; row++, target += step)
          bytes.copyWithin(target, source + row * run, source + (row + 1) * run);
      source += rows * run;
    }
  };
}

function copyWords(words: Int32Array, source: number, target: number, run: number, rows: number, step: number): void {
  for (let row = 0; row < rows; row++, source += run, target += step)
    for (let i = 0; i < run; i++) words[target + i] = words[source + i] as number;
}

/** A band's bytes stay as they are until the one after the next is asked for, so one can be written while another is built. */
export function* assemble(
  { shape, itemSize, fill, pieces }: Assembly,
  storage: Storage,
  mostBytes = bandBytes,
): Generator<[Box, Buffer]> {
  const most = Math.max(1, Math.min(product(shape), Math.floor(mostBytes / itemSize)));
  const half = 16 * Math.ceil((most * itemSize) / 16);
  const memories = [new ArrayBuffer(2 * half), new ArrayBuffer(2 * half)];
  for (const band of bandsOf(shape, most)) {
    const [memory = new ArrayBuffer(0)] = memories.reverse();
    const bytes = Buffer.from(memory, 0, product(band.count) * itemSize);
    const parts: [Piece, Box][] = [];
    for (const piece of pieces) {
      const part = overlap(band, piece.box);
      if (part) parts.push([piece, part]);
    }
    if (parts.reduce((covered, [, { count }]) => covered + product(count), 0) < product(band.count)) bytes.fill(fill);

    // Most parts have the shape of the one before, and working it out takes as long as copying a small one.
    let last: { count: number[]; scatter: ReturnType<typeof scattering> } | undefined;
    for (const [{ box, extent, stored }, part] of parts) {
      if (!last?.count.every((count, i) => count === part.count[i]))
        last = { count: part.count, scatter: scattering(memory, half, part.count, band.count, itemSize) };
      const elements = product(part.count);
      const first = flatIndex(relativeTo(part, box), box.count);
      const to = flatIndex(relativeTo(part, band), band.count) * itemSize;
      const block = Buffer.from(memory, last.scatter ? half : to, elements * itemSize);
      if (stored) stored.convert(storage.bytes(extent, first * stored.itemSize, elements * stored.itemSize), block);
      else storage.read(extent, first * itemSize, block);
      last.scatter?.(to);
    }
    yield [band, bytes];
  }
}
