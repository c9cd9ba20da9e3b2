import { useState } from 'react';
import type { RunView } from '@/server/model/api/views';
import { ChunkPanel } from '../chunk/ChunkPanel';
import type { useLiveGrid } from '../data/useLiveGrid';
import { progressTitle } from '../runs/describe';
import { RunWarnings } from '../runs/RunWarnings';
import { Unloaded } from '../ui/Placeholder';
import { Advice } from './Advice';
import { useAddress } from './address';
import { Failures } from './Failures';
import { Keys } from './Keys';
import { RunHeader } from './RunHeader';
import { RunSummary } from './RunSummary';
import { RunTabs } from './RunTabs';
import { Selection } from './Selection';
import type { RunScope } from './scope';

export function RunScreen({ run, grid }: { run: RunView; grid: ReturnType<typeof useLiveGrid> }) {
  const { tab, filter, chunk } = useAddress(run.total);
  const [selection, setSelection] = useState<ReadonlySet<number>>(new Set());
  const scope: RunScope | undefined = grid.data && {
    run,
    grid: grid.data,
    filter,
    opened: chunk,
    selection,
    select: (chunks) => setSelection(new Set(chunks)),
  };

  return (
    <div className="flex">
      <title>{progressTitle(run)}</title>
      <div className="@container flex min-w-0 flex-1 flex-col gap-3 p-4 md:px-6">
        <RunHeader run={run} />
        <RunWarnings run={run} />
        <RunSummary run={run} filter={filter} />
        {scope ? (
          <>
            <Failures scope={scope} />
            <Advice advice={run.advice} />
            <RunTabs scope={scope} tab={tab} />
            <Keys scope={scope} />
            {selection.size > 0 && <Selection scope={scope} />}
          </>
        ) : (
          <Unloaded what="the chunks" query={grid} />
        )}
      </div>
      {scope && chunk !== null && <ChunkPanel scope={scope} chunk={chunk} />}
    </div>
  );
}
