/** The room that an axis's labels need. */
import type { Axis } from '@/server/model/run/axes';
import { tickLabel, type VaryingAxis } from '@/server/model/run/coordinates';
import { textWidth } from '../../ui/textWidth';

export const labelSize = 11;
export const maxLabelLength = 18;

const maxMeasured = 200;

interface Labels {
  width: number;
  /** Numbers in even steps need only some labels, since the others follow. Of any other axis, each is needed. */
  isEven: boolean;
}

const found = new WeakMap<Axis, Labels>();

export function labelsOf({ axis, length }: VaryingAxis): Labels {
  const known = found.get(axis);
  if (known) return known;
  const labelAt = (position: number) => tickLabel(axis, position, maxLabelLength);
  const first = Array.from({ length: Math.min(length, maxMeasured) }, (_, position) => labelAt(position));
  const numbers = first.map((label) => Number(label.replace('#', '')));
  const [start = 0, second = 0] = numbers;
  const step = second - start;
  const labels = {
    width: textWidth([...first, labelAt(length - 1)], labelSize),
    isEven: numbers.every((number, i) => Math.abs(number - start - i * step) <= Math.abs(step) / 1e6),
  };
  found.set(axis, labels);
  return labels;
}
