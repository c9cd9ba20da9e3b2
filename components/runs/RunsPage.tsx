'use client';

import { useState } from 'react';
import type { RunView } from '@/server/model/views';
import { useRuns } from '../data/runs';
import { Button } from '../ui/Button';
import { Placeholder, Unloaded } from '../ui/Placeholder';
import { SearchField } from '../ui/SearchField';
import { troubleFirst } from './describe';
import { RunRow } from './RunRow';
import { Welcome } from './Welcome';

function matching(runs: RunView[], search: string): RunView[] {
  const words = search.toLowerCase().split(/\s+/);
  return runs.filter(({ name, id, cluster, state }) => {
    const text = `${name} ${id} ${cluster} ${state}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

export function RunsPage() {
  const query = useRuns();
  const [search, setSearch] = useState('');
  const runs = query.data ?? [];
  const shown = troubleFirst(matching(runs, search));
  const running = runs.filter((run) => run.state === 'running').length;

  return (
    <div className="mx-auto flex max-w-6xl flex-col gap-3 p-4 md:px-6">
      <title>{`${running > 0 ? `${running} running` : 'Runs'} · chunkwatch`}</title>
      <div className="flex h-10 items-center justify-between gap-4">
        <h1 className="text-xl font-semibold tracking-tight">Runs</h1>
        {runs.length > 0 && (
          <div className="flex w-60">
            <SearchField label="Search runs" value={search} onChange={(event) => setSearch(event.target.value)} />
          </div>
        )}
      </div>
      <div className="card @container">
        {!query.data && <Unloaded what="the runs" query={query} />}
        {query.data?.length === 0 && <Welcome />}
        {runs.length > 0 && shown.length === 0 && (
          <Placeholder title="No run matches">
            <p>The search looks at names, ids, clusters and states.</p>
            <Button onClick={() => setSearch('')}>Show all runs</Button>
          </Placeholder>
        )}
        <ul className="divide-y empty:hidden">
          {shown.map((run) => (
            <RunRow key={run.id} run={run} />
          ))}
        </ul>
      </div>
    </div>
  );
}
