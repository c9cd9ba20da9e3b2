/** R arrays, joined by the names of their dimensions. */
import {
  type FixedType,
  itemSizes,
  naInteger,
  namesOf,
  type RValue,
  rNull,
  rStrings,
  withNames,
} from '../formats/rds/value';
import { encode, encodeString, fileStart, vectorEnd, vectorStart } from '../formats/rds/write';
import { axisLabel, axisLength } from '../model/run/axes';
import { product } from '../model/lists';
import { type ArrayFormat, type LabelledArray, readEach, writeParts } from './array-format';
import { assemble, bandBytes, type Piece } from './assemble';
import { type Faults, keepAlike, type Placement, place, reversed } from './placement';
import { type RdsChunk, RdsUnpacker } from './rds-chunk';
import type { Storage } from './storage';

type Type = RdsChunk['type'];

const widths: Type[] = ['logical', 'integer', 'double', 'complex'];
const naDouble = Buffer.from('7ff00000000007a2', 'hex');
const missing: Record<Type, Buffer> = {
  logical: Buffer.from('80000000', 'hex'),
  integer: Buffer.from('80000000', 'hex'),
  double: naDouble,
  complex: naDouble,
  raw: Buffer.of(0),
  character: Buffer.of(0),
};
const sizeOf = (type: Type) => (type === 'character' ? 4 : itemSizes[type]);
const ownAttributes = ['dim', 'dimnames', 'names'];

function widening(from: FixedType | 'character', to: Type): Piece['stored'] {
  const fromSize = sizeOf(from);
  const toSize = sizeOf(to);
  if (fromSize === toSize) return undefined;
  const convert = (source: Buffer, into: Buffer) => {
    into.fill(0);
    for (let i = 0; i < source.length / fromSize; i++) {
      const integer = fromSize === 4 ? source.readInt32BE(4 * i) : null;
      if (integer === null) source.copy(into, i * toSize, 8 * i, 8 * i + 8);
      else if (integer === naInteger) into.fill(naDouble, i * toSize, (i + 1) * toSize);
      else into.writeDoubleBE(integer, i * toSize);
    }
  };
  return { itemSize: fromSize, convert };
}

/** `array(NA, …)` is logical, and fits beside any type and class. */
function isAllMissing({ type, extent, length }: RdsChunk, storage: Storage): boolean {
  return type === 'logical' && storage.bytes(extent, 0, 4 * length).equals(Buffer.alloc(4 * length, missing.logical));
}

/** A dimension is labelled if every chunk labels it. */
function joinedLabels(chunks: Map<number, RdsChunk>, { shape, added, boxes }: Placement, faults: Faults): RValue[] {
  const own = shape.slice(0, shape.length - added.length).map((length, dimension) => {
    const labels = Array<string | null | undefined>(length);
    if ([...boxes.keys()].some((chunk) => !chunks.get(chunk)?.labels[dimension])) return rNull;
    for (const [chunk, { start }] of boxes) {
      const from = start[dimension] ?? 0;
      const mine = chunks.get(chunk)?.labels[dimension] ?? [];
      const clash = mine.findIndex((label, i) => labels[from + i] !== undefined && labels[from + i] !== label);
      if (clash < 0) mine.forEach((label, i) => (labels[from + i] = label));
      else {
        faults.set(
          chunk,
          `has the label "${mine[clash]}" in its dimnames, where others have "${labels[from + clash]}"`,
        );
        boxes.delete(chunk);
      }
    }
    return rStrings(Array.from(labels, (label) => label ?? null));
  });
  const valued = added.map((axis) =>
    axis.kind === 'count' ? rNull : rStrings(Array.from({ length: axisLength(axis) }, (_, i) => axisLabel(axis, i))),
  );
  return [...own, ...valued];
}

/** Those that all chunks have alike. */
function sharedAttributes(chunks: readonly RdsChunk[]): [string, RValue][] {
  return [...(chunks[0]?.attributes ?? [])].filter(([name, value]) => {
    const bytes =
      ownAttributes.includes(name) || value.type === 'other' || value.type === 'environment' ? null : encode(value);
    return bytes && chunks.every(({ attributes }) => bytes.equals(encode(attributes.get(name) ?? rNull)));
  });
}

export const rds: ArrayFormat = async (workshop) => {
  const { axes, output, storage, faults, guess } = workshop;
  const unpacker = new RdsUnpacker(storage);
  const read = await readEach(workshop, (path) => unpacker.unpack(path), 64);
  if (keepAlike(read, faults, (chunk) => (chunk ? 'an array' : 'an object that is no array')) === null)
    return 'unmergeable';
  const chunks = read as Map<number, RdsChunk>;
  const usual = keepAlike(
    chunks,
    faults,
    ({ names }) => `the dimensions (${names.map((name) => name ?? '?').join(', ')})`,
  );
  if (!usual) return null;
  const telling = new Map([...chunks].filter(([, chunk]) => !isAllMissing(chunk, storage)));
  keepAlike(telling, faults, ({ type, attributes }) => {
    const levels = attributes.get('levels');
    return levels?.type === 'character'
      ? `a factor of ${levels.values.join()}`
      : widths.includes(type)
        ? 'numbers'
        : `the type ${type}`;
  });
  for (const chunk of faults.keys()) chunks.delete(chunk);
  const types = [...new Set([...telling.values()].map(({ type }) => type))];
  const type = types.sort((a, b) => widths.indexOf(b) - widths.indexOf(a))[0] ?? 'logical';

  // A lone number has no dimension of its own, unless one is asked for.
  const hasDim = usual.attributes.has('dim');
  const isScalar =
    !hasDim &&
    axes.length > 0 &&
    Object.keys(output.along).length === 0 &&
    [...chunks.values()].every(({ length }) => length === 1);
  const shapes = new Map([...chunks].map(([chunk, { shape }]) => [chunk, isScalar ? [] : shape]));
  const placement = place(
    { axes, along: output.along, names: isScalar ? [] : usual.names, shapes, ragged: true, guess },
    faults,
  );
  const { shape, boxes, dimensionOf } = placement;
  const names = [...(isScalar ? [] : usual.names), ...placement.added.map(({ name }) => name)];

  const named = (value: RValue) =>
    names.some(Boolean)
      ? withNames(
          value,
          names.map((name) => name ?? ''),
        )
      : value;
  const labels = output.bare && chunks.size > 1 ? [] : joinedLabels(chunks, placement, faults);
  const attributes = new Map<string, RValue>();
  const isLabelled = labels.some((one) => one !== rNull);
  if (hasDim || placement.added.length > 0) {
    const dim: RValue = { type: 'integer', values: Int32Array.from(shape) };
    const namesDim = namesOf(usual.attributes.get('dim')) || !namesOf(usual.attributes.get('dimnames')) || !isLabelled;
    attributes.set('dim', namesDim ? named(dim) : dim);
    const list: RValue = { type: 'list', values: labels };
    if (isLabelled)
      attributes.set(
        'dimnames',
        namesOf(usual.attributes.get('dimnames')) || placement.added.length > 0 ? named(list) : list,
      );
  } else if (isLabelled && labels[0]) attributes.set('names', labels[0]);
  if (!output.bare || chunks.size === 1)
    for (const [name, value] of sharedAttributes([...telling.values()])) attributes.set(name, value);

  const pieces = [...chunks].flatMap(([index, chunk]): Piece[] => {
    const box = boxes.get(index);
    return box && telling.has(index)
      ? [{ box: reversed(box), extent: chunk.extent, stored: widening(chunk.type, type) }]
      : [];
  });
  const array: LabelledArray = {
    shape: shape.toReversed(),
    itemSize: sizeOf(type),
    fill: missing[type],
    pieces,
    title: output.name,
    names: names.toReversed(),
    split: dimensionOf.map((dimension) => shape.length - 1 - dimension),
    isColumnMajor: true,
    valueAt: (bytes, at) =>
      sizeOf(type) >= 8
        ? bytes.readDoubleBE(at)
        : bytes.readInt32BE(at) === naInteger
          ? Number.NaN
          : bytes.readInt32BE(at),
  };
  function* parts() {
    yield Buffer.concat([fileStart, vectorStart(type, product(shape), attributes)]);
    const strings = [...unpacker.strings.keys()].map(encodeString);
    for (const [, band] of assemble(array, storage, type === 'character' ? 2 ** 20 : bandBytes / 2)) {
      yield type === 'character'
        ? Buffer.concat(
            Array.from({ length: band.length / 4 }, (_, i) => strings[band.readInt32BE(4 * i)] ?? encodeString(null)),
          )
        : band;
    }
    yield vectorEnd(attributes);
  }
  return {
    shape,
    array: widths.includes(type) ? array : null,
    gapNote: type === 'raw' ? 'Raw bytes have no NA, so the gaps hold zeros.' : undefined,
    write: (path, progress) => writeParts(path, parts(), product(shape) * sizeOf(type), progress),
  };
};
