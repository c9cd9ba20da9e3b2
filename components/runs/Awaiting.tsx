import Link from 'next/link';
import type { RunView } from '@/server/model/api/views';
import { call } from '../data/api';
import { StateLabel } from '../states/StateLabel';
import { Button } from '../ui/Button';
import { withToast } from '../ui/Toasts';
import { describeDone, runPath } from './describe';

/** For a run that was started with `--after`. It is no trouble, so it is no warning. */
export function Awaiting({ awaited }: { awaited: RunView }) {
  return (
    <div role="note" className="flex flex-wrap items-center gap-x-3 gap-y-1 rounded-lg bg-wash px-3 py-2">
      <p className="min-w-0 flex-1 basis-56 wrap-anywhere">
        It starts when{' '}
        <Link href={runPath(awaited)} prefetch={false} className="font-semibold underline">
          {awaited.name}
        </Link>{' '}
        is done.
      </p>
      <span className="text-xs">{describeDone(awaited)}</span>
      <StateLabel state={awaited.state} />
    </div>
  );
}

/** For when the run that it waits for has been removed. */
export function GoOnButton({ run: { id } }: { run: RunView }) {
  const goOn = () =>
    withToast('Resuming…', async () => {
      await call('POST /runs/{id}/resume', { params: { id } });
      return 'It goes on.';
    });
  return (
    <Button small onClick={() => void goOn()}>
      Go on without it
    </Button>
  );
}
