import { type Axis, axisLabel, axisLength } from './axes';

export interface VaryingAxis {
  axis: Axis;
  length: number;
  /** How far apart the numbers of two neighbours along it are. */
  stride: number;
}

/** The axes that are not constants, fastest first. */
export function varyingAxes(axes: readonly Axis[]): VaryingAxis[] {
  let stride = 1;
  return axes.flatMap((axis) => {
    const varying = { axis, length: axisLength(axis), stride };
    stride *= varying.length;
    return varying.length > 1 ? [varying] : [];
  });
}

export function positionAlong({ length, stride }: VaryingAxis, chunk: number): number {
  return Math.floor((chunk - 1) / stride) % length;
}

/** `lon 21` */
export function nameAlong(along: VaryingAxis, chunk: number): string {
  return `${along.axis.name} ${axisLabel(along.axis, positionAlong(along, chunk))}`;
}

/** `lon 21 · sdate 2003` */
export function chunkName(axes: readonly Axis[], chunk: number): string {
  const names = varyingAxes(axes).map((along) => nameAlong(along, chunk));
  return names.join(' · ') || `Chunk ${chunk}`;
}

/** `all at lon 21–22`, when the chunks lie in a narrow band of some axis. */
export function commonPlace(axes: readonly Axis[], chunks: number[]): string | null {
  const bands = varyingAxes(axes).flatMap((along) => {
    const positions = [...new Set(chunks.map((chunk) => positionAlong(along, chunk)))].sort((a, b) => a - b);
    const [first = 0] = positions;
    const last = positions.at(-1) ?? 0;
    if (last - first + 1 !== positions.length || positions.length > along.length / 2) return [];
    const end = last > first ? `–${axisLabel(along.axis, last)}` : '';
    return `${along.axis.name} ${axisLabel(along.axis, first)}${end}`;
  });
  return bands.length > 0 ? `${chunks.length > 1 ? 'all at' : 'at'} ${bands.join(' · ')}` : null;
}
