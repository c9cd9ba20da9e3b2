import { useState } from 'react';
import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from 'recharts';
import type { Axis } from '@/server/model/axes';
import { formatDuration } from '@/server/model/units';
import type { TimingView } from '@/server/model/views';
import { openChunk } from '../run/address';
import { chunkName } from '@/server/model/coordinates';
import { Section } from '../ui/Section';
import { Figure } from '../ui/text';
import { PhaseName, phaseColour, queuePhase } from './phases';

type TimingBar = TimingView['bars'][number];

const tick = { fill: 'var(--color-muted)', fontSize: 11 };

/** The axis counts in the unit that suits the tallest bar, so that its ticks are round. */
function unitFor(bars: TimingBar[], phases: string[]) {
  const tallest = Math.max(...bars.map(({ seconds }) => phases.reduce((sum, phase) => sum + (seconds[phase] ?? 0), 0)));
  if (tallest >= 3 * 3600) return { name: 'h', seconds: 3600 };
  return tallest >= 180 ? { name: 'min', seconds: 60 } : { name: 's', seconds: 1 };
}

function BarDetail({ bar, phases, axes }: { bar: TimingBar | undefined; phases: string[]; axes: Axis[] }) {
  if (!bar) return null;
  return (
    <div className="floating flex max-w-72 flex-col gap-1 px-2.5 py-2 text-xs">
      <b className="truncate font-semibold">
        {bar.from === bar.to ? chunkName(axes, bar.from) : `Mean of chunks ${bar.from} to ${bar.to}`}
      </b>
      {phases.map((phase) => (
        <span key={phase} className="flex justify-between gap-4 whitespace-nowrap">
          <PhaseName phases={phases} phase={phase} />
          <Figure value={bar.seconds[phase]} format={formatDuration} />
        </span>
      ))}
    </div>
  );
}

export function PhaseChart({ timing: { phases, bars }, axes }: { timing: TimingView; axes: Axis[] }) {
  // The wait in the queue often dwarfs the work.
  const [hidden, setHidden] = useState([queuePhase]);
  const shown = phases.filter((phase) => !hidden.includes(phase));
  const unit = unitFor(bars, shown);
  const isBinned = bars.some(({ from, to }) => to > from);

  return (
    <Section
      title="Phases per chunk"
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
        data={bars}
        aria-label="Phases per chunk"
        barCategoryGap={bars.length > 100 ? 0 : '12%'}
        maxBarSize={48}
        style={{ width: '100%', height: 260 }}
      >
        <CartesianGrid vertical={false} stroke="var(--color-line)" />
        <XAxis
          dataKey="from"
          tick={tick}
          tickLine={false}
          minTickGap={28}
          stroke="var(--color-line)"
          height={36}
          label={{ value: 'chunk', position: 'insideBottom', ...tick }}
        />
        <YAxis unit={` ${unit.name}`} tick={tick} tickLine={false} axisLine={false} width={52} />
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
            stackId="phases"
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
