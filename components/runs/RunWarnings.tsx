import type { RunView } from '@/server/model/api/views';
import { SubmitWaitingButton } from '../actions/SubmitWaitingButton';
import { WriteAnewButton } from '../actions/WriteAnewButton';
import { ClusterTrouble } from '../clusters/ClusterTrouble';
import { Banner } from '../ui/Banner';
import { needsFolder, needsSubmitting, withoutUpdateHint } from './stall';

function Notice({ run, text }: { run: RunView; text: string }) {
  if (needsFolder(run)) return <Banner action={<WriteAnewButton run={run} />}>{withoutUpdateHint(text)}</Banner>;
  return <Banner action={needsSubmitting(run) && <SubmitWaitingButton run={run} />}>{text}</Banner>;
}

export function RunWarnings({ run }: { run: RunView }) {
  return (
    <>
      {run.stale && (
        <ClusterTrouble name={run.cluster}>
          <b className="font-semibold">These states may be old.</b> {run.stale}
        </ClusterTrouble>
      )}
      {run.notice && run.notice !== run.stale && <Notice run={run} text={run.notice} />}
    </>
  );
}
