import { useMutation } from '@tanstack/react-query';
import { useRouter } from 'next/navigation';
import type { RunView } from '@/server/model/views';
import { post } from '../data/api';
import { refresh, keys } from '../data/client';
import { Button } from '../ui/Button';
import { Placeholder } from '../ui/Placeholder';
import { Code } from '../ui/text';
import { runPath } from './describe';

const runFile = `name: first-run
command: echo "year $CHUNK_YEAR"
axes:
  year: [2023, 2024, 2025]`;

export function Welcome() {
  const router = useRouter();
  const example = useMutation({
    mutationFn: () => post<RunView>('/demo'),
    onSuccess: async (run) => {
      await refresh(keys.runs);
      router.push(runPath(run));
    },
  });
  return (
    <Placeholder title="No runs yet">
      <p>
        The example runs on this machine for a minute or two. A few of its chunks fail, so that you can resume them.
      </p>
      <Button look="primary" busy={example.isPending} onClick={() => example.mutate()}>
        Try the example
      </Button>
      {example.error && (
        <p role="alert" className="text-danger">
          {example.error.message}
        </p>
      )}
      <p className="mt-5">
        Or save this as <Code>run.yaml</Code>, and run <Code>chunkwatch submit run.yaml</Code>.
      </p>
      <pre className="w-full rounded-lg bg-wash p-3 text-left font-mono text-xs/5 whitespace-pre-wrap text-ink">
        {runFile}
      </pre>
    </Placeholder>
  );
}
