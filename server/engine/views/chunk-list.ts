/** The chunks that a table shows, in its order. Its rows, its CSV and "Next chunk" all come from here. */
import type { ChunkList } from '../../model/api/chunk-list';
import type { ChunkPage } from '../../model/api/views';
import { byUrgency, causeOfCell, stateOfCell } from '../../model/attempt/states';
import { badInput } from '../../model/errors';
import { numbersIn, rangesIn } from '../../model/ranges';
import { axisLabel, axisLabels, membersOf, positionsOf } from '../../model/run/axes';
import type { TrackedRun } from '../runs/tracked-run';
import { chunkView } from './chunks';
import { columnOf, figuresOf, nansOf } from './figures';
import { failureGroups } from './run';

/** Each chunk's place in the order; NaN where it lacks the figure. */
async function rankOf(tracked: TrackedRun, sort: string): Promise<(chunk: number) => number> {
  const [kind = '', name = ''] = sort.split(/:(.*)/s);
  const { axes } = tracked.run.spec;
  const axisIndex = axes.findIndex((one) => membersOf(one).some((member) => member.name === name));
  const axis = axes.flatMap(membersOf).find((member) => member.name === name);
  if (kind === 'index') return (chunk) => chunk;
  if (kind === 'state') return (chunk) => byUrgency.indexOf(stateOfCell(tracked.cellOf(chunk)));
  if (kind === 'axis' && axis) {
    // Numbers sort by value, and other values as the run file lists them.
    const numbers = axisLabels(axis).map(Number);
    const firsts = new Map(numbers.map((_, position) => [axisLabel(axis, position), position] as const).reverse());
    const ranks = numbers.some(Number.isNaN)
      ? numbers.map((_, position) => firsts.get(axisLabel(axis, position)))
      : numbers;
    return (chunk) => ranks[positionsOf(axes, chunk)[axisIndex] ?? 0] ?? 0;
  }
  if (kind === 'axis') throw badInput(`This run has no axis "${name}" to sort by.`);
  const figures = await figuresOf(tracked);
  if (kind === 'node') {
    const ranks = new Map<string | null, number>([...figures.nodes.keys()].sort().map((node, rank) => [node, rank]));
    return (chunk) => ranks.get(figures.node[chunk - 1] ?? null) ?? Number.NaN;
  }
  const values = columnOf(figures, sort);
  return (chunk) => values[chunk - 1] ?? Number.NaN;
}

/** Ties go by number. In either order, NaN comes after the numbers, and those without the figure come last. */
async function comparing(tracked: TrackedRun, { sort, order }: ChunkList) {
  const rank = await rankOf(tracked, sort);
  const keys = Float64Array.from(tracked.cells, (_, i) => rank(i + 1) * (order === 'asc' ? 1 : -1));
  const nans = sort.startsWith('metric:') ? nansOf(await figuresOf(tracked), sort)?.slice() : undefined;
  const lack = (chunk: number) => (Number.isNaN(keys[chunk - 1]) ? 2 - (nans?.[chunk - 1] ?? 0) : 0);
  return (a: number, b: number) => (keys[a - 1] as number) - (keys[b - 1] as number) || lack(a) - lack(b) || a - b;
}

async function passing(tracked: TrackedRun, { states, cause, group }: ChunkList): Promise<number[]> {
  const groups = group === undefined ? null : await failureGroups(tracked);
  const members = groups && new Set(numbersIn(rangesIn(groups.find(({ key }) => key === group)?.chunks ?? '')));
  const chunks: number[] = [];
  tracked.cells.forEach((cell, i) => {
    if ((states && !states.includes(stateOfCell(cell))) || (cause && causeOfCell(cell) !== cause)) return;
    if (!members || members.has(i + 1)) chunks.push(i + 1);
  });
  return chunks;
}

export async function listChunks(tracked: TrackedRun, list: ChunkList): Promise<number[]> {
  const compare = await comparing(tracked, list);
  return (await passing(tracked, list)).sort(compare);
}

export async function chunkPage(
  tracked: TrackedRun,
  { offset, limit, ...list }: ChunkList & { offset: number; limit: number },
): Promise<ChunkPage> {
  const chunks = await listChunks(tracked, list);
  return {
    total: chunks.length,
    chunks: chunks.slice(offset, offset + limit).map((chunk) => chunkView(tracked, chunk)),
  };
}

/** A chunk that has left the list, as a failure does when it is resumed, still has its place in the order. */
export async function neighboursOf(tracked: TrackedRun, chunk: number, list: ChunkList) {
  const compare = await comparing(tracked, list);
  const chunks = (await passing(tracked, list)).sort(compare);
  const before = chunk === 0 ? 0 : chunks.findLastIndex((other) => compare(other, chunk) < 0) + 1;
  const isListed = chunks[before] === chunk;
  return {
    previous: chunks[before - 1] ?? null,
    next: chunks[before + Number(isListed)] ?? null,
    row: isListed ? before : null,
  };
}
