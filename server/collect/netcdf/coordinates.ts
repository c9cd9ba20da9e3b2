/** What coordinates show about the joins between chunks, and what values they get in a gap. */
import { bytesOf } from '../../formats/bytes';
import { isNumber, numbersIn, textAttribute, textOf } from '../../formats/netcdf/values';
import { stridesOf } from '../../model/boxes';
import { product } from '../../model/lists';
import { assemble, hasHoles } from '../assemble';
import type { MergeContext } from '../format';
import { timeUnitsOf } from './encoding';
import type { JoinedVariable, MergedVariable } from './variable';

const maxChecked = 10_000_000;
// NumPy's dates, with which xarray can show a missing one, do not reach back further.
const firstNumPyYear = 1678;

/** Gives how many steps are missing between two chunks, if every chunk's values go in one and the same step. */
export function stepsBetween(index: JoinedVariable): (before: number, after: number) => number | null {
  const values = new Map([...index.versions.keys()].map((chunk) => [chunk, index.valuesOf(chunk) ?? []]));
  const sample = [...values.values()].find(({ length }) => length > 1) ?? [];
  const step = ((sample.at(-1) ?? 0) - (sample[0] ?? 0)) / (sample.length - 1);
  const isStep = (distance: number) => Math.abs(distance / step - 1) < 1e-3;
  const isRegular = [...values.values()].every((all) =>
    all.slice(1).every((value, i) => isStep(value - (all[i] ?? 0))),
  );
  return (before, after) => {
    const steps = ((values.get(after)?.[0] ?? Number.NaN) - (values.get(before)?.at(-1) ?? Number.NaN)) / step;
    return isRegular && Math.abs(steps - Math.round(steps)) < 0.05 ? Math.round(steps) - 1 : null;
  };
}

export const wholeOf = (variable: MergedVariable, { storage }: MergeContext) =>
  Buffer.concat(Array.from(assemble(variable, storage), ([, band]) => Buffer.from(band)));

/** `bytes` are the whole of a variable of text. */
export const textAt = ({ type, itemSize }: MergedVariable, bytes: Buffer, strings: readonly string[], i: number) =>
  type === 'string'
    ? (strings[bytes.readInt32LE(4 * i)] ?? '')
    : bytes.toString('utf8', i * itemSize, (i + 1) * itemSize).replace(/\0+$/, '');

/** Warns of the first value that comes twice, or that goes against the way in which each chunk's own values go. */
export function checkOrder(index: MergedVariable, strings: readonly string[], context: MergeContext): void {
  const { name, type, pieces, owners } = index;
  if (pieces.length < 2 || product(index.shape) > maxChecked) return;
  const bytes = wholeOf(index, context);
  const numbers = isNumber(type) ? numbersIn(bytes, type) : null;
  const valueAt = (i: number) => numbers?.[i] ?? textAt(index, bytes, strings, i);
  const stretches = pieces
    .map(({ box: { start, count } }, i) => ({ chunk: owners[i], from: start[0] ?? 0, length: count[0] ?? 0 }))
    .sort((a, b) => a.from - b.from)
    .map(({ chunk, from, length }) => ({ chunk, values: Array.from({ length }, (_, i) => valueAt(from + i)) }));

  type Value = ReturnType<typeof valueAt>;
  const goes = (values: readonly Value[], way: number) =>
    values.slice(1).every((value, i) => (way > 0 ? value > (values[i] ?? 0) : value < (values[i] ?? 0)));
  const all = stretches.flatMap(({ values }) => values);
  if (numbers && (goes(all, 1) || goes(all, -1))) return;
  const units = textOf(index.attributes.get('units'));
  const warn = (what: string) =>
    context.findings.warnings.add(
      `The coordinate "${name}" ${what}${units && ` (${units})`}. The chunks are joined as they are.`,
    );

  const named = (chunk = 1) => context.findings.named(chunk);
  const firstIn = new Map<Value, number | undefined>();
  for (const { chunk, values } of stretches) {
    const again = values.find((value) => firstIn.has(value) && !Number.isNaN(value));
    if (again !== undefined)
      return void warn(`repeats: ${named(firstIn.get(again))} and ${named(chunk)} both have ${again}`);
    for (const value of values) firstIn.set(value, chunk);
  }
  const way = numbers && [1, -1].find((one) => stretches.every(({ values }) => goes(values, one)));
  for (const [i, { chunk, values }] of way ? stretches.entries() : []) {
    const joint = [...(stretches[i - 1]?.values.slice(-1) ?? []), ...values.slice(0, 1)];
    if (!goes(joint, way || 1))
      return void warn(
        `turns back: ${named(stretches[i - 1]?.chunk)} ends at ${joint[0]}, and ${named(chunk)} begins at ${joint[1]}`,
      );
  }
}

/** Fills the NaNs of one line of an array: evenly between its values, and beyond them by their mean step. */
function interpolate(values: Float64Array, first: number, stride: number, length: number): void {
  const at = (i: number) => values[first + i * stride] ?? Number.NaN;
  const known = Array.from({ length }, (_, i) => i).filter((i) => !Number.isNaN(at(i)));
  const slope = (from: number, to: number) => (at(to) - at(from)) / (to - from) || 0;
  const [lowest] = known;
  const highest = known.at(-1);
  if (lowest === undefined || highest === undefined) return;
  for (let i = 0, next = 0; i < length; i++) {
    const after = known[next];
    if (i === after) {
      next++;
      continue;
    }
    const before = known[next - 1];
    const from = before ?? lowest;
    const step = before === undefined || after === undefined ? slope(lowest, highest) : slope(before, after);
    values[first + i * stride] = at(from) + (i - from) * step;
  }
}

/** Outside the standard calendar, xarray fails on a missing date or shows it as the origin, so one is estimated. */
export function estimateDates(variable: MergedVariable, context: MergeContext): MergedVariable {
  const { shape, split, role, type, name } = variable;
  const { origin, calendar } = timeUnitsOf(variable) ?? {};
  const canBeMissing = calendar === 'standard' && (origin?.year ?? 0) >= firstNumPyYear;
  if (!origin || canBeMissing || role === 'data' || !isNumber(type) || !hasHoles(variable)) return variable;
  const values = Float64Array.from(numbersIn(wholeOf(variable, context), type), Number);
  const strides = stridesOf(shape);
  for (const dimension of split.filter((one) => one >= 0)) {
    const length = shape[dimension] ?? 1;
    const stride = strides[dimension] ?? 1;
    for (let first = 0; first < values.length; first++)
      if (Math.floor(first / stride) % length === 0) interpolate(values, first, stride, length);
  }
  if (role !== 'bounds')
    context.findings.warnings.add(
      `In the gaps, "${name}" is estimated from its neighbours, since xarray cannot read a missing date there. The data in the gaps are missing.`,
    );
  const extent = context.storage.append(bytesOf(values));
  const fill = bytesOf(Float64Array.of(Number.NaN));
  const attributes = new Map(variable.attributes).set('_FillValue', { type: 'f8', bytes: fill });
  const pieces = [{ box: { start: shape.map(() => 0), count: shape }, extent }];
  return { ...variable, type: 'f8', itemSize: 8, fill, attributes, pieces };
}

/**
 * A dimension's coordinate that has gained another dimension is no longer one in NetCDF's eyes. It keeps its name, is
 * listed as a coordinate of the data, and the dimension is renamed. Gives the new names by the old.
 */
export function renameDimensions(
  variables: readonly MergedVariable[],
  taken: readonly string[],
  { findings }: MergeContext,
) {
  const renamed = new Map<string, string>();
  for (const { name } of variables.filter((one) => one.role === 'index' && one.names.length > 1)) {
    let dimension = `${name}_index`;
    while (taken.includes(dimension) || variables.some((one) => one.name === dimension)) dimension += '_';
    renamed.set(name, dimension);
    findings.notes.add(`The dimension "${name}" is therefore named "${dimension}".`);
    for (const { attributes } of variables.filter((one) => one.role === 'data' && one.names.includes(name)))
      attributes.set('coordinates', textAttribute(`${textOf(attributes.get('coordinates'))} ${name}`.trim()));
  }
  return renamed;
}
