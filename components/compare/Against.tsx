import { skipToken, useQueries } from '@tanstack/react-query';
import { useSearchParams } from 'next/navigation';
import { figureChoices } from '@/server/model/analysis/figures';
import type { RunView } from '@/server/model/api/views';
import { sum } from '@/server/model/lists';
import { call } from '../data/api';
import { keys } from '../data/client';
import { setParameters } from '../ui/address';
import { Choice } from '../ui/Choice';
import { Mistake } from '../ui/Form';
import { formatCount } from '../ui/format';
import { Placeholder } from '../ui/Placeholder';
import { Section } from '../ui/Section';
import { AgainstChart } from './AgainstChart';
import type { Compared } from './SideBySide';

const hasAxis = ({ shape, columns }: RunView, axis: string) =>
  columns.includes(axis) || shape.some(({ name }) => name === axis);

/** A figure against an axis, with a line for each run and each value of another axis. */
export function Against({ compared }: { compared: Compared[] }) {
  const parameters = useSearchParams();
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
      queryKey: [...keys.details(run.id), 'against', figure, axis, series],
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

  const isOfSeveral = answers.filter(({ data }) => data?.length).length > 1;
  const points = compared.flatMap(({ run }, i) =>
    (answers[i]?.data ?? []).map((point) => ({
      ...point,
      run: run.id,
      line: [hasAxis(run, series) && `${series} ${point.series}`, isOfSeveral && `${run.name} · ${run.id}`]
        .filter(Boolean)
        .join(', '),
    })),
  );
  const title = figures.find(([key]) => key === figure)?.[1] ?? '';
  const leftOut = sum(compared.map(({ profile }) => (figure.startsWith('metric:') && profile.notFinite[title]) || 0));

  return (
    <Section
      title={`${title} against ${axis}`}
      aside={`mean over the chunks that are done${leftOut > 0 ? `, without ${formatCount(leftOut)} NaN or infinite` : ''}`}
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
      {points.length > 0 || answers.some(({ isLoading }) => isLoading) ? (
        <AgainstChart key={`${figure} ${axis} ${series}`} points={points} figure={figure} title={title} axis={axis} />
      ) : (
        <Placeholder title="Nothing to draw yet">
          No chunk that is done has this figure. Choose another, or wait for one.
        </Placeholder>
      )}
    </Section>
  );
}
