import type { ReactNode } from 'react';
import type { Axis } from '@/server/model/run/axes';
import { briefLabel, sampleOf } from '@/server/model/run/brief';
import { firstMember } from '@/server/model/run/naming';
import { isSparse } from '@/server/model/run/sparse';
import { formatMetric } from '@/server/model/analysis/metrics';
import { formatDuration, formatSize } from '@/server/model/units';
import type { ChunkView } from '@/server/model/api/views';
import { RunTime } from '../../chunk/RunTime';
import { StateLabel } from '../../states/StateLabel';
import { Figure, Unknown } from '../../ui/text';
import { namingAxes, positionAlong, type VaryingAxis } from '@/server/model/run/coordinates';

export interface Column {
  /** What the server sorts by. */
  key: string;
  title: string;
  width: number;
  isFigure?: boolean;
  render: (chunk: ChunkView) => ReactNode;
}

const latest = (chunk: ChunkView) => chunk.attempts.at(-1);

const maxValueLength = 50;
const characterWidth = 7;

/** As wide as its values. Long ones, such as commands, show what tells them apart. */
function axisColumn(along: VaryingAxis): Column {
  const { axis } = along;
  const member = firstMember(axis);
  const longest = Math.min(maxValueLength, Math.max(...sampleOf(member).map(({ length }) => length)));
  return {
    key: `axis:${axis.name}`,
    title: axis.name,
    width: Math.max(84, characterWidth * longest + 16),
    render: ({ at, index }) => (
      <span title={at[axis.name]}>{briefLabel(member, positionAlong(along, index), maxValueLength)}</span>
    ),
  };
}

/** A grid with holes is stored as one axis. */
const withMembers = (along: VaryingAxis): VaryingAxis[] =>
  isSparse(along.axis) ? along.axis.members.map((axis) => ({ ...along, axis })) : [along];

/** The columns after the chunk's number. Figures are those of the latest attempt. */
export function columnsOf(axes: Axis[], further: string[], phases: string[], metrics: string[]): Column[] {
  return [
    ...namingAxes(axes).flatMap(withMembers).map(axisColumn),
    ...further.map(
      (name): Column => ({
        key: `axis:${name}`,
        title: name,
        width: 120,
        render: ({ at }) => <span title={at[name]}>{at[name]}</span>,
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
        render: (chunk) => {
          const value = latest(chunk)?.metrics[metric];
          return <Figure value={value === undefined ? null : Number(value)} format={formatMetric} />;
        },
      }),
    ),
  ];
}
