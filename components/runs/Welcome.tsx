import { useMutation } from '@tanstack/react-query';
import Link from 'next/link';
import { useState } from 'react';
import { call } from '../data/api';
import { useGo } from '../shell/ServerDown';
import { Button } from '../ui/Button';
import { Mistake } from '../ui/Form';
import { Placeholder } from '../ui/Placeholder';
import { Code } from '../ui/text';
import { newStartKey, useOpenRun } from './useOpenRun';

export function Welcome() {
  const go = useGo();
  const [key] = useState(newStartKey);
  const openRun = useOpenRun();
  const example = useMutation({ mutationFn: () => openRun(call('POST /demo', { body: { key } })) });
  return (
    <Placeholder title="No runs yet">
      <p>Start a batch script that you already have. Each task of its array becomes a chunk to watch and resume.</p>
      <Button look="primary" onClick={() => go('/runs/new')}>
        Submit a script
      </Button>
      <p>
        Or run <Code>chunkwatch submit job.sbatch</Code>.
      </p>
      <p className="mt-5">
        <Link href="/clusters" prefetch={false} className="text-ink underline">
          Connect a cluster
        </Link>{' '}
        to run it there, and to see the jobs that you have there.
      </p>
      <p className="mt-5">
        The example draws a fractal in three steps, on this machine, in about a minute. A few of its chunks fail on
        purpose, and are retried.
      </p>
      <Button busy={example.isPending || example.isSuccess} onClick={() => example.mutate()}>
        Try the example
      </Button>
      <Mistake error={example.error} />
    </Placeholder>
  );
}
