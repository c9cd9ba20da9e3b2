import { plural } from '@/server/model/units';
import type { RunView } from '@/server/model/api/views';
import { mergesOf } from '../steps/members';
import { formatCount, formatMoment, formatRoughly } from '../ui/format';

export const runPath = (run: RunView) => `/runs/${run.id}`;

/** `48 lon × 20 sdate` */
export const describeAxes = (shape: RunView['shape']) =>
  shape.map(({ name, length }) => `${formatCount(length)} ${name}`).join(' × ');

export function describeShape({ shape, total, steps }: RunView): string {
  if (steps) return `${plural(steps.length, 'step')} · ${plural(total, 'chunk')}`;
  const axes = shape.filter(({ length }) => length > 1);
  if (axes.length < 2) return plural(total, 'chunk');
  // "16 x × 12 y" is hard to read.
  if (axes.some(({ name }) => name === 'x'))
    return `${axes.map(({ length }) => formatCount(length)).join(' × ')} chunks`;
  return describeAxes(axes);
}

/** `north · 48 lon × 20 sdate · started 09:12` */
export function describeRun(run: RunView, now: number): string {
  return `${run.cluster} · ${describeShape(run)} · started ${formatMoment(run.startedAt, now)}`;
}

/** Nothing of it is left to go on, so no button is about to come or go. */
export const hasEnded = ({ state, stall }: RunView) => state !== 'running' && state !== 'held' && !stall;

/** Skipped chunks are not work that is left, nor work that was done. */
export const chunksToDo = ({ total, counts }: RunView) => total - counts.skipped;

export const describeDone = (run: RunView) => `${formatCount(run.counts.done)} of ${formatCount(chunksToDo(run))} done`;

export function describeTimeLeft(
  { seconds, isPartial }: NonNullable<RunView['timeLeft']>,
  atLeast = 'at least',
): string {
  return `${isPartial ? `${atLeast} ` : ''}${formatRoughly(seconds)} left`;
}

/** For the browser's tab: `62% · 18 failed · tos-anomaly` */
export function progressTitle(run: RunView): string {
  const { name, state, counts } = run;
  const progress = state === 'done' ? 'Done' : `${Math.floor((100 * counts.done) / (chunksToDo(run) || 1))}%`;
  const failed = counts.failed > 0 ? [`${formatCount(counts.failed)} failed`] : [];
  const hasMergeFailed = mergesOf(run).some((merge) => merge.counts.failed > 0);
  return [progress, ...failed, ...(hasMergeFailed ? ['merge failed'] : []), name].join(' · ');
}

/** Its notice says no more than that it waits for another run. */
export const onlyAwaits = ({ awaits, notice }: RunView) =>
  awaits !== undefined && notice?.includes(`(${awaits.id})`) === true;

function urgency(run: RunView): number {
  if (run.counts.failed > 0 || run.stale || (run.notice && !onlyAwaits(run)) || run.setupFailure) return 0;
  return { held: 1, running: 2, failed: 0, killed: 3, done: 3 }[run.state];
}

/** Runs that are equally urgent keep their order. */
export function troubleFirst(runs: RunView[]): RunView[] {
  return runs.toSorted((a, b) => urgency(a) - urgency(b));
}

export const runStateWords: Record<RunView['state'], string> = {
  running: 'Running',
  held: 'On hold',
  failed: 'Failed',
  killed: 'Stopped',
  done: 'Finished',
};
