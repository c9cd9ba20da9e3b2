import type { Axis } from '@/server/model/axes';
import { useProfile, useTiming } from '../data/details';
import { Placeholder, Unloaded } from '../ui/Placeholder';
import { Code } from '../ui/text';
import { PhaseChart } from './PhaseChart';
import { PhaseTable } from './PhaseTable';

export function TimingTab({ run, axes }: { run: string; axes: Axis[] }) {
  const timing = useTiming(run);
  const profile = useProfile(run);
  if (!timing.data || !profile.data) return <Unloaded what="the timings" query={timing.data ? profile : timing} />;
  if (timing.data.bars.length === 0) {
    return (
      <div className="card">
        <Placeholder title="No timings yet">
          <p>
            They appear when the first chunk is done. To split a chunk’s time, put lines like <Code>phase load</Code> in
            the run’s command.
          </p>
        </Placeholder>
      </div>
    );
  }
  return (
    <>
      <PhaseChart timing={timing.data} axes={axes} />
      <PhaseTable summaries={profile.data.phases} />
    </>
  );
}
