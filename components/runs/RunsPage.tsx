'use client';

import { useState } from 'react';
import type { RunView } from '@/server/model/api/views';
import { useRuns } from '../data/runs';
import { useGo } from '../shell/ServerDown';
import { membersOf } from '../steps/members';
import { Button } from '../ui/Button';
import { Page } from '../ui/Page';
import { Placeholder, Unloaded } from '../ui/Placeholder';
import { SearchField } from '../ui/SearchField';
import { AdoptDialog } from './AdoptDialog';
import { troubleFirst } from './describe';
import { Meanwhile } from './Meanwhile';
import { RunRow } from './RunRow';
import { Welcome } from './Welcome';

function matching(runs: RunView[], search: string): RunView[] {
  const words = search.toLowerCase().split(/\s+/);
  return runs.filter((run) => {
    const names = [run, ...membersOf(run)].map(({ name, id }) => `${name} ${id}`);
    const text = `${names.join(' ')} ${run.cluster} ${run.state}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

export function RunsPage() {
  const go = useGo();
  const query = useRuns();
  const [search, setSearch] = useState('');
  const [isAdopting, setAdopting] = useState(false);
  const runs = query.data ?? [];
  const shown = troubleFirst(matching(runs, search));
  const running = runs.filter((run) => run.state === 'running').length;

  return (
    <Page
      title="Runs"
      tabTitle={running > 0 ? `${running} running` : 'Runs'}
      tools={
        <>
          {runs.length > 0 && (
            <div className="flex w-32 grow sm:w-56 sm:grow-0">
              <SearchField label="Search runs" value={search} onChange={(event) => setSearch(event.target.value)} />
            </div>
          )}
          <Button onClick={() => setAdopting(true)}>Adopt a run</Button>
          {isAdopting && <AdoptDialog onClose={() => setAdopting(false)} />}
          <Button onClick={() => go('/runs/new')}>New run</Button>
        </>
      }
    >
      <Meanwhile runs={runs} />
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
    </Page>
  );
}
