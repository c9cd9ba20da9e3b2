import type { RunView } from '@/server/model/api/views';
import { SubmitWaitingButton } from '../actions/SubmitWaitingButton';
import { WriteAnewButton } from '../actions/WriteAnewButton';
import { ClusterTrouble } from '../clusters/ClusterTrouble';
import { useRuns } from '../data/runs';
import { findRun } from '../steps/members';
import { Banner } from '../ui/Banner';
import { Awaiting, GoOnButton } from './Awaiting';
import { onlyAwaits } from './describe';
import { needsFolder } from './stall';

function Remedy({ run }: { run: RunView }) {
  if (needsFolder(run)) return <WriteAnewButton run={run} />;
  if (onlyAwaits(run)) return <GoOnButton run={run} />;
  return run.stall?.remedy === 'unfinished' && <SubmitWaitingButton run={run} />;
}

const mayBeOld = <b className="font-semibold">These states may be old.</b>;

export function RunWarnings({ run }: { run: RunView }) {
  const { stale, stall, awaits } = run;
  const runs = useRuns().data ?? [];
  const awaited = awaits && findRun(runs, awaits.id)?.named;
  const notice = awaited && onlyAwaits(run) ? null : run.notice;
  // A folder that is gone is often the reason for both, and is then said once.
  const isSameTrouble = stale !== null && needsFolder(run) && notice?.startsWith(stale);
  return (
    <>
      {stale && !isSameTrouble && (
        <ClusterTrouble name={run.cluster}>
          {mayBeOld} {stale}
        </ClusterTrouble>
      )}
      {notice && notice !== stale && (
        <Banner action={<Remedy run={run} />}>
          {isSameTrouble && mayBeOld} {stall?.reason ?? notice}
        </Banner>
      )}
      {awaited && <Awaiting awaited={awaited} />}
      {run.away?.problem && (
        <Banner>
          <b className="font-semibold">The relay has a problem.</b> {run.away.problem}
        </Banner>
      )}
      {run.setupFailure && <Banner>{run.setupFailure}</Banner>}
    </>
  );
}
