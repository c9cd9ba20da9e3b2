import { memo } from 'react';
import type { Axis } from '@/server/model/run/axes';
import type { RunView, TimingView } from '@/server/model/api/views';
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
  timing: { bars, phases },
  unstacked,
  axes,
}: {
  timing: TimingView;
  unstacked: string[];
  axes: Axis[];
}) {
  return (
    <>
      <PhaseChart
        title="Phases per chunk"
        addsUp
        bars={bars}
        phases={phases.filter((phase) => !unstacked.includes(phase))}
        axes={axes}
      />
      {unstacked.length > 0 && (
        <PhaseChart title="Slowest rank per phase" addsUp={false} bars={bars} phases={unstacked} axes={axes} />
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
  const { unstacked } = profile.data;
  const { timeline, progress, memory } = course.data;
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
          <PhaseCharts timing={timing.data} unstacked={unstacked} axes={axes} />
          <PhaseTable summaries={profile.data.phases} />
        </>
      )}
      {!whole.steps && timeline.length > 0 && <SteadyTimeline timeline={timeline} now={now} axes={axes} />}
      {bars.length > 0 && (
        <div className="grid gap-3 @3xl:grid-cols-2">
          <Progress progress={progress} now={now} run={run} />
          {memory.length > 0 && <SteadyMemory memory={memory} axes={axes} />}
          <Breakdowns profile={profile.data} axes={axes} isStep={run !== whole} />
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
