/** A NetCDF file, whichever way it is stored. */

/** NumPy's names: a kind and a size. `S1` is `char`. */
export const fixedTypes = ['i1', 'S1', 'i2', 'i4', 'f4', 'f8', 'u1', 'u2', 'u4', 'i8', 'u8'] as const;
export type FixedType = (typeof fixedTypes)[number];

export const sizeOf = (type: FixedType) => Number(type[1]);

/** The typed array for each, on a little-endian machine. */
export const views = {
  i1: Int8Array,
  u1: Uint8Array,
  i2: Int16Array,
  u2: Uint16Array,
  i4: Int32Array,
  u4: Uint32Array,
  i8: BigInt64Array,
  u8: BigUint64Array,
  f4: Float32Array,
  f8: Float64Array,
  S1: Uint8Array,
} as const;

/** Bytes are little-endian. */
export type Attribute = { type: FixedType; bytes: Buffer } | { type: 'string'; values: string[] };

export interface Dimension {
  name: string;
  length: number;
  unlimited: boolean;
}

export interface VariableHead {
  name: string;
  type: FixedType | 'string';
  dimensions: string[];
  attributes: Map<string, Attribute>;
}

export interface Variable extends VariableHead {
  /** Along an unlimited dimension it may have fewer records than the dimension has. */
  shape: number[];
  /** All of it, in order, a few megabytes at a time. */
  slabs(): Iterable<Buffer | string[]>;
}

export interface NetCdf<One extends VariableHead = Variable> {
  dimensions: Dimension[];
  attributes: Map<string, Attribute>;
  variables: One[];
}

export const slabBytes = 8 * 1024 ** 2;
