import type { ReactNode } from 'react';
import type { ProfileView } from '@/server/model/api/profile-views';
import type { ChunkView } from '@/server/model/api/views';
import { type Axis, membersOf, type PlainAxis } from '@/server/model/run/axes';
import { briefLabel, sampleOf } from '@/server/model/run/brief';
import { namingAxes, positionAlong, type VaryingAxis } from '@/server/model/run/coordinates';
import { namingMembers } from '@/server/model/run/naming';
import { shortened } from '@/server/model/text';
import { formatDuration, formatSize } from '@/server/model/units';
import { RunTime } from '../../chunk/RunTime';
import { OddMark } from '../../states/OddMark';
import { describeState, StateLabel } from '../../states/StateLabel';
import { Figure, Unknown } from '../../ui/text';
import { textWidth } from '../../ui/textWidth';
import { formatAmong } from '../figures';

interface Cells {
  /** Of the widest. */
  width: number;
  render: (chunk: ChunkView) => ReactNode;
}

export interface Column {
  /** What the server sorts by. */
  key: string;
  title: string;
  isFigure?: boolean;
  /** Of a chunk's values: whether it goes by this one. */
  isName?: boolean;
  /** Suits its cells to the rows at hand. `most` is the characters that a long value may take. */
  fit: (rows: readonly ChunkView[], most: number) => Cells;
}

const latest = (chunk: ChunkView) => chunk.attempts.at(-1);

const fontSize = 13.5;
const markWidth = 20;
const maxMeasured = 30;
const maxFurtherLength = 24;

const widthOf = (texts: readonly string[]) => textWidth([...new Set(texts)], fontSize);

/** Long values, such as commands and paths, show what tells them apart. */
function valueCells(
  axis: PlainAxis,
  positionOf: (chunk: ChunkView) => number,
  rows: readonly ChunkView[],
  most: number,
): Cells {
  const labelOf = (chunk: ChunkView) => briefLabel(axis, positionOf(chunk), most);
  // To shorten them all properly would take too long, so most are only cut.
  const labels = [...sampleOf(axis).map((value) => shortened(value, most)), ...rows.slice(0, maxMeasured).map(labelOf)];
  return { width: widthOf(labels), render: (chunk) => <span title={chunk.at[axis.name]}>{labelOf(chunk)}</span> };
}

const axisColumn = (along: VaryingAxis, member: PlainAxis): Column => ({
  key: `axis:${member.name}`,
  title: member.name,
  isName: namingMembers(along.axis).includes(member),
  fit: (rows, most) => valueCells(member, ({ index }) => positionAlong(along, index), rows, most),
});

/** Of these, the page knows only the values in the rows at hand. */
const furtherColumn = (name: string): Column => ({
  key: `axis:${name}`,
  title: name,
  isName: false,
  fit(rows, most) {
    const values = [...new Set(rows.map(({ at }) => at[name] ?? ''))];
    const positionOf = ({ at }: ChunkView) => values.indexOf(at[name] ?? '');
    return valueCells({ kind: 'values', name, values }, positionOf, rows, Math.min(most, maxFurtherLength));
  },
});

const figureColumn = (key: string, title: string, widest: string, render: Cells['render']): Column => ({
  key,
  title,
  isFigure: true,
  fit: () => ({ width: widthOf([widest]), render }),
});

const metricColumn = (name: string): Column => ({
  key: `metric:${name}`,
  title: name,
  isFigure: true,
  fit(rows) {
    const values = rows.flatMap((chunk) => latest(chunk)?.metrics[name] ?? []).map(Number);
    const format = formatAmong(`metric:${name}`, values);
    return {
      width: widthOf(values.map(format)) + (values.every(Number.isFinite) ? 0 : markWidth),
      render(chunk) {
        const value = latest(chunk)?.metrics[name];
        if (value === undefined) return <Unknown />;
        if (typeof value === 'number') return <span title={String(value)}>{format(value)}</span>;
        return (
          <b className="flex items-center justify-end gap-1.5 font-semibold">
            <OddMark />
            {format(Number(value))}
          </b>
        );
      },
    };
  },
});

const stateColumn: Column = {
  key: 'state',
  title: 'State',
  fit: (rows) => ({
    width: markWidth + widthOf(['finishing', ...rows.map(({ state, cause }) => describeState(state, cause))]),
    render: ({ state, cause }) => <StateLabel state={state} cause={cause} />,
  }),
};

const nodeColumn: Column = {
  key: 'node',
  title: 'Node',
  fit: (rows) => ({
    width: widthOf(rows.map((chunk) => latest(chunk)?.node ?? '')),
    render: (chunk) => latest(chunk)?.node ?? <Unknown />,
  }),
};

const longTime = '00 min 00 s';

/** The columns after the chunk's number. What a chunk found goes before how it ran. Figures are of its latest attempt. */
export function columnsOf(axes: Axis[], further: string[], profile: ProfileView | undefined): Column[] {
  const known = namingAxes(axes).flatMap((along) => membersOf(along.axis).map((member) => axisColumn(along, member)));
  return [
    ...known,
    ...further.filter((name) => !known.some(({ title }) => title === name)).map(furtherColumn),
    stateColumn,
    ...(profile?.metricNames ?? []).map(metricColumn),
    figureColumn('duration', 'Ran', longTime, (chunk) => <RunTime attempt={latest(chunk)} />),
    figureColumn('memory', 'Memory', '000.0 MB', (chunk) => (
      <Figure value={latest(chunk)?.peakBytes} format={formatSize} />
    )),
    figureColumn('attempts', 'Tries', '00', ({ attempts }) => attempts.length),
    nodeColumn,
    ...Object.keys(profile?.phases ?? {}).map((phase) =>
      figureColumn(`phase:${phase}`, phase, longTime, (chunk) => (
        <Figure value={latest(chunk)?.phases[phase]} format={formatDuration} />
      )),
    ),
  ];
}
