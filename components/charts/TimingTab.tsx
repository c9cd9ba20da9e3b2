import { memo } from 'react';
import type { Axis } from '@/server/model/run/axes';
import type { TimingView } from '@/server/model/api/chart-views';
import type { RunView } from '@/server/model/api/views';
import { useCourse, useProfile, useTiming } from '../data/details';
import { Placeholder, Unloaded } from '../ui/Placeholder';
import { Code } from '../ui/text';
import { Breakdowns } from './Breakdowns';
import { Progress, Timeline } from './CourseCharts';
import { useCourseClock } from './lanes';
import { MemoryChart } from './MemoryChart';
import { PhaseChart } from './PhaseChart';
import { PhaseTable } from './PhaseTable';
import { StepsTimeline } from './StepsTimeline';

// The run changes many times a second, and these have hundreds of marks each.
const SteadyTimeline = memo(Timeline);
const SteadyMemory = memo(MemoryChart);
const PhaseCharts = memo(function PhaseCharts({
  unstacked,
  ...shared
}: {
  run: string;
  timing: TimingView;
  phaseOrder: string[];
  unstacked: string[];
  axes: Axis[];
}) {
  return (
    <>
      <PhaseChart
        title="Phases per chunk"
        addsUp
        phases={shared.timing.phases.filter((phase) => !unstacked.includes(phase))}
        {...shared}
      />
      {unstacked.length > 0 && (
        <PhaseChart title="Slowest rank per phase" addsUp={false} phases={unstacked} {...shared} />
      )}
    </>
  );
});

interface Props {
  whole: RunView;
  run: RunView;
  axes: Axis[];
}

function Timings({ whole, run, axes }: Props) {
  const timing = useTiming(run.id);
  const profile = useProfile(run.id, run.counts.running > 0);
  const course = useCourse(run.id);
  const now = useCourseClock(run, course);
  if (!timing.data || !profile.data || !course.data)
    return <Unloaded what="the timings" query={[timing, profile].find(({ data }) => !data) ?? course} />;
  const { bars } = timing.data;
  const { unstacked, phaseOrder } = profile.data;
  const { timeline, memory } = course.data;
  return (
    <>
      {bars.length === 0 ? (
        <div className="card">
          <Placeholder title="No timings yet">
            <p>
              They appear when the first chunk is done. To split a chunk’s time, put lines like <Code>phase load</Code>{' '}
              in the run’s command.
            </p>
          </Placeholder>
        </div>
      ) : (
        <>
          <PhaseCharts run={run.id} phaseOrder={phaseOrder} timing={timing.data} unstacked={unstacked} axes={axes} />
          <PhaseTable profile={profile.data} />
        </>
      )}
      {!whole.steps && timeline.length > 0 && (
        <SteadyTimeline run={run.id} course={course.data} now={now} axes={axes} />
      )}
      {bars.length > 0 && (
        <div className="grid gap-3 @3xl:grid-cols-2">
          <Progress course={course.data} now={now} run={run} />
          {memory.length > 0 && <SteadyMemory run={run.id} course={course.data} axes={axes} />}
          <Breakdowns run={run.id} profile={profile.data} axes={axes} isStep={run !== whole} />
        </div>
      )}
    </>
  );
}

export function TimingTab(props: Props) {
  const { whole, run } = props;
  return (
    <>
      {whole.steps && <StepsTimeline whole={whole} />}
      <Timings key={run.id} {...props} />
    </>
  );
}
