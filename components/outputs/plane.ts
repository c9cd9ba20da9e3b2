/** A heat map's values and its two sides, as they are drawn. */
import type { HeatView } from '@/server/model/run/collection';
import type { DimensionView } from '@/server/model/run/slices';
import { decodeBytes, decodeFloats } from '../data/details';

export type Side = DimensionView & Pick<HeatView, 'firstIndex'>;

/** The coordinate of a column or row, or else its index as the user's language counts. */
export function labelAlong({ labels, indices, firstIndex }: Side, at: number): string {
  const index = String((indices[at] ?? 0) + firstIndex);
  // In a gap, a bare index would pass for a coordinate.
  return labels ? (labels[at] ?? `[${index}]`) : index;
}

export const placeAlong = (side: Side, at: number) => `${side.name} ${labelAlong(side, at)}`;

function runsNorth({ name, unit, labels }: Side): boolean {
  const known = labels?.filter((label) => label !== null).map(Number) ?? [];
  return (/^lat(?:itude)?$/i.test(name) || unit === 'degrees_north') && (known[0] ?? 0) < (known.at(-1) ?? 0);
}

export function planeOf({ values, doubles, width, height, dimensions, firstIndex, ...view }: HeatView) {
  const numbers = doubles ? new Float64Array(decodeBytes(doubles).buffer) : decodeFloats(values);
  const [across = null, down = null] = [view.across, view.down].map((at) => {
    const dimension = dimensions[at ?? -1];
    return dimension && { ...dimension, firstIndex };
  });
  if (!down || !runsNorth(down)) return { numbers, across, down };
  // A map has north at the top.
  return {
    numbers: numbers.map((_, i) => numbers[(height - 1 - Math.floor(i / width)) * width + (i % width)] ?? Number.NaN),
    across,
    down: { ...down, indices: down.indices.toReversed(), labels: down.labels?.toReversed() ?? null },
  };
}
