/** What a preview says of variables and their coordinates. */
import { dateOf } from '../../formats/netcdf/time-units';
import { isNumber, textOf } from '../../formats/netcdf/values';
import { exactly } from '../../model/analysis/digits';
import { product } from '../../model/lists';
import type { Axis } from '../../model/run/axes';
import { type Coordinates, coordinatesAlong, type LabelledArray, type MergeContext } from '../format';
import { textAt, wholeOf } from './coordinates';
import { timeUnitsOf } from './encoding';
import type { MergedVariable } from './variable';

const unitOf = ({ attributes }: MergedVariable) => textOf(attributes.get('units')) || undefined;

function coordinatesIn(index: MergedVariable, strings: readonly string[], context: MergeContext): Coordinates {
  const bytes = wholeOf(index, context);
  if (!isNumber(index.type)) return { labelAt: (i) => textAt(index, bytes, strings, i) || null };
  const time = timeUnitsOf(index);
  const labelAt = (i: number) => {
    const value = index.valueAt(bytes, i * index.itemSize);
    if (Number.isNaN(value)) return null;
    return (time && dateOf(value, time)) ?? exactly(value, Math.fround(value) === value);
  };
  return { labelAt, unit: time?.origin ? undefined : unitOf(index) };
}

/** The largest of the data is first. `added` are the axes that become new dimensions. */
export function drawnArrays(
  variables: readonly MergedVariable[],
  added: readonly Axis[],
  strings: readonly string[],
  context: MergeContext,
): LabelledArray[] {
  function coordinatesOf(dimension: string | undefined): Coordinates | null {
    const index = variables.find(({ name, names }) => name === dimension && names.join() === dimension);
    return index
      ? coordinatesIn(index, strings, context)
      : coordinatesAlong(added.find(({ name }) => name === dimension));
  }
  return variables
    .filter(({ type }) => isNumber(type))
    .sort((a, b) => Number(b.role === 'data') - Number(a.role === 'data') || product(b.shape) - product(a.shape))
    .filter(({ role, shape }, i) => i === 0 || (shape.length > 0 && (role === 'data' || role === 'coordinate')))
    .map((variable) => ({
      ...variable,
      unit: unitOf(variable),
      coordinatesOf: (dimension) => coordinatesOf(variable.names[dimension]),
    }));
}
