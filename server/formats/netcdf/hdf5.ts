/** NetCDF-4, which is HDF5 with conventions. h5wasm is synchronous, so this belongs in a worker thread. */
import h5wasm, { type Dataset, type Group, type Metadata } from 'h5wasm/node';
import { type Box, bandsOf } from '../../model/boxes';
import { product } from '../../model/lists';
import { aligned, bytesOf, Damaged, keepApart, swapped, Unsupported } from '../bytes';
import {
  type Attribute,
  type Dimension,
  type FixedType,
  fixedTypes,
  type NetCdf,
  sizeOf,
  slabBytes,
  type Variable,
  type VariableHead,
  views,
} from './model';

const library = await h5wasm.ready;
library.activate_throwing_error_handler();

const onlyDimension = 'This is a netCDF dimension but not a netCDF variable.';
const notCoordinate = '_nc4_non_coord_';
const internal = /^(?:CLASS|NAME|DIMENSION_LIST|REFERENCE_LIST|_Netcdf4\w+|_NCProperties|_nc3_strict)$/;
const maxVariableBytes = 64 * 1024 ** 3;

const dtypes = {
  i1: '<b',
  u1: '<B',
  i2: '<h',
  u2: '<H',
  i4: '<i',
  u4: '<I',
  i8: '<q',
  u8: '<Q',
  f4: '<f',
  f8: '<d',
  S1: 'S1',
} as const;

// Filters up to this number are part of HDF5, and the others are plug-ins.
const lastOwnFilter = 255;
const plugIns: Record<number, string> = { 307: 'bzip2', 32000: 'lzf', 32001: 'blosc', 32004: 'lz4', 32015: 'zstd' };

function typeOf({ type, size, signed, vlen }: Metadata, name: string): FixedType | 'string' {
  if (type === 3) return vlen || size > 1 ? 'string' : 'S1';
  const known = fixedTypes.find((one) => one === `${[signed ? 'i' : 'u', 'f'][type]}${size}`);
  if (known) return known;
  throw new Unsupported(
    `has "${name}" of a user-defined type, which cannot be merged. Write a plain type, ${keepApart}`,
  );
}

/** Moves raw bytes. The library's own slices would turn the bytes of `char` into text, and copy twice. */
function transfer({ file_id, path }: Dataset, { start, count }: Box, size: number, bytes?: Buffer): Buffer {
  const length = product(count) * size;
  const pointer = library._malloc(length);
  const selected = (numbers: number[]) => (count.length > 0 ? numbers.map(BigInt) : null);
  try {
    if (bytes) library.HEAPU8.set(bytes, pointer);
    library[bytes ? 'set_dataset_data' : 'get_dataset_data'](
      file_id,
      path,
      selected(count),
      selected(start),
      selected(count.map(() => 1)),
      BigInt(pointer),
    );
    return bytes ?? Buffer.from(library.HEAPU8.subarray(pointer, pointer + length));
  } finally {
    library._free(pointer);
  }
}

function attributesOf({ attrs }: Dataset | Group): Map<string, Attribute> {
  const own = Object.entries(attrs).filter(([name]) => !internal.test(name));
  return new Map(
    own.map(([name, { metadata, value }]): [string, Attribute] => {
      const type = typeOf(metadata, name);
      const values: unknown[] = ArrayBuffer.isView(value) ? [] : [value ?? []].flat();
      if (type === 'S1' || (type === 'string' && !metadata.vlen && values.length <= 1))
        return [name, { type: 'S1', bytes: Buffer.from(values.join('')) }];
      if (type === 'string') return [name, { type, values: values.map(String) }];
      const view = ArrayBuffer.isView(value) ? value : new views[type](values as unknown as ArrayBuffer);
      return [name, { type, bytes: Buffer.from(bytesOf(view)) }];
    }),
  );
}

/** A variable that is itself a scale has no others attached, and lists its dimensions by their numbers. */
function dimensionNames(name: string, dataset: Dataset, numbered: ReadonlyMap<number, string>) {
  const shape = dataset.metadata.shape ?? [];
  if (dataset.get_scale_name() === null) return shape.map((_, i) => dataset.get_attached_scales(i)[0]?.slice(1));
  const numbers = dataset.attrs._Netcdf4Coordinates?.value;
  return shape.map((_, i) => (i === 0 ? name : numbers instanceof Int32Array && numbered.get(numbers[i] ?? -1)));
}

function variableOf(
  name: string,
  dataset: Dataset,
  dimensions: Dimension[],
  numbered: ReadonlyMap<number, string>,
): Variable {
  const { metadata } = dataset;
  const shape = metadata.shape ?? [];
  const type = typeOf(metadata, name);
  if (product(shape) * metadata.size > maxVariableBytes)
    throw new Unsupported(`has more than 64 GB of "${name}". Cut the work into smaller chunks`);
  const along = dimensionNames(name, dataset, numbered).map((scale, i) => {
    const dimension = dimensions.find((one) => one.name === scale);
    if (!dimension)
      throw new Unsupported(
        `does not name the dimensions of "${name}", so it is HDF5 and not NetCDF. Write it with a NetCDF library, ${keepApart}`,
      );
    // An unlimited dimension with no variable of its own is stored as empty.
    if (dimension.unlimited) dimension.length = Math.max(dimension.length, shape[i] ?? 0);
    else if (dimension.length !== shape[i]) throw new Damaged(`has a "${name}" that does not fit its dimensions`);
    return dimension.name;
  });
  function* slabs(): Generator<Buffer | string[], void> {
    if (shape.includes(0)) return;
    try {
      if (type === 'string')
        return void (yield [dataset.value].flat().map((text) => (typeof text === 'string' ? text : '')));
      for (const box of bandsOf(shape, slabBytes / metadata.size)) {
        yield swapped(transfer(dataset, box, metadata.size), metadata.littleEndian ? 1 : metadata.size);
      }
    } catch (error) {
      const lacking = dataset.filters.find(({ id }) => id > lastOwnFilter);
      if (!lacking) throw error;
      throw new Unsupported(
        `has "${name}" compressed with ${plugIns[lacking.id] ?? `the HDF5 filter ${lacking.id}`}, which chunkwatch lacks. Write it with zlib, ${keepApart}`,
      );
    }
  }
  return {
    name: name.replace(notCoordinate, ''),
    type,
    dimensions: along,
    shape,
    attributes: attributesOf(dataset),
    slabs,
  };
}

/** The variables can be read until `use` returns. */
export function withHdf5<Result>(path: string, use: (file: NetCdf) => Result): Result {
  let file: InstanceType<typeof h5wasm.File> | undefined;
  try {
    file = new h5wasm.File(path, 'r');
    const datasets = file.keys().map((name) => {
      const entity = file?.get(name);
      if (entity instanceof h5wasm.Dataset) return { name, dataset: entity, scale: entity.get_scale_name() };
      throw new Unsupported(
        `has the group or type "${name}", and only flat files can be merged. Write no groups, ${keepApart}`,
      );
    });
    const order = (dataset: Dataset) => Number(dataset.attrs._Netcdf4Dimid?.value ?? 0);
    const scales = datasets.filter(({ scale }) => scale !== null).sort((a, b) => order(a.dataset) - order(b.dataset));
    const numbered = new Map(scales.map(({ name, dataset }) => [order(dataset), name]));
    const dimensions = scales.map(({ name, dataset: { metadata } }) => ({
      name,
      length: metadata.shape?.[0] ?? 0,
      unlimited: metadata.maxshape?.[0] !== metadata.shape?.[0],
    }));
    const variables = datasets
      .filter(({ scale }) => !scale?.startsWith(onlyDimension))
      .map(({ name, dataset }) => variableOf(name, dataset, dimensions, numbered));
    return use({ dimensions, attributes: attributesOf(file), variables });
  } catch (error) {
    if (error instanceof Damaged || (error as NodeJS.ErrnoException).syscall) throw error;
    throw /truncated file/.test(String(error))
      ? new Damaged('is cut short')
      : new Damaged('is damaged: the HDF5 library cannot read it');
  } finally {
    file?.close();
  }
}

function writeAttributes(target: Dataset | Group, attributes: ReadonlyMap<string, Attribute>): void {
  for (const [name, attribute] of attributes) {
    if (attribute.type === 'string') target.create_attribute(name, attribute.values, [attribute.values.length], 'S');
    else if (attribute.type === 'S1') {
      const text = attribute.bytes.toString();
      target.create_attribute(name, text, [], `S${Math.max(1, Buffer.byteLength(text))}`);
    } else {
      const values = new views[attribute.type](aligned(attribute.bytes));
      target.create_attribute(name, values, [values.length], dtypes[attribute.type]);
    }
  }
}

export interface WrittenVariable extends VariableHead {
  /** It must give every element: a slab that is never written reads as 0, and not as the fill value. */
  content(): Iterable<[Box, Buffer]> | string[];
}

export function writeNetCdf4(path: string, { dimensions, attributes, variables }: NetCdf<WrittenVariable>): void {
  const file = new h5wasm.File(path, 'w', { track_order: true });
  const isCoordinate = (variable: VariableHead) =>
    variable.dimensions.length === 1 && variable.dimensions[0] === variable.name;

  /** Empty at first and then resized, since the library would want all the data at once. */
  function create(name: string, type: FixedType | 'string', along: readonly Dimension[], strings?: string[]): Dataset {
    const shape = along.map(({ length }) => length);
    const maxshape = along.map(({ length, unlimited }) => (unlimited || length === 0 ? null : length));
    const [first] = bandsOf(
      shape.map((length) => length || 1),
      2 ** 19 / (type === 'string' ? 16 : sizeOf(type)),
    );
    const layout = shape.length > 0 ? { maxshape, chunks: first?.count } : {};
    if (type === 'string')
      return file.create_dataset({ name, data: strings ?? [], shape, dtype: 'S', ...layout, track_order: true });
    const length = shape.length === 0 ? 1 : 0;
    const data =
      type === 'S1' ? Array<string>(length).fill('') : new views[type](new ArrayBuffer(length * sizeOf(type)));
    const dataset = file.create_dataset({
      name,
      data,
      shape: shape.map((one, i) => (i === 0 ? 0 : one)),
      dtype: dtypes[type],
      ...layout,
      track_order: true,
    });
    if (shape.length > 0) dataset.resize(shape);
    return dataset;
  }

  try {
    const datasets = variables.map((variable) => {
      const { name, type } = variable;
      const along = variable.dimensions.flatMap((one) => dimensions.find((dimension) => dimension.name === one) ?? []);
      const clashes = !isCoordinate(variable) && dimensions.some((one) => one.name === name);
      const content = variable.content();
      const dataset = create(
        clashes ? notCoordinate + name : name,
        type,
        along,
        type === 'string' ? (content as string[]) : undefined,
      );
      if (type !== 'string')
        for (const [box, bytes] of content as Iterable<[Box, Buffer]>) transfer(dataset, box, sizeOf(type), bytes);
      writeAttributes(dataset, variable.attributes);
      return { variable, dataset };
    });
    dimensions.forEach((dimension, id) => {
      const { name, length } = dimension;
      const own = datasets.find(({ variable }) => isCoordinate(variable) && variable.name === name)?.dataset;
      const scale = own ?? create(name, 'f4', [dimension]);
      scale.make_scale(own ? name : onlyDimension + String(length).padStart(10));
      scale.create_attribute('_Netcdf4Dimid', id, [], '<i');
    });
    for (const { variable, dataset } of datasets.filter((one) => !isCoordinate(one.variable))) {
      variable.dimensions.forEach((name, i) => dataset.attach_scale(i, `/${name}`));
    }
    writeAttributes(file, attributes);
  } finally {
    file.close();
  }
}
