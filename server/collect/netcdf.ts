/** NetCDF chunks of any kind, joined by the names of their dimensions into one NetCDF-4 file. */
import { bytesOf, numberAt } from '../formats/bytes';
import { type WrittenVariable, writeNetCdf4 } from '../formats/netcdf/hdf5';
import { type Attribute, type FixedType, type NetCdf, sizeOf, type VariableHead } from '../formats/netcdf/model';
import { type Axis, axisLabel, axisLength, membersOf } from '../model/run/axes';
import type { Box } from '../model/boxes';
import { badInput } from '../model/errors';
import { commonest, groupBy, product, sum } from '../model/lists';
import { type ArrayFormat, type LabelledArray, readEach } from './array-format';
import { assemble, type Piece } from './assemble';
import { type UnpackedVariable, unpackNetCdf } from './netcdf-chunk';
import { type Faults, keepAlike, place } from './placement';

type Attributes = ReadonlyMap<string, Attribute>;

/** NetCDF's own, little-endian. */
const defaultFills: Record<FixedType, string> = {
  i1: '81',
  S1: '00',
  i2: '0180',
  i4: '01000080',
  f4: '0000f07c',
  f8: '0000000000009e47',
  u1: 'ff',
  u2: 'ffff',
  u4: 'ffffffff',
  i8: '0200000000000080',
  u8: 'feffffffffffffff',
};
const packing = ['scale_factor', 'add_offset'];
const ofStoredValues = [
  ...packing,
  '_FillValue',
  'missing_value',
  'valid_min',
  'valid_max',
  'valid_range',
  '_Unsigned',
];
const unpackedFill: Attribute = { type: 'f8', bytes: bytesOf(Float64Array.of(-9999)) };

function figureOf(attribute: Attribute | undefined): number | undefined {
  return attribute && 'bytes' in attribute && attribute.bytes.length > 0
    ? numberAt(attribute.bytes, 0, attribute.type.charAt(0), sizeOf(attribute.type))
    : undefined;
}

function textOf(attribute: Attribute | undefined): string {
  if (!attribute || attribute.type === 'string') return attribute?.values.join() ?? '';
  return attribute.type === 'S1'
    ? attribute.bytes.toString()
    : attribute.bytes.length === sizeOf(attribute.type)
      ? String(figureOf(attribute))
      : attribute.bytes.toString('hex');
}

/** Those that every chunk has alike. */
const shared = ([first, ...others]: Attributes[]) =>
  new Map(
    [...(first ?? [])].filter(([name, value]) =>
      others.every((one) => one.has(name) && textOf(one.get(name)) === textOf(value)),
    ),
  );

/** The real value of a stored one; NaN for what is missing. */
function unpacking({ type, attributes }: VariableHead): (bytes: Buffer, at: number) => number {
  const [scale = 1, offset = 0, fill, missing] = [...packing, '_FillValue', 'missing_value'].map((name) =>
    figureOf(attributes.get(name)),
  );
  const kind = type.charAt(0);
  const size = Number(type[1]);
  const wrap = textOf(attributes.get('_Unsigned')) === 'true' ? 2 ** (8 * size) : 0;
  return (bytes, at) => {
    const value = numberAt(bytes, at, kind, size);
    return value === fill || value === missing ? Number.NaN : (value < 0 ? value + wrap : value) * scale + offset;
  };
}

function asDoubles(variable: VariableHead): Piece['stored'] {
  const itemSize = Number(variable.type[1]);
  const valueAt = unpacking(variable);
  const convert = (from: Buffer, into: Buffer) => {
    for (let i = 0; i < from.length / itemSize; i++) {
      const value = valueAt(from, i * itemSize);
      into.writeDoubleLE(Number.isNaN(value) ? -9999 : value, 8 * i);
    }
  };
  return { itemSize, convert };
}

/** A new dimension gets the axis's values as its coordinate: as numbers, unless that would change how they read. */
function coordinateOf(axis: Axis): WrittenVariable {
  const labels = Array.from({ length: axisLength(axis) }, (_, i) => axisLabel(axis, i));
  const head = { name: axis.name, dimensions: [axis.name], attributes: new Map<string, Attribute>() };
  if (!labels.every((label) => String(Number(label)) === label))
    return { ...head, type: 'string', content: () => labels };
  const values = labels.every((label) => /^-?\d{1,9}$/.test(label))
    ? Int32Array.from(labels, Number)
    : Float64Array.from(labels, Number);
  return {
    ...head,
    type: values instanceof Int32Array ? 'i4' : 'f8',
    content: () => [[{ start: [0], count: [labels.length] }, bytesOf(values)]],
  };
}

/** Where a variable lacks a joined dimension, several chunks hold the same part of it, and must agree. */
function distinctParts(
  parts: { chunk: number; box: Box; variable: UnpackedVariable }[],
  faults: Faults,
  mustAgree: boolean,
) {
  return [...groupBy(parts, ({ box }) => box.start.join()).values()].flatMap((twins) => {
    const usual = commonest(twins, ({ variable }) => variable.digest);
    for (const { chunk, variable } of mustAgree ? twins : []) {
      if (variable.digest !== usual?.variable.digest)
        faults.set(
          chunk,
          `has other values of "${variable.name}" than the chunks beside it, with no dimension to join them along`,
        );
    }
    return usual ?? [];
  });
}

const isCoordinate = ({ name, dimensions }: VariableHead, { variables }: NetCdf<VariableHead>) =>
  (dimensions.length === 1 && dimensions[0] === name) ||
  variables.some(({ attributes }) => textOf(attributes.get('bounds')) === name);

export const netcdf: ArrayFormat = async (workshop) => {
  const { axes, output, storage, faults, guess } = workshop;
  const strings = new Map([['', 0]]);
  const targets = axes.map((axis) => membersOf(axis).map(({ name }) => output.along[name] ?? name));
  const mayRepeat = (variable: VariableHead, file: NetCdf) =>
    targets.some(
      (names) =>
        !variable.dimensions.some((name) => names.includes(name)) &&
        (isCoordinate(variable, file) ||
          file.dimensions.some(({ name }) => names.includes(name)) ||
          /^-?\d+$/.test(names[0] ?? '')),
    );
  const chunks = await readEach(workshop, (path) => unpackNetCdf(path, storage, strings, mayRepeat));
  const sorted = (texts: string[]) => texts.sort().join(', ');
  keepAlike(chunks, faults, ({ dimensions }) => `the dimensions ${sorted(dimensions.map(({ name }) => name))}`);
  const usual = keepAlike(chunks, faults, ({ variables }) =>
    sorted(variables.map(({ name, type, dimensions }) => `${type} ${name}(${dimensions.join()})`)),
  );
  if (!usual) return null;
  const versionsOf = (name: string) =>
    new Map(
      [...chunks].flatMap(([chunk, file]) =>
        file.variables.filter((one) => one.name === name).map((one) => [chunk, one] as const),
      ),
    );
  const isRepacked = (name: string) =>
    new Set(
      [...versionsOf(name).values()].map(({ attributes }) => packing.map((key) => textOf(attributes.get(key))).join()),
    ).size > 1;
  for (const { name } of usual.variables) {
    for (const key of ['units', 'calendar', ...(isRepacked(name) ? [] : ['_FillValue', 'missing_value'])]) {
      keepAlike(versionsOf(name), faults, ({ attributes }) => `"${textOf(attributes.get(key))}" as ${name}:${key}`);
    }
  }
  for (const chunk of faults.keys()) chunks.delete(chunk);
  if (chunks.size === 0) return null;

  const ownNames = usual.dimensions.map(({ name }) => name);
  const shapes = new Map(
    [...chunks].map(([chunk, { dimensions }]) => [
      chunk,
      ownNames.map((name) => dimensions.find((one) => one.name === name)?.length ?? 0),
    ]),
  );
  const { shape, boxes, added, dimensionOf } = place(
    { axes, along: output.along, names: ownNames, shapes, guess },
    faults,
  );
  const names = [...ownNames, ...added.map(({ name }) => name)];
  const unfit = added.find(({ name }) => name.includes('/') || ownNames.includes(name));
  if (unfit) throw badInput(`the axis "${unfit.name}" cannot be the name of a new dimension. Join it with "along".`);

  const merged = usual.variables.map((model) => {
    const versions = [...versionsOf(model.name)].filter(([chunk]) => boxes.has(chunk));
    const dimensions = [...model.dimensions, ...(isCoordinate(model, usual) ? [] : names.slice(ownNames.length))];
    const pick = (numbers: readonly number[]) => dimensions.map((name) => numbers[names.indexOf(name)] ?? 0);
    const repacked = isRepacked(model.name);
    const attributes = shared(versions.map(([, variable]) => variable.attributes));
    if (repacked) for (const name of ofStoredValues) attributes.delete(name);
    if (repacked) attributes.set('_FillValue', unpackedFill);
    const head: VariableHead = { name: model.name, type: repacked ? 'f8' : model.type, dimensions, attributes };
    const parts = versions.map(([chunk, variable]) => ({
      chunk,
      variable,
      box: { start: pick(boxes.get(chunk)?.start ?? []), count: pick(boxes.get(chunk)?.count ?? []) },
    }));
    const own = attributes.get('_FillValue');
    const array: LabelledArray = {
      shape: pick(shape),
      itemSize: head.type === 'string' ? 4 : sizeOf(head.type),
      title: model.name,
      names: dimensions,
      isColumnMajor: false,
      fill:
        head.type === 'string'
          ? Buffer.of(0)
          : own?.type === head.type && own.bytes.length > 0
            ? own.bytes
            : Buffer.from(defaultFills[head.type], 'hex'),
      pieces: distinctParts(parts, faults, !repacked).map(({ box, variable }) => ({
        box,
        extent: variable.extent,
        stored: repacked ? asDoubles(variable) : undefined,
      })),
      split: dimensionOf.map((dimension) => dimensions.indexOf(names[dimension] ?? '')).filter((index) => index >= 0),
      valueAt: unpacking(head),
    };
    return { head, array, bytes: product(array.shape) * array.itemSize };
  });

  function write(path: string, progress: (share: number) => void): Promise<void> {
    const texts = [...strings.keys()];
    const total = sum(merged.map(({ bytes }) => bytes));
    let written = 0;
    const variables = merged.map(({ head, array }): WrittenVariable => {
      function* bands() {
        for (const band of assemble(array, storage)) {
          yield band;
          progress((written += band[1].length) / total);
        }
      }
      function* words() {
        for (const [, band] of bands())
          for (let at = 0; at < band.length; at += 4) yield texts[band.readInt32LE(at)] ?? '';
      }
      return { ...head, content: () => (head.type === 'string' ? [...words()] : bands()) };
    });
    writeNetCdf4(path, {
      dimensions: names.map((name, i) => ({
        name,
        length: shape[i] ?? 0,
        unlimited: usual?.dimensions[i]?.unlimited ?? false,
      })),
      attributes: shared([...chunks.values()].map(({ attributes }) => attributes)),
      variables: [
        ...variables,
        ...added.filter(({ name }) => !variables.some((one) => one.name === name)).map(coordinateOf),
      ],
    });
    return Promise.resolve();
  }
  const largest = merged
    .filter(({ head }) => /^[iuf]\d/.test(head.type))
    .sort((a, b) => product(b.array.shape) - product(a.array.shape))[0];
  return { shape: largest?.array.shape ?? null, array: largest?.array ?? null, write };
};
