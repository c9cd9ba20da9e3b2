/** NumPy chunks are read where they lie. The result has the byte order and the memory order that most of them have. */
import { closeSync, fstatSync, openSync } from 'node:fs';
import { numberAt, readSome, swapped } from '../formats/bytes';
import { maxHeaderBytes, type NpyHeader, npyHeader, parseNpyHeader } from '../formats/npy';
import { indexesOf, flatIndex } from '../model/boxes';
import { commonest, product } from '../model/lists';
import { type ArrayFormat, type LabelledArray, readEach, writeParts } from './array-format';
import { assemble, type Piece } from './assemble';
import { keepAlike, place, reversed } from './placement';
import type { Extent, Storage } from './storage';

function readHeader(path: string) {
  const file = openSync(path, 'r');
  try {
    return { path, ...parseNpyHeader(readSome(file, 0, maxHeaderBytes), fstatSync(file).size) };
  } finally {
    closeSync(file);
  }
}

/** With one long dimension at most, the two orders are the same, and NumPy calls it C. */
const hasOrder = ({ shape }: NpyHeader) => shape.filter((length) => length > 1).length > 1;

function transposed(storage: Storage, extent: Extent, { shape, fortran, itemSize }: NpyHeader): Extent {
  const stored = fortran ? shape.toReversed() : shape;
  const from = storage.bytes(extent, 0, product(shape) * itemSize);
  const to = Buffer.allocUnsafe(from.length);
  let at = 0;
  for (const index of indexesOf(stored.toReversed())) {
    const source = flatIndex(index.reverse(), stored) * itemSize;
    at += from.copy(to, at, source, source + itemSize);
  }
  return storage.append(to);
}

/** NaN or NaT, little-endian; null for a type that has neither. */
function missingValue({ kind, wordSize }: NpyHeader): Buffer | null {
  if (kind === 'm' || kind === 'M') return Buffer.from('0000000000000080', 'hex');
  const nan = { 2: '007e', 4: '0000c07f', 8: '000000000000f87f', 16: '00000000000000c0ff7f000000000000' }[wordSize];
  return nan && (kind === 'f' || kind === 'c') ? Buffer.from(nan, 'hex') : null;
}

export const npy: ArrayFormat = async (workshop) => {
  const { axes, output, storage, faults, guess } = workshop;
  const chunks = await readEach(workshop, readHeader);
  keepAlike(chunks, faults, ({ descr, shape }) => `${shape.length} dimensions of the type ${descr.slice(1)}`);
  const usual = commonest(chunks.values(), ({ descr }) => descr);
  if (!usual) return null;
  const { descr, kind, itemSize, wordSize } = usual;
  const fortran = commonest([...chunks.values()].filter(hasOrder), (one) => one.fortran)?.fortran ?? false;
  const shapes = new Map([...chunks].map(([chunk, { shape }]) => [chunk, shape]));
  const { shape, boxes, dimensionOf } = place(
    { axes, along: output.along, names: usual.shape.map(() => null), shapes, guess },
    faults,
  );

  const swap: Piece['stored'] = { itemSize, convert: (from, into) => swapped(from, wordSize).copy(into) };
  const pieces = [...chunks].flatMap(([chunk, header]): Piece[] => {
    const box = boxes.get(chunk);
    if (!box) return [];
    const extent = hasOrder(header) && header.fortran !== fortran ? transposed(storage, header, header) : header;
    return [{ box: fortran ? reversed(box) : box, extent, stored: header.descr === descr ? undefined : swap }];
  });
  const missing = missingValue(usual);
  const array: LabelledArray = {
    shape: fortran ? shape.toReversed() : shape,
    itemSize,
    pieces,
    title: output.name,
    isColumnMajor: fortran,
    fill: missing ? swapped(missing, descr.startsWith('>') ? wordSize : 1) : Buffer.of(0),
    names: shape.map((_, i) => axes[dimensionOf.indexOf(fortran ? shape.length - 1 - i : i)]?.name ?? null),
    split: dimensionOf.map((dimension) => (fortran ? shape.length - 1 - dimension : dimension)),
    valueAt: (bytes, at) => numberAt(bytes, at, kind === 'c' ? 'f' : kind, wordSize, !descr.startsWith('>')),
  };
  function* parts() {
    yield npyHeader(descr, fortran, shape);
    for (const [, band] of assemble(array, storage)) yield band;
  }
  return {
    shape,
    array: 'biufc'.includes(kind) && [1, 2, 4, 8].includes(wordSize) ? array : null,
    gapNote: missing ? undefined : `The type ${descr.slice(1)} has no missing value, so the gaps hold zeros.`,
    write: (path, progress) => writeParts(path, parts(), product(shape) * itemSize, progress),
  };
};
