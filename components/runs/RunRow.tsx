import Link from 'next/link';
import type { RunView } from '@/server/model/api/views';
import { Actions } from '../actions/Actions';
import { StateBar } from '../states/StateBar';
import { StateLabel } from '../states/StateLabel';
import { isLinked } from '../steps/members';
import { StepTrail } from '../steps/StepTrail';
import { formatCount } from '../ui/format';
import { useNow } from '../ui/useNow';
import { describeDone, describeRun, describeTimeLeft, runPath } from './describe';
import { RunWarnings } from './RunWarnings';

export function RunRow({ run }: { run: RunView }) {
  const now = useNow(60_000);
  const { counts, timeLeft } = run;
  return (
    <li className="grid grid-cols-[1fr_auto] items-center gap-x-6 gap-y-2 px-4 py-3 @4xl:grid-cols-[5fr_4fr_5rem_10rem]">
      <div className="col-span-2 min-w-0 @4xl:col-span-1">
        <Link
          href={runPath(run)}
          prefetch={false}
          title={run.name}
          className="line-clamp-2 font-semibold wrap-anywhere hover:underline"
        >
          {run.name}
        </Link>
        <p className="caption mt-0.5 truncate">{describeRun(run, now)}</p>
      </div>
      <div className="col-span-2 flex min-w-0 flex-col gap-1.5 @4xl:col-span-1">
        <StateBar counts={counts} />
        <p className="caption flex gap-3 whitespace-nowrap tabular-nums">
          {describeDone(run)}
          {counts.skipped > 0 && <span>{formatCount(counts.skipped)} skipped</span>}
          {counts.failed > 0 && <b className="font-semibold text-danger">{formatCount(counts.failed)} failed</b>}
          {run.state === 'running' && (
            <span className="ml-auto truncate">
              {timeLeft ? describeTimeLeft(timeLeft) : 'time left not known yet'}
            </span>
          )}
        </p>
      </div>
      <StateLabel state={run.awaits && run.state === 'running' ? 'waiting' : run.state} />
      <div className="flex justify-end">
        <Actions label={`Actions on ${run.name}`} target={{ run, counts }} small />
      </div>
      <div className="col-span-full flex flex-col gap-2 empty:hidden">
        {run.state !== 'done' && isLinked(run) && <StepTrail whole={run} />}
        <RunWarnings run={run} />
      </div>
    </li>
  );
}
