import Link from 'next/link';
import { useState } from 'react';
import { CartesianGrid, type DotItemDotProps, Line, LineChart, Tooltip, XAxis, YAxis } from 'recharts';
import type { AgainstView } from '@/server/model/api/chart-views';
import { groupBy } from '@/server/model/lists';
import { briefLabel } from '@/server/model/run/brief';
import { plural } from '@/server/model/units';
import { noAnimation, Tip, xAxisProps, yAxisProps } from '../charts/axes';
import { PhaseName, phaseColour } from '../charts/phases';
import { formatAmong } from '../run/figures';
import { useGo } from '../shell/ServerDown';
import { formatCount } from '../ui/format';

type Point = AgainstView[number] & { run: string; line: string };

const maxLines = 12;
const maxTicks = 20;
const maxTickLength = 14;

const pathOf = (run: string, chunk: number) => `/runs/${run}?chunk=${chunk}`;

/** Numbers lie along a scale, a logarithmic one if they crowd at its start, as learning rates do. */
function scaleOf(name: string, labels: string[]) {
  if (!labels.every((label) => label.trim() !== '' && Number.isFinite(Number(label)))) {
    const axis = { kind: 'values', name, values: labels } as const;
    const tickFormatter = (label: string) => briefLabel(axis, labels.indexOf(label), maxTickLength);
    return { ...xAxisProps(name), type: 'category', tickFormatter, minTickGap: 8 } as const;
  }
  const numbers = labels.map(Number).sort((a, b) => a - b);
  const least = numbers[0] ?? 0;
  const middle = numbers[(numbers.length - 1) >> 1] ?? 0;
  const most = numbers.at(-1) ?? 0;
  const isLog = least > 0 && middle < most / 8 && numbers.length > 2;
  return {
    ...xAxisProps(isLog ? `${name}, on a log scale` : name),
    type: 'number' as const,
    scale: isLog ? ('log' as const) : ('linear' as const),
    domain: [least, most],
    ticks: numbers.length <= maxTicks ? numbers : undefined,
  };
}

/** A mean is no one chunk, so a click on it offers them all. */
function ChunksOf({ point: { run, x, line, count, chunks }, axis }: { point: Point; axis: string }) {
  return (
    <p role="status" className="flex flex-wrap items-center gap-x-2.5 text-xs">
      <span className="text-muted wrap-anywhere">
        At {axis} {x}
        {line && `, ${line}`}, the mean is of {plural(count, 'chunk')}:
      </span>
      {chunks.map((chunk) => (
        <Link key={chunk} href={pathOf(run, chunk)} prefetch={false} className="min-w-6 leading-6 underline">
          #{chunk}
        </Link>
      ))}
      {count > chunks.length && <span className="text-muted">and {formatCount(count - chunks.length)} more</span>}
    </p>
  );
}

export function AgainstChart({
  points,
  figure,
  title,
  axis,
}: {
  points: Point[];
  figure: string;
  title: string;
  axis: string;
}) {
  const go = useGo();
  const [clicked, setClicked] = useState<Point | null>(null);
  const allLines = [...new Set(points.map(({ line }) => line))];
  const lines = allLines.slice(0, maxLines);
  const drawn = points.filter(({ line }) => lines.includes(line));
  const byLabel = groupBy(drawn, ({ x }) => x);
  const scale = scaleOf(axis, [...byLabel.keys()]);
  const rows = [...byLabel].map(([x, own]) => ({ x: scale.type === 'number' ? Number(x) : x, own }));
  if (scale.type === 'number') rows.sort((a, b) => Number(a.x) - Number(b.x));
  type Row = (typeof rows)[number];
  const pointOf = (row: Row, line: string) => row.own.find((point) => point.line === line);
  const format = formatAmong(
    figure,
    drawn.map(({ mean }) => mean),
  );
  const chosen = drawn.find(({ x, line }) => x === clicked?.x && line === clicked.line);
  const open = (point: Point) => (point.count === 1 ? go(pathOf(point.run, point.chunk)) : setClicked(point));

  return (
    <>
      <LineChart
        responsive
        data={rows}
        aria-label={`${title} against ${axis}`}
        margin={{ top: 8, right: 16 }}
        style={{ width: '100%', height: 'max(300px, 38vh)' }}
      >
        <CartesianGrid vertical={false} stroke="var(--color-line)" />
        <XAxis dataKey="x" padding={{ left: 16, right: 16 }} {...scale} />
        {/* Scores may differ only in their fourth digit, and from zero would make one flat line. */}
        <YAxis
          tickFormatter={format}
          domain={[figure.startsWith('metric:') ? 'auto' : 0, 'auto']}
          {...yAxisProps}
          width={72}
        />
        <Tooltip
          {...noAnimation}
          content={({ label }) => (
            <Tip title={`${axis} ${label}`}>
              {rows
                .find(({ x }) => x === label)
                ?.own.map(({ line, mean, count }) => (
                  <span key={line}>
                    {line && `${line}: `}
                    {format(mean)} {count > 1 && <span className="text-muted">over {plural(count, 'chunk')}</span>}
                  </span>
                ))}
            </Tip>
          )}
        />
        {lines.map((line) => (
          <Line
            key={line}
            {...noAnimation}
            dataKey={(row: Row) => pointOf(row, line)?.mean}
            connectNulls
            stroke={phaseColour(lines, line)}
            strokeWidth={2}
            activeDot={false}
            dot={({ cx, cy, payload, index }: DotItemDotProps) => {
              const point = pointOf(payload as Row, line);
              return (
                point && (
                  <circle
                    key={index}
                    cx={cx}
                    cy={cy}
                    r={rows.length > 60 ? 2 : 4}
                    fill={phaseColour(lines, line)}
                    cursor="pointer"
                    onClick={() => open(point)}
                  />
                )
              );
            }}
          />
        ))}
      </LineChart>
      <div className="flex flex-wrap gap-x-5 gap-y-1 text-xs empty:hidden">
        {lines.filter(Boolean).map((line) => (
          <PhaseName key={line} phases={lines} phase={line} />
        ))}
      </div>
      {allLines.length > maxLines && (
        <p className="caption">
          This shows the first {maxLines} of {formatCount(allLines.length)} lines. The CSV has them all.
        </p>
      )}
      {chosen && <ChunksOf point={chosen} axis={axis} />}
    </>
  );
}
