import { useState } from 'react';
import { useChunk } from '../data/details';
import type { RunScope } from '../run/scope';
import { Placeholder, Unloaded } from '../ui/Placeholder';
import { Tabs } from '../ui/Tabs';
import { Attempts } from './Attempts';
import { ChunkStatus } from './ChunkStatus';
import { Files } from './Files';
import { Links } from './Links';
import { Log } from './Log';
import { Script } from './Script';

export type ChunkTab = 'log' | 'script' | 'files';

interface Props {
  scope: RunScope;
  index: number;
  tab: ChunkTab;
  onTab: (tab: ChunkTab) => void;
}

export function ChunkBody({ scope, index, tab, onTab }: Props) {
  const { whole, run } = scope;
  const query = useChunk(run.id, index);
  // Null follows the latest attempt, also when a new one begins.
  const [earlier, setEarlier] = useState<number | null>(null);
  const chunk = query.data;
  if (!chunk) return <Unloaded what="the chunk" query={query} />;

  const latest = chunk.attempts.at(-1);
  const attempt = chunk.attempts.find(({ number }) => number === earlier) ?? latest;
  const unsubmitted = (
    <Placeholder title="Not submitted yet">
      <p>The log and the job script appear here once the chunk goes to the scheduler.</p>
    </Placeholder>
  );
  return (
    <>
      <ChunkStatus scope={scope} chunk={chunk} />
      <Links whole={whole} title="Inputs" links={chunk.inputs} />
      <Links whole={whole} title="Used by" links={chunk.usedBy} />
      {attempt && (
        <Attempts
          attempts={chunk.attempts}
          shown={attempt}
          onShow={(number) => setEarlier(number === latest?.number ? null : number)}
        />
      )}
      <Tabs
        label="Details of the chunk"
        className="min-h-72 flex-1"
        current={tab}
        onChange={onTab}
        panels={{
          log: attempt ? (
            <Log
              key={attempt.number}
              target={{ run: run.id, chunk: index, attempt: attempt.number }}
              attempt={attempt}
            />
          ) : (
            unsubmitted
          ),
          script: attempt ? <Script run={run.id} chunk={chunk} attempt={attempt} /> : unsubmitted,
          files: <Files scope={scope} chunk={chunk} />,
        }}
      />
    </>
  );
}
