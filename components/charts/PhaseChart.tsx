import { useState } from 'react';
import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from 'recharts';
import type { Axis } from '@/server/model/run/axes';
import { formatDuration } from '@/server/model/units';
import type { TimingView } from '@/server/model/api/chart-views';
import { call } from '../data/api';
import { everyRowOf } from '../data/details';
import { openChunk } from '../run/address';
import { chunkName } from '@/server/model/run/coordinates';
import { Section } from '../ui/Section';
import { Figure } from '../ui/text';
import { chunkTicks, inTickOrder, timeUnit, Tip, xAxisProps, yAxisProps } from './axes';
import { PhaseName, phaseColour, queuePhase } from './phases';

/** Each bar is one chunk, so that a straggler keeps its height and a click opens it. */
const barsOf = ({ bars }: TimingView) => bars.map(({ from, seconds, slowest }) => slowest ?? { chunk: from, seconds });

type TimingBar = ReturnType<typeof barsOf>[number];

interface Props {
  title: string;
  run: string;
  timing: TimingView;
  phases: string[];
  phaseOrder: string[];
  /** Otherwise they stand side by side. */
  addsUp: boolean;
  axes: Axis[];
}

function BarDetail({
  bar,
  phases,
  phaseOrder,
  axes,
}: { bar?: TimingBar } & Pick<Props, 'phases' | 'phaseOrder' | 'axes'>) {
  if (!bar) return null;
  return (
    <Tip title={chunkName(axes, bar.chunk)}>
      {phases.map((phase) => (
        <span key={phase} className="flex justify-between gap-4 whitespace-nowrap">
          <PhaseName phases={phaseOrder} phase={phase} />
          <Figure value={bar.seconds[phase]} format={formatDuration} />
        </span>
      ))}
    </Tip>
  );
}

export function PhaseChart({ title, run, timing, phases, phaseOrder, addsUp, axes }: Props) {
  const bars = barsOf(timing);
  // The wait in the queue often dwarfs the work.
  const [hidden, setHidden] = useState([queuePhase]);
  const shown = phases.filter((phase) => !hidden.includes(phase));
  const unit = timeUnit(
    Math.max(...bars.map(({ seconds }) => shown.reduce((total, phase) => total + (seconds[phase] ?? 0), 0))),
  );
  const tableOf = (view: TimingView) => [
    ['chunk', ...phases.map((phase) => `${phase} (s)`)],
    ...barsOf(view).map(({ chunk, seconds }) => [chunk, ...phases.map((phase) => seconds[phase])]),
  ];

  const ticks = chunkTicks(axes);
  return (
    <Section
      title={title}
      table={() => tableOf(timing)}
      cap={{
        shown: bars.length,
        total: timing.count,
        which: 'done chunks: the slowest of each few neighbours',
        every: async () => tableOf(await call('GET /runs/{id}/timing', everyRowOf(run))),
      }}
      aside="click a bar to open its chunk"
    >
      <div role="group" aria-label="Phases in the chart" className="flex flex-wrap gap-x-4 gap-y-1 text-xs">
        {phases.map((phase) => (
          <label key={phase} className="flex h-6 max-w-full cursor-pointer items-center gap-1.5">
            <input
              type="checkbox"
              style={{ accentColor: phaseColour(phaseOrder, phase) }}
              checked={shown.includes(phase)}
              onChange={({ target }) =>
                setHidden(target.checked ? hidden.filter((name) => name !== phase) : [...hidden, phase])
              }
            />
            <span className="truncate">{phase}</span>
          </label>
        ))}
      </div>
      <BarChart
        responsive
        data={inTickOrder(axes, bars, ({ chunk }) => chunk)}
        aria-label={title}
        barCategoryGap={bars.length > 100 ? 0 : '12%'}
        maxBarSize={48}
        style={{ width: '100%', height: 260 }}
      >
        <CartesianGrid vertical={false} stroke="var(--color-line)" />
        <XAxis dataKey="chunk" tickFormatter={ticks.format} {...xAxisProps(ticks.name)} />
        <YAxis unit={` ${unit.name}`} {...yAxisProps} />
        <Tooltip
          isAnimationActive={false}
          cursor={{ fill: 'var(--color-wash)' }}
          content={({ label }) => (
            <BarDetail
              bar={bars.find(({ chunk }) => chunk === label)}
              phases={phases}
              phaseOrder={phaseOrder}
              axes={axes}
            />
          )}
        />
        {phases.map((phase) => (
          <Bar
            key={phase}
            name={phase}
            hide={hidden.includes(phase)}
            // A function, because Recharts would read a name with a dot as a path.
            dataKey={(bar: TimingBar) => (bar.seconds[phase] ?? 0) / unit.seconds}
            stackId={addsUp ? 'phases' : undefined}
            fill={phaseColour(phaseOrder, phase)}
            isAnimationActive={false}
            cursor="pointer"
            onClick={({ payload }) => openChunk((payload as TimingBar).chunk)}
          />
        ))}
      </BarChart>
    </Section>
  );
}
