import { useState } from 'react';
import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from 'recharts';
import type { Axis } from '@/server/model/run/axes';
import { formatDuration } from '@/server/model/units';
import type { TimingView } from '@/server/model/api/views';
import { openChunk } from '../run/address';
import { chunkName } from '@/server/model/run/coordinates';
import { Section } from '../ui/Section';
import { Figure } from '../ui/text';
import { across, chunkTicks, inTickOrder, Tip, timeUnit, upright } from './axes';
import { PhaseName, phaseColour, queuePhase } from './phases';

type TimingBar = TimingView['bars'][number];

function BarDetail({ bar, phases, axes }: { bar: TimingBar | undefined; phases: string[]; axes: Axis[] }) {
  if (!bar) return null;
  return (
    <Tip
      title={
        bar.from === bar.to
          ? chunkName(axes, bar.from)
          : `Mean of ${chunkName(axes, bar.from, 30)} to ${chunkName(axes, bar.to, 30)}`
      }
    >
      {phases.map((phase) => (
        <span key={phase} className="flex justify-between gap-4 whitespace-nowrap">
          <PhaseName phases={phases} phase={phase} />
          <Figure value={bar.seconds[phase]} format={formatDuration} />
        </span>
      ))}
    </Tip>
  );
}

interface Props {
  title: string;
  bars: TimingBar[];
  phases: string[];
  /** Otherwise they stand side by side. */
  addsUp: boolean;
  axes: Axis[];
}

export function PhaseChart({ title, bars, phases, addsUp, axes }: Props) {
  // The wait in the queue often dwarfs the work.
  const [hidden, setHidden] = useState([queuePhase]);
  const shown = phases.filter((phase) => !hidden.includes(phase));
  const unit = timeUnit(
    Math.max(...bars.map(({ seconds }) => shown.reduce((total, phase) => total + (seconds[phase] ?? 0), 0))),
  );
  const isBinned = bars.some(({ from, to }) => to > from);

  const ticks = chunkTicks(axes);
  return (
    <Section
      title={title}
      table={() => [
        ['from', 'to', ...phases.map((phase) => `${phase} (s)`)],
        ...bars.map(({ from, to, seconds }) => [from, to, ...phases.map((phase) => seconds[phase])]),
      ]}
      aside={isBinned ? 'each bar is a mean of neighbouring chunks' : 'click a bar to open its chunk'}
    >
      <div role="group" aria-label="Phases in the chart" className="flex flex-wrap gap-x-4 gap-y-1 text-xs">
        {phases.map((phase) => (
          <label key={phase} className="flex h-6 max-w-full cursor-pointer items-center gap-1.5">
            <input
              type="checkbox"
              style={{ accentColor: phaseColour(phases, phase) }}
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
        data={inTickOrder(axes, bars, ({ from }) => from)}
        aria-label={title}
        barCategoryGap={bars.length > 100 ? 0 : '12%'}
        maxBarSize={48}
        style={{ width: '100%', height: 260 }}
      >
        <CartesianGrid vertical={false} stroke="var(--color-line)" />
        <XAxis dataKey="from" tickFormatter={ticks.format} {...across(ticks.name)} />
        <YAxis unit={` ${unit.name}`} {...upright} />
        <Tooltip
          isAnimationActive={false}
          cursor={{ fill: 'var(--color-wash)' }}
          content={({ label }) => (
            <BarDetail bar={bars.find(({ from }) => from === label)} phases={phases} axes={axes} />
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
            fill={phaseColour(phases, phase)}
            isAnimationActive={false}
            cursor="pointer"
            onClick={({ payload }) => openChunk((payload as TimingBar).from)}
          />
        ))}
      </BarChart>
    </Section>
  );
}
