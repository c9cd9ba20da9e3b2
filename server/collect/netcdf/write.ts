/** Writes the merged variables as one NetCDF-4 file. */
import { type WrittenVariable, writeNetCdf4 } from '../../formats/netcdf/hdf5';
import type { NetCdf } from '../../formats/netcdf/model';
import { bytesFor } from '../../formats/netcdf/values';
import type { Box } from '../../model/boxes';
import { product, sum } from '../../model/lists';
import { type Axis, axisLabels, membersOf } from '../../model/run/axes';
import { assemble } from '../assemble';
import type { Progress } from '../job';
import type { Storage } from '../storage';
import { labelType } from '../tables/axis-columns';
import type { MergedVariable } from './variable';

interface MergedFile extends Omit<NetCdf, 'variables'> {
  variables: MergedVariable[];
  /** The new dimensions that no variable is the coordinate of. They get their axis's values. */
  labelled: Axis[];
  /** New names of dimensions, by the old. */
  renamed: ReadonlyMap<string, string>;
  strings: readonly string[];
}

function coordinateOf(axis: Axis): WrittenVariable {
  const labels = axisLabels(axis);
  const head = { name: axis.name, dimensions: [axis.name], attributes: new Map() };
  const [kind] = membersOf(axis).slice(0, 1).map(labelType);
  if (kind === 'text') return { ...head, type: 'string', content: () => labels };
  const type = kind === 'integer' ? 'i4' : 'f8';
  return {
    ...head,
    type,
    content: () => [[{ start: [0], count: [labels.length] }, bytesFor(type, labels.map(Number))]],
  };
}

export function writeMerged(path: string, file: MergedFile, storage: Storage, progress: Progress): void {
  const { strings, renamed } = file;
  const rename = (name: string) => renamed.get(name) ?? name;
  const total = sum(file.variables.map(({ shape, itemSize }) => product(shape) * itemSize));
  let written = 0;
  const variables = file.variables.map((variable): WrittenVariable => {
    const { name, type, letters, inherited } = variable;
    function* bands(): Generator<[Box, Buffer]> {
      for (const [box, bytes] of assemble(variable, storage)) {
        yield [letters ? { start: [...box.start, 0], count: [...box.count, letters.length] } : box, bytes];
        progress((written += bytes.length) / total);
      }
    }
    function* words() {
      for (const [, band] of bands())
        for (let at = 0; at < band.length; at += 4) yield strings[band.readInt32LE(at)] ?? '';
    }
    return {
      name,
      type,
      dimensions: [...variable.names.map(rename), ...(letters ? [letters.name] : [])],
      attributes: new Map([...variable.attributes].filter(([key]) => !inherited.includes(key))),
      content: () => (type === 'string' ? [...words()] : bands()),
    };
  });
  writeNetCdf4(path, {
    dimensions: file.dimensions.map((dimension) => ({ ...dimension, name: rename(dimension.name) })),
    attributes: file.attributes,
    variables: [...variables, ...file.labelled.map(coordinateOf)],
  });
}
