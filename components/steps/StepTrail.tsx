import Link from 'next/link';
import type { RunView } from '@/server/model/api/views';
import { describeCounts, mostUrgent } from '@/server/model/attempt/states';
import { runPath } from '../runs/describe';
import { StateIcon } from '../states/StateIcon';
import { membersOf, titleOf } from './members';

/** For a row of the Runs page: each step with its most urgent state. */
export function StepTrail({ whole }: { whole: RunView }) {
  return (
    <div role="group" aria-label={`Steps of ${whole.name}`} className="-my-1 flex flex-wrap gap-x-3">
      {membersOf(whole)
        .filter(({ step }) => step)
        .map((step) => {
          const state = mostUrgent(step.counts);
          return (
            <Link
              key={step.id}
              href={runPath(step)}
              prefetch={false}
              title={describeCounts(step.counts)}
              className="caption flex h-6 items-center gap-1 hover:underline"
            >
              <StateIcon state={state} label={state} />
              {titleOf(step)}
            </Link>
          );
        })}
    </div>
  );
}
