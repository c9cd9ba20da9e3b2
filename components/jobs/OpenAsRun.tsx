import { useMutation } from '@tanstack/react-query';
import { useRouter } from 'next/navigation';
import type { JobRow } from '@/server/model/api/cluster-views';
import { call } from '../data/api';
import { useOpenRun } from '../runs/useOpenRun';
import { Button, type ButtonProps } from '../ui/Button';
import { withToast } from '../ui/Toasts';
import { reachBack } from './families';

/** Opens the run that the jobs belong to, or adopts them as one. */
export function OpenAsRun({ rows, pattern, ...button }: { rows: JobRow[]; pattern: string } & ButtonProps) {
  const router = useRouter();
  const openRun = useOpenRun();
  const { cluster, run } = rows[0] ?? {};
  const { mutate, isPending } = useMutation({
    mutationFn: () =>
      withToast('Reading the history of these jobs…', async () => {
        await openRun(call('POST /adopt', { body: { cluster, jobs: pattern, since: reachBack(rows) } }));
        return 'These jobs are now listed under Runs too.';
      }),
  });
  return <Button busy={isPending} onClick={() => (run ? router.push(`/runs/${run}`) : mutate())} {...button} />;
}
