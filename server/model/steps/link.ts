/**
 * The one rule of steps: a chunk waits for the earlier step's chunks that agree with it on the axes they share. Chunks
 * that agree have the same key, so a link needs no list of pairs.
 */
import { type Axis, axisLength, membersOf, numberingOf, type PlainAxis, positionsOf } from '../run/axes';
import { inOrderOf, isTable, rowKey, valueMembers } from '../run/growth';
import { listCommand, type RunSpec } from '../run/run';

type Linked = Pick<RunSpec, 'axes' | 'command'>;

/** One axis of each step, and the members by which they agree. */
interface SharedAxis {
  earlier: Axis;
  later: Axis;
  names: string[];
  /** They have the same values in the same order, so that their positions agree, also where a value repeats. */
  isSame: boolean;
}

/** The commands of a list are that list's own. */
const sharable = ({ axes, command }: Linked) => axes.filter(({ name }) => command !== listCommand || name !== 'line');

const namesOf = (members: readonly PlainAxis[]) => members.map(({ name }) => name);

function isSameAxis(a: Axis, b: Axis): boolean {
  const [own, other] = [a, inOrderOf(a, b)].map(membersOf) as [PlainAxis[], PlainAxis[]];
  if (axisLength(a) !== axisLength(b) || namesOf(own).join('\0') !== namesOf(other).join('\0')) return false;
  for (let i = 0; i < axisLength(a); i++) if (rowKey(own, i) !== rowKey(other, i)) return false;
  return true;
}

export function sharedAxes(earlierStep: Linked, laterStep: Linked): SharedAxis[] {
  return sharable(laterStep).flatMap((later) =>
    sharable(earlierStep).flatMap((earlier): SharedAxis[] => {
      if (isSameAxis(earlier, later))
        return [{ earlier, later, names: isTable(later) ? ['row'] : [later.name], isSame: true }];
      const common = namesOf(valueMembers(later)).filter((name) => namesOf(valueMembers(earlier)).includes(name));
      // Two patterns of files agree by what their stars match, wherever those files lie.
      const names = common.filter((name) => !common.some((other) => name === `${other}_path`));
      return names.length > 0 ? [{ earlier, later, names, isSame: false }] : [];
    }),
  );
}

/** A shared axis's positions, sorted into the classes that agree. Where each is its own class, it costs nothing. */
interface Classes {
  /** -1 where the later step has no such value. */
  of(position: number): number;
  positionsIn(classId: number): readonly number[];
}

const ownClasses: Classes = { of: (position) => position, positionsIn: (classId) => [classId] };

function classesBy(axis: Axis, names: readonly string[], known: Map<string, number>, mayAdd: boolean): Classes {
  const members = names.flatMap((name) => membersOf(axis).find((member) => member.name === name) ?? []);
  const positions: number[][] = [];
  const classes = Int32Array.from({ length: axisLength(axis) }, (_, position) => {
    const key = rowKey(members, position);
    if (mayAdd && !known.has(key)) known.set(key, known.size);
    const classId = known.get(key) ?? -1;
    if (classId >= 0) (positions[classId] ??= []).push(position);
    return classId;
  });
  return { of: (position) => classes[position] ?? -1, positionsIn: (classId) => positions[classId] ?? [] };
}

interface Part {
  classes: Classes;
  count: number;
  /** What one class counts for in a key. */
  weight: number;
}

/** One step's end of a link. */
class Side {
  constructor(
    private readonly axes: readonly Axis[],
    private readonly parts: ReadonlyMap<Axis, Part>,
  ) {}

  /** -1 for an earlier chunk that nothing uses. */
  keyOf(chunk: number): number {
    const positions = positionsOf(this.axes, chunk);
    let key = 0;
    for (const [i, axis] of this.axes.entries()) {
      const part = this.parts.get(axis);
      const classId = part?.classes.of(positions[i] ?? 0) ?? 0;
      if (classId < 0) return -1;
      key += classId * (part?.weight ?? 0);
    }
    return key;
  }

  /** In the order of their places. */
  *chunksAt(key: number, last = this.axes.length - 1, offset = 0): Generator<number> {
    const axis = this.axes[last];
    if (!axis) return void (yield numberingOf(this.axes).chunkAt(offset + 1));
    const part = this.parts.get(axis);
    const length = axisLength(axis);
    const positions = part?.classes.positionsIn(Math.floor(key / part.weight) % part.count);
    for (let i = 0; i < (positions?.length ?? length); i++)
      yield* this.chunksAt(key, last - 1, offset * length + (positions?.[i] ?? i));
  }
}

export interface Link {
  /** Keys count from 0. */
  keys: number;
  earlier: Side;
  later: Side;
  /** A value of the later step that no earlier chunk has. */
  unmatched: { axis: SharedAxis; position: number } | null;
}

export function linkOf(earlierStep: Linked, laterStep: Linked): Link {
  const earlier = new Map<Axis, Part>();
  const later = new Map<Axis, Part>();
  let unmatched: Link['unmatched'] = null;
  let weight = 1;
  for (const axis of sharedAxes(earlierStep, laterStep)) {
    const known = new Map<string, number>();
    const own = axis.isSame ? ownClasses : classesBy(axis.later, axis.names, known, true);
    const other = axis.isSame ? ownClasses : classesBy(axis.earlier, axis.names, known, false);
    const count = axis.isSame ? axisLength(axis.later) : known.size;
    later.set(axis.later, { classes: own, count, weight });
    earlier.set(axis.earlier, { classes: other, count, weight });
    weight *= count;
    const lacking = [...known.values()].find((classId) => other.positionsIn(classId).length === 0);
    if (lacking !== undefined) unmatched ??= { axis, position: own.positionsIn(lacking)[0] ?? 0 };
  }
  return {
    keys: weight,
    earlier: new Side(earlierStep.axes, earlier),
    later: new Side(laterStep.axes, later),
    unmatched,
  };
}
