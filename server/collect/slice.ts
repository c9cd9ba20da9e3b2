/** A 2-D slice of an array as a heat map. Dimensions are in C order here, and in the reader's order for the user. */
import { bytesOf } from '../formats/bytes';
import { flatIndex, stridesOf } from '../model/boxes';
import type { HeatView } from '../model/run/collection';
import type { DimensionView, SliceChoice } from '../model/run/slices';
import { shortened } from '../model/text';
import { elementsOf } from './assemble';
import type { LabelledArray } from './format';
import type { Storage } from './storage';

const maxPixels = 640;

export interface Slice {
  /** -1 where the array has too few dimensions. */
  across: number;
  down: number;
  /** The index along each dimension; 0 for the two that are shown. */
  at: number[];
}

/** From either order to the other. */
const turned = ({ shape, isColumnMajor }: LabelledArray, dimension: number) =>
  isColumnMajor ? shape.length - 1 - dimension : dimension;

/** By default it shows the dimensions that the run is cut along, unless they are short, and the first index of the rest. */
export function sliceOf(array: LabelledArray, choice: SliceChoice): Slice {
  const { shape, split } = array;
  const bySize = shape.map((_, i) => i).sort((a, b) => (shape[b] ?? 0) - (shape[a] ?? 0));
  const isLong = (i: number) => (shape[i] ?? 0) > 1;
  const ranked = [...new Set([...split.filter((i) => (shape[i] ?? 0) >= 8), ...bySize])].filter(isLong);
  const usual = [...ranked.slice(0, 2).sort((a, b) => turned(array, b) - turned(array, a)), ...ranked.slice(2)];
  const [wantedAcross = -1, wantedDown = -1] = [choice.across, choice.down].map((one) =>
    one === undefined ? one : turned(array, one),
  );
  const across = [wantedAcross, ...usual.filter((i) => i !== wantedDown), ...usual].find(isLong) ?? -1;
  const down = [wantedDown, ...usual].find((i) => isLong(i) && i !== across) ?? -1;
  const wanted = choice.at?.split(',').map(Number) ?? [];
  const at = shape.map((length, i) =>
    i === across || i === down ? 0 : Math.max(0, Math.min(length - 1, wanted[turned(array, i)] ?? 0)),
  );
  return { across, down, at };
}

/** Where the slice is thinned, each pixel is one real element: that at these indices, and no mean. */
function sampledIndices(length: number, longest: number): number[] {
  // Both sides shrink alike, unless that would leave one too thin to see.
  const pixels = Math.min(length, Math.max(80, Math.round((length * maxPixels) / longest)));
  return Array.from({ length: pixels }, (_, pixel) => Math.floor((pixel * length) / pixels));
}

function valuesOf(array: LabelledArray, slice: Slice, columns: number[], rows: number[], storage: Storage) {
  const { pieces, itemSize } = array;
  const { across, down, at } = slice;
  const values = new Float64Array(columns.length * rows.length).fill(Number.NaN);
  for (const { box, extent, stored } of pieces) {
    const corner = box.start.map((start, i) => (i === across || i === down ? 0 : (at[i] ?? 0) - start));
    if (corner.some((index, i) => index < 0 || index >= (box.count[i] ?? 0))) continue;
    const strides = stridesOf(box.count);
    /** The pixels that fall within this piece, each with how far its element lies from the corner. */
    const samples = (dimension: number, indices: number[]) =>
      indices.flatMap((index, pixel) => {
        const within = index - (box.start[dimension] ?? 0);
        const isInside = within >= 0 && within < (box.count[dimension] ?? 1);
        return isInside ? { pixel, element: within * (strides[dimension] ?? 0) } : [];
      });
    const xs = samples(across, columns);
    const ys = samples(down, rows);
    const lastX = xs.at(-1);
    const lastY = ys.at(-1);
    if (!lastX || !lastY) continue;
    const offset = extent.offset + flatIndex(corner, box.count) * (stored?.itemSize ?? itemSize);
    const count = lastX.element + lastY.element + 1;
    const bytes = elementsOf({ extent: { ...extent, offset }, stored }, count, itemSize, storage);
    for (const y of ys)
      for (const x of xs)
        values[y.pixel * columns.length + x.pixel] = array.valueAt(bytes, (y.element + x.element) * itemSize);
  }
  return values;
}

function captionOf({ title, shape, names }: LabelledArray, { across, down, at }: Slice): string {
  const side = (dimension: number, way: string) =>
    dimension < 0 ? [] : [`${shape[dimension]} ${names[dimension] ?? 'values'} ${way}`];
  const rest = shape.some((length, i) => length > 1 && i !== across && i !== down)
    ? [`at the ${at.some(Boolean) ? 'chosen' : 'first'} index of the other dimensions`]
    : [];
  return `${title}: ${[...side(across, 'across'), ...side(down, 'down'), ...rest].join(', ')}`;
}

export function heatMap(
  array: LabelledArray,
  slice: Slice,
  storage: Storage,
): Omit<HeatView, 'variables' | 'mayBeShifted'> {
  const { shape, names, firstIndex = 0 } = array;
  const { across, down, at } = slice;
  const width = shape[across] ?? 1;
  const height = shape[down] ?? 1;
  const columns = sampledIndices(width, Math.max(width, height));
  const rows = sampledIndices(height, Math.max(width, height));
  const doubles = valuesOf(array, slice, columns, rows, storage);
  const singles = Float32Array.from(doubles);
  const dimensions = shape.map((length, i): DimensionView => {
    const indices = i === across ? columns : i === down ? rows : [at[i] ?? 0];
    const coordinates = array.coordinatesOf(i);
    const labels = coordinates && indices.map(coordinates.labelAt).map((label) => label && shortened(label, 100));
    const name = names[i] ?? `dimension ${turned(array, i) + firstIndex}`;
    return { name, length, indices, labels, unit: coordinates?.unit ?? null };
  });
  return {
    kind: 'heat',
    width: columns.length,
    height: rows.length,
    values: bytesOf(singles).toString('base64'),
    ...(doubles.some((value, i) => !Object.is(value, singles[i])) && { doubles: bytesOf(doubles).toString('base64') }),
    caption: captionOf(array, slice),
    variable: array.title,
    unit: array.unit ?? null,
    dimensions: array.isColumnMajor ? dimensions.reverse() : dimensions,
    across: across < 0 ? null : turned(array, across),
    down: down < 0 ? null : turned(array, down),
    firstIndex,
  };
}
