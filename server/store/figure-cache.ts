/** The figures of each chunk's last attempt, in columns. Only the stretches that have changed are read again. */
import { setImmediate as breathe } from 'node:timers/promises';
import { detailOf } from '../model/analysis/metrics';
import { chunkStates } from '../model/attempt/states';
import { Mutex } from '../system/timing';
import type { AttemptFigures, AttemptStore } from './attempts';

const plain = ['number', 'array', 'submittedAt', 'startedAt', 'endedAt', 'peakBytes', 'askedBytes'] as const;

/** Chunk n is at n - 1. NaN is a figure that is not known, and a chunk with no attempt is `waiting`. */
export interface Figures extends Record<(typeof plain)[number], Float64Array> {
  /** Positions in `chunkStates`. */
  state: Uint8Array;
  node: (string | null)[];
  /** In the order in which the names were first seen. */
  phases: Map<string, Float64Array>;
  metrics: Map<string, Float64Array>;
  /** For each metric that some chunk has given as NaN: 1 where that is so. */
  nans: Map<string, Uint8Array>;
  nodes: Map<string, string>;
  /** For each stretch, of all its attempts: the first submission and the last end. */
  spans: { from: number | null; to: number | null }[];
}

const stretch = 500;
const maxNames = 100;
const keptForMs = 120_000;

export const column = (length: number) => new Float64Array(length).fill(Number.NaN);

const noFigures = (length: number): Figures => ({
  ...(Object.fromEntries(plain.map((name) => [name, column(length)])) as Pick<Figures, (typeof plain)[number]>),
  state: new Uint8Array(length),
  node: Array<string | null>(length).fill(null),
  phases: new Map(),
  metrics: new Map(),
  nans: new Map(),
  nodes: new Map(),
  spans: [],
});

function enter(figures: Figures, row: AttemptFigures): void {
  const at = row.chunk - 1;
  for (const name of plain) figures[name][at] = row[name] ?? Number.NaN;
  figures.state[at] = chunkStates.indexOf(row.state);
  // One string for each node, and not one for each chunk.
  if (row.node !== null && !figures.nodes.has(row.node)) figures.nodes.set(row.node, row.node);
  figures.node[at] = figures.nodes.get(row.node ?? '') ?? null;
  for (const kind of ['phases', 'metrics'] as const) {
    const columns = figures[kind];
    for (const [name, value] of Object.entries(row[kind])) {
      const fits = columns.size < maxNames && (kind === 'phases' || !detailOf(name));
      const values = columns.get(name) ?? (fits ? columns.set(name, column(figures.state.length)).get(name) : null);
      if (!values) continue;
      values[at] = Number(value);
      if (value !== 'NaN') continue;
      const marks = figures.nans.get(name) ?? new Uint8Array(values.length);
      marks[at] = 1;
      figures.nans.set(name, marks);
    }
  }
}

export class FigureCache {
  private figures: Figures | null = null;
  private readonly fresh = new Set<number>();
  private readonly mutex = new Mutex();
  private expiry: NodeJS.Timeout | undefined;

  constructor(private readonly attempts: AttemptStore) {}

  outdate(chunk: number): void {
    this.fresh.delete(Math.floor((chunk - 1) / stretch));
  }

  /** Use them before the next `await`: they are changed in place. */
  read(total: number): Promise<Figures> {
    return this.mutex.run(async () => {
      clearTimeout(this.expiry);
      if (this.figures?.state.length !== total) this.fresh.clear();
      const figures = this.figures?.state.length === total ? this.figures : noFigures(total);
      for (let i = 0; i * stretch < total; i++) {
        if (this.fresh.has(i)) continue;
        await breathe();
        this.reread(figures, i);
      }
      this.expiry = setTimeout(() => (this.figures = null), keptForMs).unref();
      return (this.figures = figures);
    });
  }

  private reread(figures: Figures, i: number): void {
    const from = i * stretch;
    const to = (i + 1) * stretch;
    for (const values of [
      ...plain.map((name) => figures[name]),
      ...figures.phases.values(),
      ...figures.metrics.values(),
    ])
      values.fill(Number.NaN, from, to);
    for (const marks of [figures.state, ...figures.nans.values()]) marks.fill(0, from, to);
    figures.node.fill(null, from, to);
    for (const row of this.attempts.figures(from + 1, to)) enter(figures, row);
    figures.spans[i] = this.attempts.span(from + 1, to);
    this.fresh.add(i);
  }
}
