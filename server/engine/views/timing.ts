import { e3smPhases } from '../../formats/e3sm-io';
import { adviceFor } from '../../model/advice';
import { hasEnded } from '../../model/attempt';
import type { CourseView } from '../../model/chart-views';
import { batches, groupBy } from '../../model/lists';
import { round, summarise } from '../../model/statistics';
import type { ProfileView, TimingView } from '../../model/views';
import type { Figures } from '../../store/attempts';
import type { TrackedRun } from '../tracked-run';
import { byName, durationOf, figuresOf, successful } from './figures';

const maxBars = 400;

const summaries = (values: Map<string, number[]>) =>
  Object.fromEntries([...values].map(([name, all]) => [name, summarise(all)]));

function byNode(rows: readonly Figures[]): ProfileView['nodes'] {
  const timed = rows.flatMap((row) => {
    const seconds = durationOf(row);
    return seconds === null || row.node === null ? [] : { chunk: row.chunk, node: row.node, seconds };
  });
  const nodes = [...groupBy(timed, ({ node }) => node)].map(([node, own]) => ({
    ...{ node, ...summarise(own.map(({ seconds }) => seconds)) },
    slowest: own.reduce((a, b) => (b.seconds > a.seconds ? b : a)).chunk,
  }));
  return nodes.sort((a, b) => b.median - a.median).slice(0, 40);
}

/** Chunks, running ones too, that take over twice the median and over a second more. */
function stragglers(tracked: TrackedRun): ProfileView['stragglers'] {
  const durations = successful(tracked).flatMap((row) => durationOf(row) ?? []);
  const median = durations.length < 5 ? Infinity : Math.max(0.1, summarise(durations).median);
  const slow = figuresOf(tracked).flatMap((row) => {
    const isRunning = row.state === 'running';
    const seconds =
      isRunning || row.state === 'done' ? (durationOf(isRunning ? { ...row, endedAt: tracked.clock() } : row) ?? 0) : 0;
    return seconds > Math.max(2 * median, median + 1)
      ? { chunk: row.chunk, seconds, times: round(seconds / median), node: row.node, isRunning }
      : [];
  });
  return slow.sort((a, b) => b.seconds - a.seconds).slice(0, 10);
}

export function profile(tracked: TrackedRun): ProfileView {
  const { attempts } = tracked.store;
  const { spent, tally } = tracked.run;
  const { first, last } = attempts.span();
  const chunks = first === null || last === null ? null : Math.max(0, last - first) / 1000;
  const rows = successful(tracked);
  const phases = summaries(byName(rows, 'phases'));
  return {
    phases,
    metrics: summaries(byName(rows, 'metrics')),
    unstacked: tracked.run.spec.metrics === 'e3sm-io' ? e3smPhases.filter((name) => name in phases) : [],
    nodes: byNode(rows),
    stragglers: stragglers(tracked),
    settings: (tracked.source.kind === 'follower' && tracked.source.settings?.(tracked.run)) || {},
    totals: {
      total:
        chunks === null ? null : round(spent.setup + spent.upload + chunks + spent.transferBack + (spent.merge ?? 0)),
      setup: round(spent.setup),
      upload: round(spent.upload),
      chunks,
      transferBack: tally.fetched > 0 ? round(spent.transferBack) : null,
      merge: spent.merge,
    },
    advice: adviceFor(tracked.run, tracked.cells.length),
  };
}

export function timing(tracked: TrackedRun): TimingView {
  const rows = successful(tracked);
  const width = Math.ceil(rows.length / maxBars);
  const bins = groupBy(rows.entries(), ([i]) => Math.floor(i / width));
  const bars = [...bins.values()].map((entries) => {
    const bin = entries.map(([, row]) => row);
    const means = [...byName(bin, 'phases')].map(
      ([name, seconds]) => [name, round(seconds.reduce((a, b) => a + b) / bin.length)] as const,
    );
    return { from: bin[0]?.chunk ?? 0, to: bin.at(-1)?.chunk ?? 0, seconds: Object.fromEntries(means) };
  });
  return { phases: [...byName(rows, 'phases').keys()], bars };
}

/** One of each few neighbours: the one that matters most. */
function thinned<Row>(rows: readonly Row[], most: number, weigh: (row: Row) => number): Row[] {
  return [...batches(rows, Math.max(1, Math.ceil(rows.length / most)))].map((few) =>
    few.reduce((a, b) => (weigh(b) > weigh(a) ? b : a)),
  );
}

export function course(tracked: TrackedRun): CourseView {
  const rows = figuresOf(tracked);
  const origin = rows.reduce(
    (first, row) => Math.min(first, row.submittedAt ?? row.startedAt ?? first),
    tracked.store.attempts.span().first ?? tracked.clock(),
  );
  const since = (time: number) => Math.max(0, time - origin) / 1000;
  const now = since(tracked.clock());
  const lanes = rows.flatMap(({ chunk, state, submittedAt, startedAt, endedAt }) => {
    const submitted = submittedAt ?? startedAt;
    const isUnstartedEnd = hasEnded(state) && (startedAt === null || endedAt === null);
    return submitted === null || isUnstartedEnd
      ? []
      : {
          chunk,
          state,
          submitted: since(submitted),
          started: startedAt && since(startedAt),
          ended: endedAt && since(endedAt),
        };
  });
  const ends = lanes.flatMap(({ state, ended }) => (state === 'done' ? (ended ?? []) : [])).sort((a, b) => a - b);
  const memory = rows.flatMap(({ chunk, peakBytes, askedBytes, array }) =>
    peakBytes === null
      ? []
      : { chunk, peakBytes, askedBytes: askedBytes ?? tracked.arrays.get(array)?.resources.memoryBytes ?? null },
  );
  return {
    now,
    timeline: thinned(lanes, 200, ({ started, ended }) => (ended ?? now) - (started ?? now)),
    progress: [
      { at: 0, done: 0 },
      ...thinned(
        ends.map((at, i) => ({ at, done: i + 1 })),
        200,
        ({ done }) => done,
      ),
    ],
    memory: thinned(memory, maxBars, ({ peakBytes }) => peakBytes),
  };
}
