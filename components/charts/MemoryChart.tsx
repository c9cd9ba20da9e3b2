import { Bar, CartesianGrid, ComposedChart, Line, Tooltip, XAxis, YAxis } from 'recharts';
import type { Axis } from '@/server/model/run/axes';
import type { CourseView } from '@/server/model/api/chart-views';
import { chunkName } from '@/server/model/run/coordinates';
import { formatSize } from '@/server/model/units';
import { openChunk } from '../run/address';
import { Section } from '../ui/Section';
import { chunkTicks, inTickOrder, noAnimation, Tip, xAxisProps, yAxisProps } from './axes';
import { partOfCourse } from './lanes';

type Use = CourseView['memory'][number];

export function MemoryChart({ run, course, axes }: { run: string; course: CourseView; axes: Axis[] }) {
  const { memory } = course;
  const most = Math.max(...memory.map(({ peakBytes, askedBytes }) => Math.max(peakBytes, askedBytes ?? 0)));
  const [unit, bytes] = most >= 2 ** 31 ? ['GB', 2 ** 30] : ['MB', 2 ** 20];
  const detail = (use: Use | undefined) =>
    use && (
      <Tip title={chunkName(axes, use.chunk)}>
        {formatSize(use.peakBytes)}
        {use.askedBytes !== null && ` of ${formatSize(use.askedBytes)}`}
      </Tip>
    );
  const ticks = chunkTicks(axes);
  return (
    <Section
      title="Memory"
      aside={memory.some(({ askedBytes }) => askedBytes) ? 'peak use; the line is the request' : 'peak use'}
      {...partOfCourse(run, course, 'memory', (one) => [
        ['chunk', 'peakBytes', 'askedBytes'],
        ...one.memory.map(({ chunk, peakBytes, askedBytes }) => [chunk, peakBytes, askedBytes]),
      ])}
    >
      <ComposedChart
        responsive
        data={inTickOrder(axes, memory, ({ chunk }) => chunk)}
        aria-label="Memory"
        barCategoryGap={memory.length > 60 ? 0 : '12%'}
        maxBarSize={48}
        style={{ width: '100%', height: 220 }}
      >
        <CartesianGrid vertical={false} stroke="var(--color-line)" />
        <XAxis dataKey="chunk" tickFormatter={ticks.format} {...xAxisProps(ticks.name)} />
        <YAxis unit={` ${unit}`} {...yAxisProps} />
        <Tooltip {...noAnimation} content={({ label }) => detail(memory.find(({ chunk }) => chunk === label))} />
        <Bar
          {...noAnimation}
          dataKey={(use: Use) => use.peakBytes / bytes}
          fill="#3f5f9e"
          cursor="pointer"
          onClick={({ payload }) => openChunk((payload as Use).chunk)}
        />
        <Line
          {...noAnimation}
          dataKey={(use: Use) => use.askedBytes && use.askedBytes / bytes}
          type="step"
          dot={false}
          activeDot={false}
          stroke="var(--color-ink)"
        />
      </ComposedChart>
    </Section>
  );
}
