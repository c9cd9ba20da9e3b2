/** NumPy chunks are read where they lie. The result has the byte order and the memory order that most of them have. */
import { closeSync, fstatSync, openSync } from 'node:fs';
import { numberAt, readSome, swapped } from '../formats/bytes';
import { maxHeaderBytes, type NpyHeader, npyHeader, parseNpyHeader } from '../formats/npy';
import { indexesOf, flatIndex } from '../model/boxes';
import { commonest, product } from '../model/lists';
import { plural } from '../model/units';
import { assemble, hasHoles, type Piece, padding } from './assemble';
import { keepAlike } from './findings';
import { coordinatesAlong, type Format, type LabelledArray, readEach, writeParts } from './format';
import { place, reversed, takeEmpty } from './placement';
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

const isText = ({ kind }: NpyHeader) => kind === 'S' || kind === 'U';

/** Text takes the width of the widest chunk, as NumPy gives it. */
function resultType(chunks: readonly NpyHeader[]): NpyHeader | undefined {
  const usual = commonest(chunks, ({ descr }) => descr);
  if (!usual || !isText(usual)) return usual;
  const itemSize = chunks.reduce((widest, chunk) => Math.max(widest, chunk.itemSize), 0);
  return { ...usual, itemSize, descr: usual.descr.slice(0, 2) + itemSize / usual.wordSize };
}

function conversion(from: NpyHeader, to: NpyHeader): Piece['stored'] {
  if (from.descr === to.descr) return undefined;
  const padded = padding(from.itemSize, to.itemSize);
  const convert = (source: Buffer, into: Buffer) => {
    if (from.descr[0] !== to.descr[0]) swapped(source, from.wordSize);
    if (from.itemSize === to.itemSize) source.copy(into);
    else padded.convert(source, into);
  };
  return { itemSize: from.itemSize, convert };
}

export const npy: Format = async (context) => {
  const { axes, output, storage, findings } = context;
  const chunks = await readEach(context, readHeader);
  // Whatever it lacks, np.array([]) is one dimension of floats.
  const empty = takeEmpty(chunks, ({ shape }) => shape.includes(0));
  keepAlike(
    chunks,
    findings,
    ({ shape }) => [plural(shape.length, 'dimension')],
    'Give every chunk the same dimensions',
  );
  keepAlike(
    chunks,
    findings,
    (chunk) => [`the type ${isText(chunk) ? chunk.kind : chunk.descr.slice(1)}`],
    'Save every chunk with one type, as astype() does',
  );
  const usual = resultType([...chunks.values()]);
  if (!usual) return null;
  const { descr, kind, itemSize, wordSize } = usual;
  const fortran = commonest([...chunks.values()].filter(hasOrder), (one) => one.fortran)?.fortran ?? false;
  const shapes = new Map([...chunks].map(([chunk, { shape }]) => [chunk, shape]));
  const { shape, added, boxes, dimensionOf, spanOf } = place(
    { axes, along: output.along, names: usual.shape.map(() => null), shapes, empty },
    findings,
  );

  const pieces = [...chunks].flatMap(([chunk, header]): Piece[] => {
    const box = boxes.get(chunk);
    if (!box) return [];
    const extent = hasOrder(header) && header.fortran !== fortran ? transposed(storage, header, header) : header;
    return [{ box: fortran ? reversed(box) : box, extent, stored: conversion(header, usual) }];
  });
  const missing = missingValue(usual);
  const array: LabelledArray = {
    shape: fortran ? shape.toReversed() : shape,
    itemSize,
    pieces,
    title: kind === 'c' ? `${output.name}, real part` : output.name,
    isColumnMajor: fortran,
    fill: missing ? swapped(missing, descr.startsWith('>') ? wordSize : 1) : Buffer.of(0),
    names: shape.map((_, i) => axes[dimensionOf.indexOf(fortran ? shape.length - 1 - i : i)]?.name ?? null),
    split: dimensionOf.map((dimension) => (fortran ? shape.length - 1 - dimension : dimension)),
    valueAt: (bytes, at) => numberAt(bytes, at, kind === 'c' ? 'f' : kind, wordSize, !descr.startsWith('>')),
    coordinatesOf: (i) => coordinatesAlong(added[(fortran ? shape.length - 1 - i : i) - usual.shape.length]),
  };
  if (!missing && hasHoles(array))
    findings.warnings.add(`The type ${descr.slice(1)} has no missing value, so the gaps hold zeros.`);
  const isDrawn = 'biu'.includes(kind) || ('fc'.includes(kind) && [4, 8].includes(wordSize));
  function* parts() {
    yield npyHeader(descr, fortran, shape);
    for (const [, band] of assemble(array, storage)) yield band;
  }
  return {
    shape,
    drawn: isDrawn ? { arrays: [array], spanOf } : undefined,
    write: (path, progress) => writeParts(path, parts(), product(shape) * itemSize, progress),
  };
};
