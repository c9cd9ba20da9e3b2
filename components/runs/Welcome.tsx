import { useMutation } from '@tanstack/react-query';
import Link from 'next/link';
import { call } from '../data/api';
import { Button } from '../ui/Button';
import { Mistake } from '../ui/Form';
import { Placeholder } from '../ui/Placeholder';
import { Code } from '../ui/text';
import { useOpenRun } from './useOpenRun';

const runFile = `name: first-run
command: echo "year $CHUNK_YEAR"
axes:
  year: [2023, 2024, 2025]`;

export function Welcome() {
  const openRun = useOpenRun();
  const example = useMutation({ mutationFn: () => openRun(call('POST /demo')) });
  return (
    <Placeholder title="No runs yet">
      <p>
        The example runs on this machine for a minute or two. A few of its chunks fail, so that you can resume them.
      </p>
      <Button look="primary" busy={example.isPending} onClick={() => example.mutate()}>
        Try the example
      </Button>
      <Mistake error={example.error} />
      <p className="mt-5">
        <Link href="/clusters" prefetch={false} className="text-ink underline">
          Connect a cluster
        </Link>{' '}
        to see the jobs that you have there.
      </p>
      <p>
        Or save this as <Code>run.yaml</Code>, and run <Code>chunkwatch submit run.yaml</Code>.
      </p>
      <pre className="w-full rounded-lg bg-wash p-3 text-left font-mono text-xs/5 whitespace-pre-wrap text-ink">
        {runFile}
      </pre>
    </Placeholder>
  );
}
