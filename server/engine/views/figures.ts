/** Each chunk's figures: for the grid's colours, comparisons and the table. */
import { coordinatesOf, membersOf } from '../../model/axes';
import type { AgainstView } from '../../model/chart-views';
import { badInput } from '../../model/errors';
import { groupBy, sum } from '../../model/lists';
import { detailOf } from '../../model/metrics';
import type { Run } from '../../model/run';
import { causeOfCell, stateOfCell } from '../../model/states';
import { csvLine } from '../../model/text';
import type { Figures } from '../../store/attempts';
import type { TrackedRun } from '../tracked-run';

// Every commit makes a new `run`. The several views of one page share a reading, and it goes with the next collection.
const read = new WeakMap<Run, WeakRef<Figures[]>>();

export function figuresOf({ run, store }: TrackedRun): Figures[] {
  const rows = read.get(run)?.deref() ?? store.attempts.figures();
  read.set(run, new WeakRef(rows));
  return rows;
}

export const successful = (tracked: TrackedRun) => figuresOf(tracked).filter(({ state }) => state === 'done');

export const durationOf = ({ startedAt, endedAt }: Figures) =>
  startedAt === null || endedAt === null ? null : Math.max(0, endedAt - startedAt) / 1000;

/** The values under each name, in the order in which the names first appear. */
export function byName(rows: readonly Figures[], kind: 'phases' | 'metrics'): Map<string, number[]> {
  const values = new Map<string, number[]>(
    kind === 'phases'
      ? [
          ['queue', []],
          ['setup', []],
        ]
      : [],
  );
  for (const row of rows) {
    for (const [name, value] of Object.entries(row[kind]))
      (values.get(name) ?? values.set(name, []).get(name))?.push(value);
  }
  return new Map([...values].filter(([name, all]) => all.length > 0 && (kind === 'phases' || !detailOf(name))));
}

function readerOf(figure: string): (row: Figures) => number | null {
  const [kind, name = ''] = figure.split(/:(.*)/s);
  const own = (values: Record<string, number>) => (Object.hasOwn(values, name) ? (values[name] ?? null) : null);
  if (kind === 'duration') return durationOf;
  if (kind === 'memory') return ({ peakBytes }) => peakBytes;
  if (kind === 'attempts') return ({ number }) => number;
  if (kind === 'phase' || kind === 'metric') return (row) => own(kind === 'phase' ? row.phases : row.metrics);
  throw badInput(`"${figure}" is no figure. Example: duration, memory, attempts, phase:load or metric:loss`);
}

export function figureOfChunks(tracked: TrackedRun, figure: string): { values: string } {
  const [values, valueOf] = [new Float32Array(tracked.cells.length).fill(Number.NaN), readerOf(figure)];
  for (const row of figuresOf(tracked)) values[row.chunk - 1] = valueOf(row) ?? Number.NaN;
  return { values: Buffer.from(values.buffer).toString('base64') };
}

const maxPoints = 5000;

export function against(tracked: TrackedRun, figure: string, axis: string, series: string | undefined): AgainstView {
  const valueOf = readerOf(figure);
  const points = successful(tracked).flatMap((row) => {
    const [at, value] = [coordinatesOf(tracked.run.spec.axes, row.chunk), valueOf(row)];
    return value === null || !Object.hasOwn(at, axis)
      ? []
      : { x: at[axis] ?? '', series: (series && at[series]) ?? '', value, chunk: row.chunk };
  });
  const groups = [...groupBy(points, (point) => JSON.stringify([point.x, point.series])).values()];
  if (groups.length > maxPoints) throw badInput('That would be more than 5,000 points. Choose axes with fewer values.');
  return groups.flatMap(([first, ...rest]) =>
    first
      ? {
          x: first.x,
          series: first.series,
          chunk: first.chunk,
          count: rest.length + 1,
          mean: (first.value + sum(rest.map(({ value }) => value))) / (rest.length + 1),
        }
      : [],
  );
}

export function chunksAsCsv(tracked: TrackedRun): string {
  const [rows, { axes }] = [figuresOf(tracked), tracked.run.spec];
  const [phases, metrics] = [[...byName(rows, 'phases').keys()], [...byName(rows, 'metrics').keys()]];
  const byChunk = new Map(rows.map((row) => [row.chunk, row]));
  const header = [
    'chunk',
    ...axes.flatMap(membersOf).map(({ name }) => name),
    'state',
    'cause',
    'attempts',
    'node',
    'seconds',
    'peakBytes',
    ...phases.map((name) => `${name} (s)`),
    ...metrics,
  ];
  const lines = Array.from(tracked.cells, (cell, i) => {
    const row = byChunk.get(i + 1);
    const at = coordinatesOf(axes, i + 1);
    return csvLine([
      ...[
        i + 1,
        ...axes.flatMap(membersOf).map(({ name }) => at[name]),
        stateOfCell(cell),
        causeOfCell(cell),
        row?.number ?? 0,
        row?.node,
        row && durationOf(row),
        row?.peakBytes,
      ],
      ...[...phases.map((name) => row?.phases[name]), ...metrics.map((name) => row?.metrics[name])],
    ]);
  });
  return csvLine(header) + lines.join('');
}
