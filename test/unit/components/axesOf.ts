import type { Axis } from '../../../server/model/run/axes';

/** Counting axes named a, b, c… */
export function axesOf(...lengths: number[]): Axis[] {
  return lengths.map((count, i) => ({ kind: 'count', name: 'abcdef'.charAt(i), count }));
}
