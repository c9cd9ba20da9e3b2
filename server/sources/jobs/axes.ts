/** The axes of a run of jobs: the parts of their names, and their tasks. */
import { jobLabel } from '../../model/cluster/job';
import type { NamePattern } from '../../model/cluster/name-pattern';
import { type Axis, type PlainAxis, totalChunks } from '../../model/run/axes';
import { spreadOf } from '../../model/run/sparse';
import { naturally } from '../../model/text';
import { type Member, slotOf } from './members';

type Column = Extract<PlainAxis, { kind: 'values' }>;

/** Beyond both, a grid would be mostly holes. */
const maxPlaces = { inAll: 400, perChunk: 10 };

const haveOneName = (members: readonly Member[]) => members.every(({ name }) => name === members[0]?.name);

function column(wanted: string, values: string[], others: readonly Column[]): Column {
  return others.some(({ name }) => name === wanted)
    ? column(`${wanted}_`, values, others)
    : { kind: 'values', name: wanted, values };
}

/** `fit[3]`, or `fit[3] (88213)` for all but the first of that name and task. Jobs that all have one name go by id. */
function labelsOf(members: readonly Member[]): string[] {
  const byId = members.length > 1 && haveOneName(members);
  const taken = new Set<string>();
  return members.map((member) => {
    const { name, task, ids } = member;
    const label = jobLabel({ id: byId ? (ids[0] ?? name) : name, task });
    const isTaken = taken.has(slotOf(member));
    taken.add(slotOf(member));
    return isTaken && !byId ? `${label} (${ids[0]})` : label;
  });
}

/** No two chunks have the same values in all of them. There are none where only whole names tell the jobs apart. */
function columnsOf(members: readonly Member[], pattern: NamePattern | null): Column[] {
  const areArrays = haveOneName(members) && members.every(({ task }) => task !== null);
  if (!pattern && !areArrays) return [];
  const names = new Set(members.map(({ name }) => name));
  const parts = new Map([...names].map((name) => [name, pattern?.match(name)]));
  const columns = (pattern?.parts ?? []).map(
    (name, i): Column => ({ kind: 'values', name, values: members.map((member) => parts.get(member.name)?.[i] ?? '') }),
  );
  const tasks = members.map(({ task }) => String(task ?? 'none'));
  if (members.some(({ task }) => task !== null)) columns.push(column('task', tasks, columns));
  const counts = new Map<string, number>();
  const copies = members.map((_, row) => {
    const key = JSON.stringify(columns.map(({ values }) => values[row]));
    counts.set(key, (counts.get(key) ?? 0) + 1);
    return String(counts.get(key));
  });
  return counts.size < members.length ? [...columns, column('nth', copies, columns)] : columns;
}

/** Chunk n is the nth member, whichever form the axes take. */
export function axesOf(members: readonly Member[], pattern: NamePattern | null): Axis[] {
  const columns = columnsOf(members, pattern);
  const [first, ...others] = columns;
  const job = column('job', labelsOf(members), columns);
  if (!first) return [job];
  if (!pattern && others.length === 0) return [first];
  const sparse: Axis = { kind: 'joined', name: first.name, members: [first, ...others], sparse: true };
  const places = totalChunks(spreadOf([sparse]).axes);
  const isMostlyHoles = places > Math.max(maxPlaces.inAll, maxPlaces.perChunk * members.length);
  return [isMostlyHoles ? { kind: 'joined', name: job.name, members: [job, ...columns] } : sparse];
}

/** In natural order, with the last part varying fastest, as in nested loops. */
export function inOrder(members: readonly Member[], pattern: NamePattern | null): Member[] {
  const columns = columnsOf(members, pattern).map(({ values }) => values);
  // As plain numbers, all ids would come before the tasks of any array.
  if (columns.length === 0) columns.push(labelsOf(members).map((label) => `#${label}`));
  const compare = (a: number, b: number) =>
    columns.reduce((order, values) => order || naturally(values[a] ?? '', values[b] ?? ''), 0);
  return [...members.keys()].sort(compare).flatMap((row) => members[row] ?? []);
}
