import type { Axis, PlainAxis } from '../api/axis-views';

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

export const axisLabels = (axis: Axis) =>
  Array.from({ length: axisLength(axis) }, (_, position) => axisLabel(axis, position));

export function totalChunks(axes: readonly Axis[]): number {
  return axes.reduce((total, axis) => total * axisLength(axis), 1);
}

/**
 * Places count from 1, and the first axis varies fastest. A chunk's number is its place, unless the run has grown:
 * numbers stay, while a value that is put in between moves the places after it.
 */
export interface Numbering {
  placeOf(chunk: number): number;
  chunkAt(place: number): number;
}

const byPlace: Numbering = { placeOf: (chunk) => chunk, chunkAt: (place) => place };

/** An axis's values in the order in which they came: each with its position, and the growth that brought it. */
function arrivalsOn(axis: Axis): { position: number; growth: number }[] {
  const { lengths = [], arrival } = axis.growth ?? {};
  const arrivals = Array.from({ length: axisLength(axis) }, (_, position) => ({ position, growth: 0 }));
  if (arrival) arrivals.sort((a, b) => (arrival[a.position] ?? 0) - (arrival[b.position] ?? 0));
  let growth = 0;
  for (const [i, value] of arrivals.entries()) {
    while (i >= (lengths[growth] ?? Infinity)) growth++;
    value.growth = growth;
  }
  return arrivals;
}

function grownNumbering(axes: readonly Axis[]): Numbering {
  const arrivals = axes.map(arrivalsOn);
  const byGrowth: number[][] = [];
  const visit = (axis: number, offset: number, latest: number): void => {
    const values = arrivals[axis];
    if (!values) return void (byGrowth[latest] ??= []).push(offset + 1);
    for (const { position, growth } of values)
      visit(axis - 1, offset * values.length + position, Math.max(latest, growth));
  };
  visit(axes.length - 1, 0, 0);
  const places = Uint32Array.from(byGrowth.flat());
  const chunks = new Uint32Array(places.length);
  for (const [i, place] of places.entries()) chunks[place - 1] = i + 1;
  return { placeOf: (chunk) => places[chunk - 1] ?? 0, chunkAt: (place) => chunks[place - 1] ?? 0 };
}

const numberings = new WeakMap<readonly Axis[], Numbering>();

/** Every axis of such a run has `growth`. */
export const hasGrown = (axes: readonly Axis[]) => axes[0]?.growth !== undefined;

export function numberingOf(axes: readonly Axis[]): Numbering {
  if (!hasGrown(axes)) return byPlace;
  const numbering = numberings.get(axes) ?? grownNumbering(axes);
  numberings.set(axes, numbering);
  return numbering;
}

/** The same grid, with its chunks numbered by their places. */
export const withoutGrowth = (axes: readonly Axis[]): Axis[] =>
  axes.map((axis) => (axis.growth ? { ...axis, growth: undefined } : axis));

export function positionsOf(axes: readonly Axis[], chunk: number): number[] {
  let rest = numberingOf(axes).placeOf(chunk) - 1;
  return axes.map((axis) => {
    const position = rest % axisLength(axis);
    rest = Math.floor(rest / axisLength(axis));
    return position;
  });
}

export function chunkAt(axes: readonly Axis[], positions: readonly number[]): number {
  const offset = axes.reduceRight((offset, axis, i) => offset * axisLength(axis) + (positions[i] ?? 0), 0);
  return numberingOf(axes).chunkAt(offset + 1);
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

/** Only in a step that comes after another. */
export const inputsVariable = 'CHUNK_INPUTS';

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
