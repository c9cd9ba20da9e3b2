/** Takes the axes of a corrected run file into a run. A chunk is known by its values, and keeps its number. */
import { badInput } from '../errors';
import { groupBy } from '../lists';
import { type Axis, axisLabel, axisLength, maxChunks, membersOf, type PlainAxis, totalChunks } from './axes';
import { namingMembers } from './naming';

/** A value of an axis, or a row of one that has several members. Positions count from 0. */
export interface Row {
  /** Null if it is new. */
  inRun: number | null;
  /** Null if it has gone. */
  inFile: number | null;
  /** It still goes by the same name, and some other column differs. */
  hasChanged: boolean;
}

export interface Comparison {
  before: Axis;
  read: Axis;
  /** In the file's order. One that has gone stays behind the row that it followed. */
  rows: Row[];
}

export const isTable = (axis: Axis) =>
  axis.kind === 'joined' && axis.members[0].kind === 'count' && axis.name === 'row';

/** A table's `row` only counts the rows, and is no part of what one is. */
export const valueMembers = (axis: Axis) => membersOf(axis).slice(isTable(axis) ? 1 : 0);

export const rowKey = (members: readonly PlainAxis[], position: number) =>
  members.map((member) => axisLabel(member, position)).join('\0');

/** Pairs rows that are alike in these members, each with one other at most, and the earlier ones first. */
function pairUp(rows: readonly Row[], unpaired: Set<number>, before: readonly PlainAxis[], read: Axis): Row[] {
  const members = before.flatMap(({ name }) => membersOf(read).find((member) => member.name === name) ?? []);
  const free = groupBy([...unpaired].reverse(), (position) => rowKey(before, position));
  return rows.filter((row) => {
    const inRun = row.inRun === null ? free.get(rowKey(members, row.inFile ?? 0))?.pop() : undefined;
    if (inRun !== undefined) row.inRun = inRun;
    return inRun !== undefined && unpaired.delete(inRun);
  });
}

function compare(before: Axis, read: Axis): Comparison {
  const rows = Array.from(
    { length: axisLength(read) },
    (_, inFile): Row => ({ inRun: null, inFile, hasChanged: false }),
  );
  const unpaired = new Set(Array.from({ length: axisLength(before) }, (_, position) => position));
  const values = valueMembers(before);
  pairUp(rows, unpaired, values, read);
  const naming = unpaired.size > 0 ? namingMembers(before).filter((member) => values.includes(member)) : [];
  if (naming.length > 0) for (const row of pairUp(rows, unpaired, naming, read)) row.hasChanged = true;
  const withGoneAfter = (position: number) => {
    const gone: Row[] = [];
    for (let inRun = position + 1; unpaired.has(inRun); inRun++) gone.push({ inRun, inFile: null, hasChanged: false });
    return gone;
  };
  const placed = rows.flatMap((row) => [row, ...(row.inRun === null ? [] : withGoneAfter(row.inRun))]);
  return { before, read, rows: [...withGoneAfter(-1), ...placed] };
}

/** What growth cannot change. A range that is cut otherwise has other parts under the same numbers. */
const outlineOf = (axes: readonly Axis[]) =>
  axes
    .map((axis) =>
      membersOf(axis)
        .map((one) => (one.kind === 'parts' ? `${one.name} (${one.size} in ${one.parts} parts)` : one.name))
        .join(', '),
    )
    .join(' × ') || 'none';

/** A table's columns go by their names, so this puts them in the order of another table that has the same. */
export function inOrderOf(other: Axis | undefined, axis: Axis): Axis {
  if (!other || axis.kind !== 'joined' || !isTable(other) || !isTable(axis)) return axis;
  const columns = valueMembers(other).flatMap(({ name }) => valueMembers(axis).find((one) => one.name === name) ?? []);
  return columns.length === valueMembers(axis).length ? { ...axis, members: [axis.members[0], ...columns] } : axis;
}

export function compareAxes(before: readonly Axis[], inFile: readonly Axis[]): Comparison[] {
  const read = inFile.map((axis, i) => inOrderOf(before[i], axis));
  if (outlineOf(before) !== outlineOf(read))
    throw badInput(
      `The axes have changed from ${outlineOf(before)} to ${outlineOf(read)}, so the chunks are no longer the same. A run takes further values, rows and files. Undo that, or start a new run.`,
    );
  return before.map((axis, i) => compare(axis, read[i] ?? axis));
}

function memberWith(member: PlainAxis, labels: string[]): PlainAxis {
  const { name, kind } = member;
  if (kind === 'parts') return member;
  const isCount = kind === 'count' && labels.every((label, i) => label === String(i + 1));
  return isCount ? { kind, name, count: labels.length } : { kind: 'values', name, values: labels };
}

function axisWith({ before, read, rows }: Comparison, isTaken: (row: Row) => boolean): Axis {
  const members = membersOf(read).map((member, i) => {
    const earlier = membersOf(before)[i] ?? member;
    const labelOf = (row: Row, position: number) => {
      if (i === 0 && isTable(read)) return String(position + 1);
      const staysAsItWas = row.inFile === null || (row.hasChanged && !isTaken(row));
      return staysAsItWas ? axisLabel(earlier, row.inRun ?? 0) : axisLabel(member, row.inFile ?? 0);
    };
    return memberWith(member, rows.map(labelOf));
  }) as [PlainAxis, ...PlainAxis[]];
  return read.kind === 'joined' ? { ...read, members } : members[0];
}

/** `isTaken` says whether a row that has changed gets its new values. */
export function grownAxes(
  comparisons: readonly Comparison[],
  isTaken: (comparison: Comparison, row: Row) => boolean,
): Axis[] {
  const axes = comparisons.map((comparison) => axisWith(comparison, (row) => isTaken(comparison, row)));
  if (totalChunks(axes) > maxChunks)
    throw badInput(
      `With the values that it has already, the run would have ${totalChunks(axes).toLocaleString('en')} chunks, and the limit is ${maxChunks.toLocaleString('en')}. Start a new run.`,
    );
  const grows = comparisons.some(({ before, rows }) => rows.length > axisLength(before));
  const growths = comparisons.map(({ before, rows }) => {
    const { lengths = [], arrival: earlier } = before.growth ?? {};
    let next = axisLength(before);
    const arrival = rows.map(({ inRun }) => (inRun === null ? next++ : (earlier?.[inRun] ?? inRun)));
    const isInOrder = arrival.every((rank, position) => rank === position);
    return { lengths: grows ? [...lengths, axisLength(before)] : lengths, ...(!isInOrder && { arrival }) };
  });
  const isAsFirstRead = growths.every(({ lengths, arrival }) => lengths.length === 0 && !arrival);
  return isAsFirstRead ? axes : axes.map((axis, i) => ({ ...axis, growth: growths[i] }));
}
