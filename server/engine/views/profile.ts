/** Where a run's time went, in figures. */
import { e3smPhases } from '../../formats/e3sm-io';
import { adviceFor } from '../../model/analysis/advice';
import { groupBy } from '../../model/lists';
import { toCell } from '../../model/attempt/states';
import { round, summarise } from '../../model/analysis/statistics';
import type { ProfileView } from '../../model/api/profile-views';
import type { Figures } from '../../store/figure-cache';
import { durationsOf, figuresOf, metricNames, namedAt, positions, successful, valuesAt } from './figures';
import { cutOrEvery } from './rate-limited';

const maxNodes = 40;
const maxStragglers = 10;

function byNode({ node: nodes }: Figures, done: Uint32Array, durations: Float64Array): ProfileView['nodes'] {
  const seconds = (at: number) => durations[at] as number;
  const timed = done.filter((at) => seconds(at) >= 0 && nodes[at] !== null);
  const rows = [...groupBy(timed, (at) => nodes[at] ?? '')].map(([node, own]) => ({
    node,
    ...summarise(valuesAt(durations, own)),
    slowest: 1 + own.reduce((a, b) => (seconds(b) > seconds(a) ? b : a)),
  }));
  return rows.sort((a, b) => b.median - a.median);
}

/** Chunks, running ones too, that take over twice the median and over a second more. */
function stragglers(figures: Figures, done: Uint32Array, durations: Float64Array, now: number, most: number) {
  const finished = valuesAt(durations, done);
  const median = finished.length < 5 ? Infinity : Math.max(0.1, summarise(finished).median);
  const running = toCell('running');
  const succeeded = toCell('done');
  const limit = Math.max(2 * median, median + 1);
  const secondsAt = (at: number) => {
    if (figures.state[at] === running) return (now - (figures.startedAt[at] as number)) / 1000;
    return figures.state[at] === succeeded ? (durations[at] as number) : 0;
  };
  const slow = positions(figures, (at) => secondsAt(at) > limit).sort((a, b) => secondsAt(b) - secondsAt(a));
  const worst = Array.from(slow.subarray(0, Math.min(most, slow.length)), (at) => ({
    chunk: at + 1,
    seconds: secondsAt(at),
    times: round(secondsAt(at) / median),
    node: figures.node[at] ?? null,
    isRunning: figures.state[at] === running,
  }));
  return { stragglers: worst, stragglerCount: slow.length };
}

function notFinite({ metrics, nans }: Figures, done: Uint32Array): ProfileView['notFinite'] {
  const counts = [...metrics].map(([name, values]) => {
    const marks = nans.get(name);
    return [name, done.filter((at) => Math.abs(values[at] ?? 0) === Infinity || marks?.[at] === 1).length] as const;
  });
  return Object.fromEntries(counts.filter(([, count]) => count > 0));
}

/** From the first submission to the last end; infinite where there is none. */
export const spanOf = ({ spans }: Figures) => ({
  first: Math.min(...spans.map(({ from }) => from ?? Infinity)),
  last: Math.max(...spans.map(({ to }) => to ?? -Infinity)),
});

export type StepProfile = Omit<ProfileView, 'phaseOrder' | 'usage'>;

export const profile = cutOrEvery(async (tracked, isEvery): Promise<StepProfile> => {
  const figures = await figuresOf(tracked);
  const { spent, tally } = tracked.run;
  const { first, last } = spanOf(figures);
  const chunks = Number.isFinite(last - first) ? Math.max(0, last - first) / 1000 : null;
  const done = successful(figures);
  const durations = durationsOf(figures);
  const summaries = (columns: Figures['phases']) =>
    Object.fromEntries(
      namedAt(columns, done)
        .map(([name, values]) => [name, summarise(valuesAt(values, done))] as const)
        .filter(([, { count }]) => count > 0),
    );
  const phases = summaries(figures.phases);
  const nodes = byNode(figures, done, durations);
  return {
    phases,
    metrics: summaries(figures.metrics),
    metricNames: metricNames(figures),
    notFinite: notFinite(figures, done),
    unstacked: tracked.run.spec.metrics === 'e3sm-io' ? e3smPhases.filter((name) => name in phases) : [],
    nodes: isEvery ? nodes : nodes.slice(0, maxNodes),
    nodeCount: nodes.length,
    ...stragglers(figures, done, durations, tracked.driver.now(), isEvery ? Infinity : maxStragglers),
    settings: tracked.driver.traits.settings,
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
});
