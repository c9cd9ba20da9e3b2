import type { ReactNode } from 'react';
import type { Axis } from '@/server/model/run/axes';
import { formatMetric } from '@/server/model/analysis/metrics';
import { formatDuration, formatSize } from '@/server/model/units';
import type { ChunkView } from '@/server/model/api/views';
import { RunTime } from '../../chunk/RunTime';
import { StateLabel } from '../../states/StateLabel';
import { Figure, Unknown } from '../../ui/text';
import { varyingAxes } from '@/server/model/run/coordinates';

export interface Column {
  /** What the server sorts by. */
  key: string;
  title: string;
  width: number;
  isFigure?: boolean;
  render: (chunk: ChunkView) => ReactNode;
}

const latest = (chunk: ChunkView) => chunk.attempts.at(-1);

/** The columns after the chunk's number. Figures are those of the latest attempt. */
export function columnsOf(axes: Axis[], further: string[], phases: string[], metrics: string[]): Column[] {
  return [
    ...[...varyingAxes(axes).map(({ axis }) => axis.name), ...further].map(
      (name): Column => ({
        key: `axis:${name}`,
        title: name,
        width: further.includes(name) ? 120 : 84,
        render: ({ at }) => at[name],
      }),
    ),
    {
      key: 'state',
      title: 'State',
      width: 180,
      render: ({ state, cause }) => <StateLabel state={state} cause={cause} />,
    },
    { key: 'node', title: 'Node', width: 96, render: (chunk) => latest(chunk)?.node ?? <Unknown /> },
    { key: 'attempts', title: 'Tries', width: 60, isFigure: true, render: ({ attempts }) => attempts.length },
    {
      key: 'duration',
      title: 'Ran',
      width: 96,
      isFigure: true,
      render: (chunk) => <RunTime attempt={latest(chunk)} />,
    },
    {
      key: 'memory',
      title: 'Memory',
      width: 84,
      isFigure: true,
      render: (chunk) => <Figure value={latest(chunk)?.peakBytes} format={formatSize} />,
    },
    ...phases.map(
      (phase): Column => ({
        key: `phase:${phase}`,
        title: phase,
        width: 96,
        isFigure: true,
        render: (chunk) => <Figure value={latest(chunk)?.phases[phase]} format={formatDuration} />,
      }),
    ),
    ...metrics.map(
      (metric): Column => ({
        key: `metric:${metric}`,
        title: metric,
        width: Math.max(96, 8 * metric.length + 24),
        isFigure: true,
        render: (chunk) => <Figure value={latest(chunk)?.metrics[metric]} format={formatMetric} />,
      }),
    ),
  ];
}
