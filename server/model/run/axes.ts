import type { Axis, PlainAxis } from '../api/views';

export type { Axis, PlainAxis };

export const maxChunks = 1_000_000;

export function axisLength(axis: Axis): number {
  if (axis.kind === 'joined') return axisLength(axis.members[0]);
  if (axis.kind === 'values') return axis.values.length;
  return axis.kind === 'count' ? axis.count : axis.parts;
}

/** Positions count from 0. */
export function axisLabel(axis: Axis, position: number): string {
  if (axis.kind === 'joined') return axisLabel(axis.members[0], position);
  return axis.kind === 'values' ? (axis.values[position] ?? '') : String(position + 1);
}

export function totalChunks(axes: readonly Axis[]): number {
  return axes.reduce((total, axis) => total * axisLength(axis), 1);
}

/** Chunks count from 1, and the first axis varies fastest. */
export function positionsOf(axes: readonly Axis[], chunk: number): number[] {
  let rest = chunk - 1;
  return axes.map((axis) => {
    const position = rest % axisLength(axis);
    rest = Math.floor(rest / axisLength(axis));
    return position;
  });
}

export function chunkAt(axes: readonly Axis[], positions: readonly number[]): number {
  return 1 + axes.reduceRight((offset, axis, i) => offset * axisLength(axis) + (positions[i] ?? 0), 0);
}

export const membersOf = (axis: Axis): PlainAxis[] => (axis.kind === 'joined' ? axis.members : [axis]);

/** Every named thing that a chunk has a value of, with the chunk's position along it. */
export function placesOf(axes: readonly Axis[], chunk: number): [axis: PlainAxis, position: number][] {
  const positions = positionsOf(axes, chunk);
  return axes.flatMap((axis, i) => membersOf(axis).map((member): [PlainAxis, number] => [member, positions[i] ?? 0]));
}

export function coordinatesOf(axes: readonly Axis[], chunk: number): Record<string, string> {
  return Object.fromEntries(placesOf(axes, chunk).map(([axis, position]) => [axis.name, axisLabel(axis, position)]));
}

export const placeholder = /\{([^{}]+)\}/g;

/** Puts a chunk's values in place of `{axis}` and `{column}`. */
export function filledIn(template: string, axes: readonly Axis[], chunk: number): string {
  const at = new Map(Object.entries(coordinatesOf(axes, chunk)));
  return template.replace(placeholder, (typed, name: string) => at.get(name) ?? typed);
}

/** From 1 and inclusive. The first (size mod parts) parts have one element more. */
export function partBounds(size: number, parts: number, position: number): { start: number; end: number } {
  const startOf = (part: number) => part * Math.floor(size / parts) + Math.min(part, size % parts);
  return { start: startOf(position) + 1, end: startOf(position + 1) };
}

/** The variables that every chunk gets, which no axis may take. */
export const ownVariables = ['INDEX', 'ATTEMPT', 'OUT', 'WORK', 'RUN_DIR', 'METRICS'].map((name) => `CHUNK_${name}`);

export function variableNames(axis: PlainAxis): string[] {
  const plain = axis.name.normalize('NFD').replace(/\p{M}/gu, '').toUpperCase();
  const name = `CHUNK_${plain.replace(/[^A-Z0-9]/gu, '_')}`;
  return axis.kind === 'parts' ? [name, `${name}_START`, `${name}_END`] : [name];
}

export function variablesOf(axes: readonly Axis[], chunk: number): [name: string, value: string][] {
  return placesOf(axes, chunk).flatMap(([axis, position]) => {
    const bounds = axis.kind === 'parts' ? partBounds(axis.size, axis.parts, position) : null;
    const values = [axisLabel(axis, position), bounds?.start, bounds?.end];
    return variableNames(axis).map((name, k): [string, string] => [name, String(values[k])]);
  });
}
