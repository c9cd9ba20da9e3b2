import type { RunView } from '@/server/model/views';
import { Banner } from '../ui/Banner';

export function RunWarnings({ run }: { run: RunView }) {
  return (
    <>
      {run.stale && (
        <Banner>
          <b className="font-semibold">These states may be old.</b> {run.stale}
        </Banner>
      )}
      {run.notice && run.notice !== run.stale && <Banner>{run.notice}</Banner>}
    </>
  );
}
