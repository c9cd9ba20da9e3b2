import { plural } from '@/server/model/units';
import type { RunView } from '@/server/model/views';
import { formatCount, formatMoment } from '../ui/format';

export const runPath = (run: RunView) => `/runs/${run.id}`;

/** `north · 48 lon × 20 sdate · started 09:12` */
export function describeRun(run: RunView, now: number): string {
  const axes = run.shape.filter(({ length }) => length > 1).map(({ name, length }) => `${formatCount(length)} ${name}`);
  const shape = axes.length > 1 ? axes.join(' × ') : plural(run.total, 'chunk');
  return `${run.cluster} · ${shape} · started ${formatMoment(run.createdAt, now)}`;
}

/** For the browser's tab: `62% · 18 failed · tos-anomaly` */
export function progressTitle({ name, state, counts, total }: RunView): string {
  const progress = state === 'done' ? 'Done' : `${Math.floor((100 * counts.done) / total)}%`;
  const failed = counts.failed > 0 ? [`${formatCount(counts.failed)} failed`] : [];
  return [progress, ...failed, name].join(' · ');
}

function urgency(run: RunView): number {
  if (run.counts.failed > 0 || run.stale || run.notice) return 0;
  return { held: 1, running: 2, failed: 0, killed: 3, done: 3 }[run.state];
}

/** Runs that are equally urgent keep their order. */
export function troubleFirst(runs: RunView[]): RunView[] {
  return runs.toSorted((a, b) => urgency(a) - urgency(b));
}
