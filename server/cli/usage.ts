/** What a run has used, for `status` and `profile`. */
import type { CostView, UsageFigure, UsageView } from '../model/api/cost-views';
import { busyBasis, describeLack, figureOf, formatHours, formatShare } from '../model/usage/text';
import { table } from './output';

function described(usage: UsageView, name: UsageFigure, unit = ''): string | null {
  const [figure, lack] = [figureOf(usage, name), describeLack(usage.lacking?.[name])];
  return figure && `${figure}${unit}${lack ? ` (${lack})` : ''}`;
}

/** Null before anything has run. */
export function usageLine(usage: UsageView): string | null {
  if (usage.coreSeconds === 0 && usage.cpuSeconds === 0) return null;
  const parts = [
    described(usage, 'coreSeconds', ' core-hours') ?? 'core-hours not known',
    described(usage, 'cpuSeconds', ' CPU-hours') ?? 'CPU-hours not known',
    usage.gpuSeconds && described(usage, 'gpuSeconds', ' GPU-hours'),
    usage.lostCoreSeconds && described(usage, 'lostCoreSeconds', ' core-hours in tries that did not succeed'),
  ];
  return `Used: ${parts.filter(Boolean).join(', ')}`;
}

export function costTable(cost: CostView): string {
  const { usage, busy, expectedCoreSeconds, isOver } = cost;
  const rows: [string, string | null][] = [
    ['core-hours', described(usage, 'coreSeconds')],
    ['  in tries that did not succeed', described(usage, 'lostCoreSeconds')],
    ['CPU-hours', described(usage, 'cpuSeconds')],
    ['CPUs busy', busy && `${formatShare(busy.share)} ${busyBasis(cost) ?? ''}`.trim()],
    ['GPU-hours', described(usage, 'gpuSeconds')],
  ];
  if (!isOver)
    rows.splice(2, 0, [
      '  expected at the end',
      expectedCoreSeconds === null ? null : formatHours(expectedCoreSeconds),
    ]);
  return table([['COST', 'USED'], ...rows.map(([name, value]) => [name, value ?? 'not known'])]);
}
