/** A NetCDF file, whichever way it is stored. */

/** NumPy's names: a kind and a size. `S1` is `char`. */
export const fixedTypes = ['i1', 'S1', 'i2', 'i4', 'f4', 'f8', 'u1', 'u2', 'u4', 'i8', 'u8'] as const;
export type FixedType = (typeof fixedTypes)[number];

export const sizeOf = (type: FixedType) => Number(type[1]);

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
  /** All of it, in order, a few megabytes at a time. */
  slabs(): Iterable<Buffer | string[]>;
}

export interface NetCdf<One extends VariableHead = Variable> {
  dimensions: Dimension[];
  attributes: Map<string, Attribute>;
  variables: One[];
}

export const slabBytes = 8 * 1024 ** 2;
