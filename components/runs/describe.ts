import { plural } from '@/server/model/units';
import type { RunView } from '@/server/model/api/views';
import { formatCount, formatMoment } from '../ui/format';

export const runPath = (run: RunView) => `/runs/${run.id}`;

function describeShape({ shape, total }: RunView): string {
  const axes = shape.filter(({ length }) => length > 1);
  if (axes.length < 2) return plural(total, 'chunk');
  // "16 x × 12 y" is hard to read.
  if (axes.some(({ name }) => name === 'x'))
    return `${axes.map(({ length }) => formatCount(length)).join(' × ')} chunks`;
  return axes.map(({ name, length }) => `${formatCount(length)} ${name}`).join(' × ');
}

/** `north · 48 lon × 20 sdate · started 09:12` */
export function describeRun(run: RunView, now: number): string {
  return `${run.cluster} · ${describeShape(run)} · started ${formatMoment(run.startedAt, now)}`;
}

/** For the browser's tab: `62% · 18 failed · tos-anomaly` */
export function progressTitle({ name, state, counts, total }: RunView): string {
  const progress = state === 'done' ? 'Done' : `${Math.floor((100 * counts.done) / total)}%`;
  const failed = counts.failed > 0 ? [`${formatCount(counts.failed)} failed`] : [];
  return [progress, ...failed, name].join(' · ');
}

function urgency(run: RunView): number {
  if (run.counts.failed > 0 || run.stale || run.notice || run.setupFailure) return 0;
  return { held: 1, running: 2, failed: 0, killed: 3, done: 3 }[run.state];
}

/** Runs that are equally urgent keep their order. */
export function troubleFirst(runs: RunView[]): RunView[] {
  return runs.toSorted((a, b) => urgency(a) - urgency(b));
}
