import type { AttemptView } from '@/server/model/api/views';
import { formatDuration, plural } from '@/server/model/units';
import { formatShare } from '@/server/model/usage/text';

/** One line on what a try did with its cores. */
export function CpuUse({ attempt: { cores, coreSeconds, cpuSeconds } }: { attempt: AttemptView }) {
  if (cores === null || coreSeconds === null) return null;
  const share = cpuSeconds !== null && coreSeconds > 0 ? `${formatShare(cpuSeconds / coreSeconds)} of` : 'on';
  return (
    <p>
      <span className="text-muted">CPU time</span> {cpuSeconds === null ? 'not known' : formatDuration(cpuSeconds)},{' '}
      {share} {plural(cores, 'core')}
    </p>
  );
}
