import { skipToken, useQueries } from '@tanstack/react-query';
import { useSearchParams } from 'next/navigation';
import { CartesianGrid, type DotItemDotProps, Line, LineChart, Tooltip, XAxis, YAxis } from 'recharts';
import { figureChoices } from '@/server/model/analysis/figures';
import type { RunView } from '@/server/model/api/views';
import { groupBy } from '@/server/model/lists';
import { across, still, Tip, upright } from '../charts/axes';
import { PhaseName, phaseColour } from '../charts/phases';
import { call } from '../data/api';
import { formatOf } from '../run/figures';
import { useGo } from '../shell/ServerDown';
import { setParameters } from '../ui/address';
import { Choice } from '../ui/Choice';
import { Mistake } from '../ui/Form';
import { Section } from '../ui/Section';
import type { Compared } from './SideBySide';

const maxSeries = 8;

const hasAxis = ({ shape, columns }: RunView, axis: string) =>
  columns.includes(axis) || shape.some(({ name }) => name === axis);

/** A figure against an axis, with a line for each run and each value of another axis. */
export function Against({ compared }: { compared: Compared[] }) {
  const parameters = useSearchParams();
  const go = useGo();
  const figures = [...new Map(compared.flatMap(({ profile }) => figureChoices(profile)))];
  const axes = [
    ...new Set(
      compared.flatMap(({ run }) => [
        ...run.shape.filter(({ length }) => length > 1).map(({ name }) => name),
        ...run.columns,
      ]),
    ),
  ];
  const pick = (name: string, among: string[]) => among.find((one) => one === parameters.get(name)) ?? among[0] ?? '';
  const figure = pick(
    'figure',
    figures.map(([key]) => key),
  );
  const axis = pick('axis', axes);
  const others = axes.filter((name) => name !== axis);
  const series = pick('series', ['', ...others]);
  const answers = useQueries({
    queries: compared.map(({ run }) => ({
      queryKey: ['against', run.id, run.state, figure, axis, series],
      // The steps of one run seldom have the same axes.
      queryFn: hasAxis(run, axis)
        ? () =>
            call('GET /runs/{id}/against', {
              params: { id: run.id },
              query: { figure, axis, series: hasAxis(run, series) ? series : null },
            })
        : skipToken,
    })),
  });
  if (axes.length === 0) return null;

  const points = compared.flatMap(({ run }, i) =>
    (answers[i]?.data ?? []).map((point) => ({
      ...point,
      run: run.id,
      line: [compared.length > 1 && `${run.name} · ${run.id}`, hasAxis(run, series) && `${series} ${point.series}`]
        .filter(Boolean)
        .join(', '),
    })),
  );
  const allLines = [...new Set(points.map(({ line }) => line))];
  const lines = allLines.slice(0, maxSeries);
  const isNumeric = points.every(({ x }) => x.trim() !== '' && Number.isFinite(Number(x)));
  const rows = [...groupBy(points, ({ x }) => x)].map(([x, own]) => ({ x: isNumeric ? Number(x) : x, own }));
  if (isNumeric) rows.sort((a, b) => Number(a.x) - Number(b.x));
  type Row = (typeof rows)[number];
  const pointOf = (row: Row, line: string) => row.own.find((point) => point.line === line);
  const format = formatOf(figure);
  const title = figures.find(([key]) => key === figure)?.[1] ?? '';

  return (
    <Section
      title={`${title} against ${axis}`}
      aside={
        allLines.length > maxSeries
          ? `the first ${maxSeries} of ${allLines.length} lines`
          : 'mean over the chunks that are done'
      }
      table={() => [
        ['run', axis, series || 'series', title, 'chunks'],
        ...points.map((point) => [point.run, point.x, point.series, point.mean, point.count]),
      ]}
    >
      <div className="flex flex-wrap gap-x-4 gap-y-2">
        <Choice label="Figure" options={figures} value={figure} onChange={(key) => setParameters({ figure: key })} />
        <Choice
          label="Against"
          options={axes.map((name) => [name, name])}
          value={axis}
          onChange={(name) => setParameters({ axis: name })}
        />
        {others.length > 0 && (
          <Choice
            label="A line for each"
            options={[['', 'run'], ...others.map((name) => [name, name] as const)]}
            value={series}
            onChange={(name) => setParameters({ series: name || null })}
          />
        )}
      </div>
      <Mistake error={answers.find(({ error }) => error)?.error ?? null} />
      <LineChart
        responsive
        data={rows}
        aria-label={`${title} against ${axis}`}
        margin={{ top: 8, right: 16 }}
        style={{ width: '100%', height: 300 }}
      >
        <CartesianGrid vertical={false} stroke="var(--color-line)" />
        <XAxis
          dataKey="x"
          type={isNumeric ? 'number' : 'category'}
          {...(isNumeric && { domain: ['dataMin', 'dataMax'] })}
          {...(isNumeric && rows.length <= 20 && { ticks: rows.map(({ x }) => x) })}
          {...across(axis)}
        />
        <YAxis tickFormatter={format} {...upright} width={72} />
        <Tooltip
          {...still}
          content={({ label }) => (
            <Tip title={`${axis} ${label}`}>
              {rows
                .find(({ x }) => x === label)
                ?.own.slice(0, maxSeries)
                .map(({ line, mean }) => (
                  <span key={line}>
                    {line && `${line}: `}
                    {format(mean)}
                  </span>
                ))}
            </Tip>
          )}
        />
        {lines.map((line) => (
          <Line
            key={line}
            {...still}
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
                    onClick={() => go(`/runs/${point.run}?chunk=${point.chunk}`)}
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
    </Section>
  );
}
