/** The task number that a chunk sees, and the one that its job really has. They are the same wherever that matters. */
import { type Range, toRanges } from '../ranges';
import { type Axis, axisLabel, axisLength, coordinatesOf, membersOf, totalChunks } from './axes';
import type { RunSpec } from './run';
import type { PlainJob } from './directives';

/** The numbers that a scheduler allows an array's tasks. */
export interface Numbering {
  least: number;
  most: number;
  /** How many unbroken ranges of them one array may have. */
  ranges: number;
  /** Commands that find their job by the task variable. */
  launchers: string[];
}

type Numbered = Pick<RunSpec, 'script' | 'axes'>;

const taskAxisOf = ({ script, axes }: Numbered) =>
  script && axes.flatMap(membersOf).find(({ name }) => name === 'task');

function spanOf(axis: Axis) {
  const count = axisLength(axis);
  const tasks = Uint32Array.from({ length: count }, (_, i) => Number(axisLabel(axis, i))).sort();
  const [first = 1, second = first + 1] = tasks;
  const isEven = tasks.every((task, i) => task === first + i * (second - first));
  return { first, last: tasks.at(-1) ?? first, step: isEven ? second - first : 1, count };
}

/** A script's array is its axis `task`. Any other run is an array of all its chunks. */
export function plainArrayOf(spec: Numbered): PlainJob['array'] {
  if (spec.script?.isArray === false) return null;
  const axis = taskAxisOf(spec);
  const count = totalChunks(spec.axes);
  return axis
    ? { task: '"$CHUNK_TASK"', ...spanOf(axis), ...spec.script?.span }
    : { task: '"$CHUNK_INDEX"', first: 1, last: count, step: 1, count };
}

/** Gives the task number that each chunk sees. Null where several see the same. */
export function ownNumberOf(spec: Numbered): ((chunk: number) => number) | null {
  const axis = taskAxisOf(spec);
  if (!axis) return (chunk) => chunk;
  return axisLength(axis) < totalChunks(spec.axes) ? null : (chunk) => Number(coordinatesOf(spec.axes, chunk).task);
}

/**
 * The real numbers for as many of these jobs, from the first on, as one array can have under the numbers that they
 * see. Undefined where the jobs are to be numbered from 1.
 */
export function ownNumbers(spec: Numbered, jobs: readonly number[][], allowed: Numbering): Range[] | undefined {
  const numberOf = ownNumberOf(spec);
  if (!numberOf || jobs.some((chunks) => chunks.length > 1)) return undefined;
  const numbers: number[] = [];
  let ranges = 0;
  for (const [chunk = 1] of jobs) {
    const number = numberOf(chunk);
    const last = numbers.at(-1) ?? -Infinity;
    if (number > last + 1) ranges++;
    if (number <= last || number < allowed.least || number > allowed.most || ranges > allowed.ranges) break;
    numbers.push(number);
  }
  return numbers.length > 0 ? toRanges(numbers) : undefined;
}
