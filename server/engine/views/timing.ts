/** What the Timing tab draws. A large run is thinned to a few hundred marks. */
import { hasEnded } from '../../model/attempt/attempt';
import type { CourseView } from '../../model/api/chart-views';
import { stateOfCell } from '../../model/attempt/states';
import { round } from '../../model/analysis/statistics';
import type { TimingView } from '../../model/api/views';
import type { TrackedRun } from '../runs/tracked-run';
import { figuresOf, known, namedAt, positions, successful, valuesAt } from './figures';
import { spanOf } from './profile';
import { rateLimited } from './rate-limited';

const maxBars = 400;
const maxLanes = 200;

/** At most this many groups of neighbours. */
function bins(places: Uint32Array, most: number): Uint32Array[] {
  const width = Math.ceil(places.length / most);
  return Array.from({ length: Math.ceil(places.length / width) || 0 }, (_, i) =>
    places.subarray(i * width, (i + 1) * width),
  );
}

/** One of each few neighbours: the one that matters most. */
const thinned = (places: Uint32Array, most: number, weigh: (at: number) => number) =>
  bins(places, most).map((few) => few.reduce((a, b) => (weigh(b) > weigh(a) ? b : a)));

export const timing = rateLimited(async (tracked: TrackedRun): Promise<TimingView> => {
  const figures = await figuresOf(tracked);
  const done = successful(figures);
  const bars = bins(done, maxBars).map((bin) => {
    const means = namedAt(figures.phases, bin).map(
      ([name, values]) => [name, round(valuesAt(values, bin).reduce((a, b) => a + b) / bin.length)] as const,
    );
    return { from: (bin[0] ?? 0) + 1, to: (bin.at(-1) ?? 0) + 1, seconds: Object.fromEntries(means) };
  });
  return { phases: namedAt(figures.phases, done).map(([name]) => name), bars };
});

export const course = rateLimited(async (tracked: TrackedRun): Promise<CourseView> => {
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
  };
});
