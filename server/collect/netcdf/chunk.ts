/** Unpacks one NetCDF chunk into the scratch file, where every variable is plain little-endian elements. */
import { closeSync, fstatSync, openSync } from 'node:fs';
import { bytesOf, cutShort, readSome, WrongFormat } from '../../formats/bytes';
import { readClassic } from '../../formats/netcdf/classic';
import { withHdf5 } from '../../formats/netcdf/hdf5';
import type { NetCdf, VariableHead } from '../../formats/netcdf/model';
import { textOf } from '../../formats/netcdf/values';
import type { Extent, Storage } from '../storage';

export interface ChunkVariable extends VariableHead {
  shape: number[];
  /** For strings, numbers in `strings`. */
  extent: Extent;
  /** Of text that is stored as `char`: the dimension that its letters run along. It is not among the others. */
  letters?: { name: string; length: number };
  /** The attributes that it has only by being another variable's bounds. */
  inherited: string[];
}

export type Chunk = NetCdf<ChunkVariable>;

export const boundsOf = ({ attributes }: VariableHead) =>
  textOf(attributes.get('bounds')) || textOf(attributes.get('climatology'));

/** CF lets bounds leave out the units and the calendar of their coordinate. */
function inheritUnits({ variables }: Chunk): void {
  for (const parent of variables) {
    const name = boundsOf(parent);
    const bounds = name ? variables.find((one) => one.name === name) : undefined;
    for (const key of ['units', 'calendar']) {
      const value = parent.attributes.get(key);
      if (!bounds || !value || bounds.attributes.has(key)) continue;
      bounds.attributes.set(key, value);
      bounds.inherited.push(key);
    }
  }
}

/** Makes each row of letters one element, so that it stays in one piece whatever is joined, and may differ in width. */
export function foldText({ variables }: Chunk, joined: readonly string[]): void {
  const others = new Set(
    variables.flatMap(({ type, dimensions }) => (type === 'S1' ? dimensions.slice(0, -1) : dimensions)),
  );
  for (const variable of variables) {
    const name = variable.dimensions.at(-1);
    const length = variable.shape.at(-1);
    if (variable.type !== 'S1' || !name || !length || others.has(name) || joined.includes(name)) continue;
    variable.letters = { name, length };
    variable.dimensions = variable.dimensions.slice(0, -1);
    variable.shape = variable.shape.slice(0, -1);
  }
}

export function unpackNetCdf(path: string, storage: Storage, strings: Map<string, number>): Chunk {
  const numberOf = (text: string) => strings.get(text) ?? strings.set(text, strings.size).size - 1;
  function unpack(file: NetCdf): Chunk {
    const variables = file.variables.map((variable): ChunkVariable => {
      const { name, type, dimensions, shape, attributes } = variable;
      const extent = { path: null, offset: storage.size };
      for (const slab of variable.slabs())
        storage.append(Array.isArray(slab) ? bytesOf(Int32Array.from(slab, numberOf)) : slab);
      return { name, type, dimensions, shape, attributes, extent, inherited: [] };
    });
    const chunk = { ...file, variables };
    inheritUnits(chunk);
    return chunk;
  }
  const file = openSync(path, 'r');
  try {
    const magic = readSome(file, 0, 4).toString('latin1');
    if (magic === '\x89HDF') return withHdf5(path, unpack);
    if (!magic.startsWith('CDF')) throw magic.length < 4 ? cutShort() : new WrongFormat('is no NetCDF file');
    return unpack(readClassic((position, count) => readSome(file, position, count), fstatSync(file).size));
  } finally {
    closeSync(file);
  }
}
