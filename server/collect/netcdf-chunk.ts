/** Unpacks one NetCDF chunk into the scratch file, where every variable is plain little-endian elements. */
import { createHash } from 'node:crypto';
import { closeSync, fstatSync, openSync } from 'node:fs';
import { bytesOf, cutShort, Damaged, readSome } from '../formats/bytes';
import { readClassic } from '../formats/netcdf/classic';
import { withHdf5 } from '../formats/netcdf/hdf5';
import type { NetCdf, VariableHead } from '../formats/netcdf/model';
import type { Extent, Storage } from './storage';

export interface UnpackedVariable extends VariableHead {
  /** For strings, numbers in `strings`. */
  extent: Extent;
  /** Of a variable that may repeat from chunk to chunk. */
  digest: string;
}

export function unpackNetCdf(
  path: string,
  storage: Storage,
  strings: Map<string, number>,
  mayRepeat: (variable: VariableHead, file: NetCdf) => boolean,
): NetCdf<UnpackedVariable> {
  const numberOf = (text: string) => strings.get(text) ?? strings.set(text, strings.size).size - 1;
  const unpack = (file: NetCdf) => ({
    ...file,
    variables: file.variables.map((variable) => {
      const { name, type, dimensions, attributes } = variable;
      const extent = { path: null, offset: storage.size };
      const hash = mayRepeat(variable, file) ? createHash('sha1') : null;
      for (const slab of variable.slabs()) {
        const bytes = Array.isArray(slab) ? bytesOf(Int32Array.from(slab, numberOf)) : slab;
        storage.append(bytes);
        hash?.update(bytes);
      }
      return { name, type, dimensions, attributes, extent, digest: hash?.digest('base64') ?? '' };
    }),
  });
  const file = openSync(path, 'r');
  try {
    const magic = readSome(file, 0, 4).toString('latin1');
    if (magic === '\x89HDF') return withHdf5(path, unpack);
    if (!magic.startsWith('CDF')) throw magic.length < 4 ? cutShort() : new Damaged('is no NetCDF file');
    return unpack(readClassic((position, count) => readSome(file, position, count), fstatSync(file).size));
  } finally {
    closeSync(file);
  }
}
