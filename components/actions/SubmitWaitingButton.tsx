import { useMutation } from '@tanstack/react-query';
import type { RunView } from '@/server/model/api/views';
import { formatRanges } from '@/server/model/ranges';
import { plural } from '@/server/model/units';
import { call } from '../data/api';
import { decodeGrid } from '../data/grid';
import { chunksInState } from '../run/filter';
import { Button } from '../ui/Button';
import { Confirm } from '../ui/Dialog';
import { formatCount } from '../ui/format';
import { withToast } from '../ui/Toasts';

async function submitWaiting(id: string): Promise<string> {
  const params = { id };
  const { cells } = decodeGrid(await call('GET /runs/{id}/grid', { params }));
  const waiting = chunksInState('waiting', cells);
  if (waiting.length === 0) return 'Nothing waits any more.';
  // Without `only`, the chunks that failed would run again too.
  const body = { only: formatRanges(waiting), unfinished: true };
  const { reached, note } = await call('POST /runs/{id}/resume', { params, body });
  return `Submitted ${plural(reached, 'chunk')}. ${note ?? ''}`;
}

/** For the chunks that an adopted run's own tool never submitted. */
export function SubmitWaitingButton({ run }: { run: RunView }) {
  const chunks = plural(run.counts.waiting, 'chunk');
  const { mutate, isPending } = useMutation({
    mutationFn: () => withToast(`Submitting ${chunks}…`, () => submitWaiting(run.id)),
  });
  return (
    <Confirm
      trigger={
        <Button small busy={isPending}>
          Submit {formatCount(run.counts.waiting)} waiting
        </Button>
      }
      question={`Submit ${chunks}?`}
      verb="Submit"
      onConfirm={() => mutate()}
    >
      {run.resumeWarning}
    </Confirm>
  );
}
