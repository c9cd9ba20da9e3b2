import { shortened } from '../text';
import { type Axis, axisLabel, axisLength, type Numbering, numberingOf } from './axes';
import { briefLabel } from './brief';
import { isCommands, namingMembers } from './naming';

export interface VaryingAxis {
  axis: Axis;
  length: number;
  /** How far apart the places of two neighbours along it are. */
  stride: number;
  numbering?: Numbering;
}

/** The axes that are not constants, fastest first. */
export function varyingAxes(axes: readonly Axis[]): VaryingAxis[] {
  const numbering = numberingOf(axes);
  let stride = 1;
  return axes.flatMap((axis) => {
    const varying = { axis, length: axisLength(axis), stride, numbering };
    stride *= varying.length;
    return varying.length > 1 ? [varying] : [];
  });
}

export function positionAlong({ length, stride, numbering }: VaryingAxis, chunk: number): number {
  return Math.floor(((numbering?.placeOf(chunk) ?? chunk) - 1) / stride) % length;
}

/** The axes whose values name a chunk. A run of one chunk has only constants, and goes by the first. */
export function namingAxes(axes: readonly Axis[]): VaryingAxis[] {
  const varying = varyingAxes(axes);
  return varying.length > 0 ? varying : axes.slice(0, 1).map((axis) => ({ axis, length: 1, stride: 1 }));
}

/** `lon 21`. Each value has at most `most` characters. */
export function nameAlong(along: VaryingAxis, chunk: number, most = 60): string {
  const names = namingMembers(along.axis).map((member) => {
    const value = briefLabel(member, positionAlong(along, chunk), most);
    return isCommands(member) ? value : `${member.name} ${value}`;
  });
  return names.join(' · ');
}

/** `lon 21 · sdate 2003`, for a heading. Messages take theirs from names.ts. */
export function chunkName(axes: readonly Axis[], chunk: number, most?: number): string {
  const names = namingAxes(axes).map((along) => nameAlong(along, chunk, most));
  return names.join(' · ') || `Chunk ${chunk}`;
}

const minTickPart = 3;

/** For a tick or a row of the grid. No part of a command is that short, so a list has its numbers there. */
export function tickLabel(axis: Axis, position: number, most: number): string {
  const members = namingMembers(axis);
  const labelsOf = (each: number) =>
    members.map((member) => (isCommands(member) ? `#${position + 1}` : briefLabel(member, position, each))).join(' ');
  // The longest gives way, so that it does not push out the others.
  let each = most;
  while (each > minTickPart && labelsOf(each).length > most) each--;
  return shortened(labelsOf(each), most);
}

const maxBandLabel = 30;

/** `all at lon 21–22`, when the chunks lie in a narrow band of some axis. */
export function commonPlace(axes: readonly Axis[], chunks: number[]): string | null {
  const bands = varyingAxes(axes).flatMap((along) => {
    const positions = [...new Set(chunks.map((chunk) => positionAlong(along, chunk)))].sort((a, b) => a - b);
    const [first = 0] = positions;
    const last = positions.at(-1) ?? 0;
    const [member, another] = namingMembers(along.axis);
    if (last - first + 1 !== positions.length || positions.length > along.length / 2) return [];
    if (!member || isCommands(member)) return [];
    if (last === first) return nameAlong(along, chunks[0] ?? 1, maxBandLabel);
    const ends = [axisLabel(member, first), axisLabel(member, last)];
    return another || ends.some(({ length }) => length > maxBandLabel) ? [] : `${member.name} ${ends.join('–')}`;
  });
  return bands.length > 0 ? `${chunks.length > 1 ? 'all at' : 'at'} ${bands.join(' · ')}` : null;
}
