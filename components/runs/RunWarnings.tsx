import type { RunView } from '@/server/model/api/views';
import { ClusterTrouble } from '../clusters/ClusterTrouble';
import { Banner } from '../ui/Banner';

export function RunWarnings({ run }: { run: RunView }) {
  return (
    <>
      {run.stale && (
        <ClusterTrouble name={run.cluster}>
          <b className="font-semibold">These states may be old.</b> {run.stale}
        </ClusterTrouble>
      )}
      {run.notice && run.notice !== run.stale && <Banner>{run.notice}</Banner>}
    </>
  );
}
