/** What the Timing tab draws. A large run is thinned to a few hundred marks. */
import { hasEnded } from '../../model/attempt/attempt';
import type { CourseView, TimingView } from '../../model/api/chart-views';
import { stateOfCell } from '../../model/attempt/states';
import { round } from '../../model/analysis/statistics';
import { sum } from '../../model/lists';
import { figuresOf, known, namedAt, positions, successful, valuesAt } from './figures';
import { spanOf } from './profile';
import { cutOrEvery } from './rate-limited';

const maxBars = 400;
const maxLanes = 200;

/** At most this many groups of neighbours. */
function bins(places: Uint32Array, most: number): Uint32Array[] {
  const width = Math.ceil(places.length / most) || 1;
  return Array.from({ length: Math.ceil(places.length / width) }, (_, i) =>
    places.subarray(i * width, (i + 1) * width),
  );
}

const greatest = (few: Uint32Array, weigh: (at: number) => number) =>
  few.reduce((a, b) => (weigh(b) > weigh(a) ? b : a));

export const timing = cutOrEvery(async (tracked, isEvery): Promise<TimingView> => {
  const figures = await figuresOf(tracked);
  const done = successful(figures);
  const phases = namedAt(figures.phases, done);
  const meansOf = (bin: ArrayLike<number>) =>
    Object.fromEntries(
      phases.flatMap(([name, values]) => {
        const own = valuesAt(values, bin);
        return own.length > 0 ? [[name, round(own.reduce((a, b) => a + b) / bin.length)]] : [];
      }),
    );
  // The height of its bar, which leaves out the queue.
  const workOf = (at: number) => sum(phases.map(([name, values]) => (name === 'queue' ? 0 : values[at] || 0)));
  const bars = bins(done, isEvery ? Infinity : maxBars).map((bin) => {
    const slowest = bin.length > 1 ? greatest(bin, workOf) : null;
    return {
      from: (bin[0] ?? 0) + 1,
      to: (bin.at(-1) ?? 0) + 1,
      seconds: meansOf(bin),
      ...(slowest !== null && { slowest: { chunk: slowest + 1, seconds: meansOf([slowest]) } }),
    };
  });
  return { phases: phases.map(([name]) => name), count: done.length, bars };
});

export const course = cutOrEvery(async (tracked, isEvery): Promise<CourseView> => {
  /** One of each few neighbours: the one that matters most. */
  const thinned = (places: Uint32Array, most: number, weigh: (at: number) => number) =>
    bins(places, isEvery ? Infinity : most).map((few) => greatest(few, weigh));
  const figures = await figuresOf(tracked);
  const { submittedAt, startedAt, endedAt, peakBytes, askedBytes, array } = figures;
  const submitted = (at: number) => known(submittedAt[at]) ?? known(startedAt[at]);
  const stateAt = (at: number) => stateOfCell(figures.state[at] ?? 0);
  const { first } = spanOf(figures);
  const origin = submittedAt.reduce(
    (earliest, _, at) => Math.min(earliest, submitted(at) ?? earliest),
    Number.isFinite(first) ? first : tracked.driver.now(),
  );
  const since = (time: number | null | undefined) => known(Math.max(0, (time ?? Number.NaN) - origin) / 1000);
  const now = since(tracked.driver.now()) ?? 0;

  const isUnstartedEnd = (at: number) => hasEnded(stateAt(at)) && !(startedAt[at] && endedAt[at]);
  const lanes = positions(figures, (at) => submitted(at) !== null && !isUnstartedEnd(at));
  const lengthOf = (at: number) => (since(endedAt[at]) ?? now) - (since(startedAt[at]) ?? now);
  const timed = successful(figures).filter((at) => !isUnstartedEnd(at));
  const ends = valuesAt(endedAt, timed).sort();
  const steps = thinned(Uint32Array.from(ends.keys()), maxLanes, (i) => i);
  const measured = positions(figures, (at) => !Number.isNaN(peakBytes[at]));
  return {
    origin: new Date(origin).toISOString(),
    now,
    timeline: thinned(lanes, maxLanes, lengthOf).map((at) => ({
      chunk: at + 1,
      state: stateAt(at),
      submitted: since(submitted(at)) ?? 0,
      started: since(startedAt[at]),
      ended: since(endedAt[at]),
    })),
    progress: [{ at: 0, done: 0 }, ...steps.map((i) => ({ at: since(ends[i]) ?? 0, done: i + 1 }))],
    memory: thinned(measured, maxBars, (at) => peakBytes[at] ?? 0).map((at) => ({
      chunk: at + 1,
      peakBytes: peakBytes[at] ?? 0,
      askedBytes: known(askedBytes[at]) ?? tracked.arrays.get(array[at] ?? 0)?.resources.memoryBytes ?? null,
    })),
    counts: { timeline: lanes.length, progress: ends.length + 1, memory: measured.length },
  };
});
