/** Which of a chunk's values it goes by. */
import type { GridView } from '../api/views';
import { type Axis, axisLabel, axisLength, type PlainAxis } from './axes';
import { sampleOf } from './brief';
import { isSparse } from './sparse';

const maxColumns = 3;

function firstThatTellRowsApart(columns: readonly PlainAxis[], rows: number): PlainAxis[] | null {
  const chosen: PlainAxis[] = [];
  let keys: string[] = Array.from({ length: rows }, () => '');
  let distinct = 1;
  for (const column of columns) {
    const longer = keys.map((key, row) => `${key}\n${axisLabel(column, row)}`);
    const count = new Set(longer).size;
    if (count === distinct && rows > 1) continue;
    chosen.push(column);
    if (count === rows) return chosen;
    if (chosen.length === maxColumns) break;
    keys = longer;
    distinct = count;
  }
  return null;
}

const found = new WeakMap<Axis, PlainAxis[]>();

/** A table's row goes by the first columns that tell all rows apart, such as `sample`, and else by its number. */
export function namingMembers(axis: Axis): PlainAxis[] {
  if (axis.kind !== 'joined') return [axis];
  if (axis.sparse) return axis.members;
  const [first, ...others] = axis.members;
  const columns = first.kind === 'count' ? others : axis.members;
  const members = found.get(axis) ?? firstThatTellRowsApart(columns, axisLength(axis)) ?? [first];
  found.set(axis, members);
  return members;
}

/** The axis of a list of commands. Its values need no name before them. */
export const isCommands = (axis: PlainAxis) =>
  axis.name === 'line' && sampleOf(axis).some((value) => value.includes(' '));

const firstMember = (axis: Axis) => (axis.kind === 'joined' ? axis.members[0] : axis);

/** A table's further columns may be megabytes, so a snapshot has only those that name its rows. */
export function snapshotOfAxes(axes: readonly Axis[]): Pick<GridView, 'axes' | 'namedBy'> {
  return {
    axes: axes.map((axis) => (isSparse(axis) ? axis : { ...firstMember(axis), growth: axis.growth })),
    namedBy: axes.map((axis) =>
      isSparse(axis) ? [] : namingMembers(axis).filter((member) => member !== firstMember(axis)),
    ),
  };
}

/** Axes that name each chunk as the run's own do. */
export function axesOfSnapshot({ axes, namedBy }: Pick<GridView, 'axes' | 'namedBy'>): Axis[] {
  return axes.map((axis, i) => {
    const columns = namedBy?.[i] ?? [];
    if (axis.kind === 'joined' || columns.length === 0) return axis;
    return { kind: 'joined', name: axis.name, members: [axis, ...columns], growth: axis.growth };
  });
}
