import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { call } from '../data/api';
import { useGo } from '../shell/ServerDown';
import { Button } from '../ui/Button';
import { Mistake } from '../ui/Form';
import { Code } from '../ui/text';
import { newStartKey, useOpenRun } from './useOpenRun';

function Way({ title, button, children }: { title: string; button: ReactNode; children: ReactNode }) {
  return (
    <li className="flex flex-col items-start gap-2 rounded-lg border bg-page p-4">
      <h3 className="font-semibold">{title}</h3>
      <p className="flex-1 pb-2 text-muted">{children}</p>
      {button}
    </li>
  );
}

export function Welcome() {
  const go = useGo();
  const [key] = useState(newStartKey);
  const openRun = useOpenRun();
  const example = useMutation({ mutationFn: () => openRun(call('POST /demo', { body: { key } })) });
  return (
    <div className="mx-auto flex max-w-5xl flex-col gap-4 p-4 @3xl:py-10">
      <div>
        <h2 className="text-base font-semibold">No runs yet</h2>
        <p className="text-muted">Start one here, or adopt one that startR, batchtools or APT has started.</p>
      </div>
      <ul className="grid gap-3 @3xl:grid-cols-3">
        <Way
          title="Run what you have"
          button={
            <Button look="primary" onClick={() => go('/runs/new?from=script')}>
              Submit a script
            </Button>
          }
        >
          Each task of a batch script’s array becomes a chunk to watch and resume. In a terminal, that is{' '}
          <Code>chunkwatch submit job.sbatch</Code>
        </Way>
        <Way title="See your jobs" button={<Button onClick={() => go('/clusters')}>Connect a cluster</Button>}>
          With the login that you use for ssh. The jobs that you have there appear under Jobs, however you submitted
          them.
        </Way>
        <Way
          title="Look around first"
          button={
            <Button busy={example.isPending || example.isSuccess} onClick={() => example.mutate()}>
              Try the example
            </Button>
          }
        >
          It draws a fractal in three steps, on this machine, in about a minute. A few of its chunks fail on purpose,
          and are retried.
        </Way>
      </ul>
      <Mistake error={example.error} />
    </div>
  );
}
