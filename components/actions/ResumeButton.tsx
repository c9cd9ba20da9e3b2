import { type Counts, reachedByVerb } from '@/server/model/attempt/states';
import { formatDuration, formatSize, plural } from '@/server/model/units';
import type { FailureGroup } from '@/server/model/api/views';
import { Button, type ButtonProps } from '../ui/Button';
import { Confirm } from '../ui/Dialog';
import { formatCount } from '../ui/format';
import { askToRunAgain, reach, type Target, useAction } from './useAction';

/** `Resume 18 failed`, or `Resume 21 chunks` when their states differ. */
export function countingLabel(counts: Counts): string {
  const [state, other] = reachedByVerb.again.filter((reached) => counts[reached] > 0);
  return state ? `Resume ${formatCount(reach('again', counts))} ${other ? 'chunks' : state}` : 'Resume';
}

/** `Resume with 8 GB` */
export function raisingLabel(next: Pick<FailureGroup, 'nextMemoryBytes' | 'nextTimeSeconds'>): string {
  if (next.nextMemoryBytes) return `Resume with ${formatSize(next.nextMemoryBytes)}`;
  if (next.nextTimeSeconds) return `Resume with ${formatDuration(next.nextTimeSeconds)}`;
  return 'Resume';
}

/** For what failed or was killed. */
export function ResumeButton({ target, ...button }: { target: Target } & ButtonProps) {
  const { count, send, isPending } = useAction('again', target);
  const { resumeWarning } = target.run;
  if (target.run.can.includes('run-again')) {
    return (
      <Button disabled={count === 0} onClick={() => askToRunAgain(target)} {...button}>
        Run again…
      </Button>
    );
  }
  const resume = () => send({ raise: true });
  const trigger = (
    <Button disabled={count === 0} busy={isPending} onClick={resumeWarning ? undefined : resume} {...button} />
  );
  if (!resumeWarning) return trigger;
  return (
    <Confirm trigger={trigger} question={`Resume ${plural(count, 'chunk')}?`} verb="Resume" onConfirm={resume}>
      {resumeWarning}
    </Confirm>
  );
}
