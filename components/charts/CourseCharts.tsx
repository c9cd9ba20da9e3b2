/** A run over time: its timeline and its progress. */
import {
  Bar,
  BarChart,
  type BarShapeProps,
  CartesianGrid,
  Line,
  LineChart,
  Rectangle,
  Tooltip,
  XAxis,
  YAxis,
} from 'recharts';
import type { Axis } from '@/server/model/run/axes';
import type { CourseView } from '@/server/model/api/chart-views';
import { chunkName } from '@/server/model/run/coordinates';
import type { RunView } from '@/server/model/api/views';
import { openChunk } from '../run/address';
import { colourVariable } from '../states/looks';
import { Section } from '../ui/Section';
import { textWidth } from '../ui/textWidth';
import { chunkTicks, inTickOrder, noAnimation, tick, ticksUpTo, timeUnit, Tip, xAxisProps, yAxisProps } from './axes';
import { describeLane, type Lane, lanesOf, partOfCourse } from './lanes';
import { queueColour } from './phases';

/** Below this, every lane has room for its label. */
const maxHeight = 340;

export function Timeline({ run, course, now, axes }: { run: string; course: CourseView; now: number; axes: Axis[] }) {
  const lanes = inTickOrder(axes, lanesOf(course.timeline, now), ({ chunk }) => chunk);
  const length = Math.max(1, ...lanes.map(({ end }) => end));
  const unit = timeUnit(length);
  const span = (from: number, to: number) => [from / unit.seconds, Math.max(from, to) / unit.seconds];
  const height = Math.min(maxHeight, 70 + 14 * lanes.length);
  const { format } = chunkTicks(axes);
  const labels = lanes.map(({ chunk }) => format(chunk));
  const labelWidth = Math.max(yAxisProps.width, textWidth(labels, tick.fontSize) + 12);
  const open = ({ payload }: { payload?: unknown }) => openChunk((payload as Lane).chunk);
  const detail = (lane: Lane | undefined) =>
    lane && <Tip title={chunkName(axes, lane.chunk)}>{describeLane(lane)}</Tip>;
  return (
    <Section
      title="Timeline"
      aside="grey is the wait in the queue"
      {...partOfCourse(run, course, 'timeline', ({ timeline }) => [
        ['chunk', 'state', 'submitted (s)', 'started (s)', 'ended (s)'],
        ...timeline.map(({ chunk, state, submitted, started, ended }) => [chunk, state, submitted, started, ended]),
      ])}
    >
      <BarChart
        responsive
        layout="vertical"
        data={lanes}
        aria-label="Timeline"
        barCategoryGap={lanes.length > 60 ? 0 : '15%'}
        style={{ width: '100%', height }}
      >
        <CartesianGrid horizontal={false} stroke="var(--color-line)" />
        <XAxis
          type="number"
          domain={[0, length / unit.seconds]}
          ticks={ticksUpTo(length).map(({ seconds }) => seconds / unit.seconds)}
          unit={` ${unit.name}`}
          {...xAxisProps('since the first submission')}
        />
        {/* Two axes, so that both bars of a chunk share its lane. */}
        <YAxis
          type="category"
          dataKey="chunk"
          tickFormatter={format}
          minTickGap={12}
          interval={height < maxHeight ? 0 : 'preserveEnd'}
          {...yAxisProps}
          width={labelWidth}
        />
        <YAxis type="category" dataKey="chunk" yAxisId="work" hide />
        <Tooltip
          {...noAnimation}
          cursor={{ fill: 'var(--color-wash)' }}
          content={({ label }) => detail(lanes.find(({ chunk }) => chunk === label))}
        />
        <Bar
          {...noAnimation}
          dataKey={(lane: Lane) => span(lane.submitted, lane.start)}
          fill={queueColour}
          cursor="pointer"
          onClick={open}
        />
        <Bar
          {...noAnimation}
          yAxisId="work"
          dataKey={(lane: Lane) => span(lane.start, lane.end)}
          shape={({ x, y, width, height, payload }: BarShapeProps) => (
            <Rectangle
              x={x}
              y={y}
              width={width}
              height={height}
              cursor="pointer"
              fill={`var(${colourVariable((payload as Lane).state)})`}
            />
          )}
          onClick={open}
        />
      </BarChart>
    </Section>
  );
}

export function Progress({ course, now, run }: { course: CourseView; now: number; run: RunView }) {
  const { progress } = course;
  const { counts, timeLeft } = run;
  const goal = counts.done + counts.running + counts.queued + counts.waiting + counts.finishing;
  const unit = timeUnit(timeLeft ? now + timeLeft.high : (progress.at(-1)?.at ?? 0));
  const point = ({ at, done }: { at: number; done: number }) => ({ at: at / unit.seconds, done });
  const present = { at: now, done: counts.done };
  const forecasts = timeLeft ? [timeLeft.seconds, timeLeft.low, timeLeft.high] : [];
  return (
    <Section
      title="Progress"
      aside={timeLeft && 'dashed: the forecast and its range'}
      {...partOfCourse(run.id, course, 'progress', (one) => [
        ['at (s)', 'done'],
        ...one.progress.map(({ at, done }) => [at, done]),
      ])}
    >
      <LineChart responsive aria-label="Progress" style={{ width: '100%', height: 220 }}>
        <CartesianGrid vertical={false} stroke="var(--color-line)" />
        <XAxis type="number" dataKey="at" unit={` ${unit.name}`} {...xAxisProps('since the first submission')} />
        <YAxis unit=" done" allowDecimals={false} domain={[0, run.total - counts.skipped]} {...yAxisProps} width={72} />
        <Line
          {...noAnimation}
          data={[...progress, ...(run.state === 'running' ? [present] : [])].map(point)}
          dataKey="done"
          type="stepAfter"
          dot={false}
          stroke="var(--color-done)"
          strokeWidth={2}
        />
        {forecasts.map((seconds, i) => (
          <Line
            key={i}
            {...noAnimation}
            data={[present, { at: now + seconds, done: goal }].map(point)}
            dataKey="done"
            dot={false}
            stroke="var(--color-muted)"
            strokeDasharray="4 4"
            strokeOpacity={i === 0 ? 1 : 0.4}
          />
        ))}
      </LineChart>
    </Section>
  );
}
