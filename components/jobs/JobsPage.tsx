'use client';

import Link from 'next/link';
import { useSearchParams } from 'next/navigation';
import { useState } from 'react';
import type { JobRow } from '@/server/model/api/cluster-views';
import { chunkStates, noCounts, sumCounts } from '@/server/model/attempt/states';
import { plural } from '@/server/model/units';
import { ClusterTrouble } from '../clusters/ClusterTrouble';
import { useJobRows } from '../data/jobs';
import { useClusters } from '../data/runs';
import { StateFilter } from '../states/StateFilter';
import { setParameters } from '../ui/address';
import { Page } from '../ui/Page';
import { Placeholder, Unloaded } from '../ui/Placeholder';
import { SearchField } from '../ui/SearchField';
import { SelectionBar } from '../ui/SelectionBar';
import { familiesOf, rowKey } from './families';
import { JobActions } from './JobActions';
import { JobPanel } from './JobPanel';
import { JobTable } from './JobTable';
import { OpenAsRun } from './OpenAsRun';

const isOver = ({ counts }: JobRow) => sumCounts(counts, ['queued', 'held', 'running', 'suspended', 'finishing']) === 0;

const liveThenNewest = (a: JobRow, b: JobRow) =>
  Number(isOver(a)) - Number(isOver(b)) || b.id.localeCompare(a.id, 'en', { numeric: true });

function matches({ id, name, queue, node }: JobRow, search: string): boolean {
  const text = `${id} ${name} ${queue ?? ''} ${node ?? ''}`.toLowerCase();
  return search
    .toLowerCase()
    .split(/[\s*]+/)
    .every((word) => text.includes(word));
}

export function JobsPage() {
  const query = useJobRows();
  const clusters = useClusters().data ?? [];
  const parameters = useSearchParams();
  const [search, setSearch] = useState('');
  const [selection, setSelection] = useState<ReadonlySet<string>>(new Set());
  const cluster = parameters.get('cluster');
  const opened = parameters.get('job');
  const state = chunkStates.find((one) => one === parameters.get('state')) ?? null;

  const found = (query.data ?? []).filter((row) => (!cluster || row.cluster === cluster) && matches(row, search));
  const counts = noCounts();
  for (const row of found) for (const one of chunkStates) counts[one] += row.counts[one];
  const rows = found.filter((row) => !state || row.counts[state] > 0).sort(liveThenNewest);
  const selected = rows.filter((row) => selection.has(rowKey(row)));
  const openedRow = query.data?.find((row) => rowKey(row) === opened);

  const tools = (
    <>
      <select
        aria-label="Cluster"
        className="field"
        value={cluster ?? ''}
        onChange={({ target }) => setParameters({ cluster: target.value || null })}
      >
        <option value="">All clusters</option>
        {clusters.map(({ name }) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      <div className="flex w-48">
        <SearchField label="Search jobs" value={search} onChange={({ target }) => setSearch(target.value)} />
      </div>
    </>
  );
  return (
    <div className="flex">
      <Page title="Jobs" tools={tools}>
        {clusters
          .filter(({ name, problem }) => problem && (!cluster || name === cluster))
          .map(({ name, problem }) => (
            <ClusterTrouble key={name} name={name}>
              <b className="font-semibold">The jobs of {name} may be old.</b> {problem}
            </ClusterTrouble>
          ))}
        <StateFilter counts={counts} current={state} onChange={(chosen) => setParameters({ state: chosen })}>
          <span className="mr-2 ml-auto flex flex-wrap gap-1">
            {familiesOf(found)
              .slice(0, 3)
              .map((family) => (
                <OpenAsRun
                  key={`${family.cluster} ${family.pattern}`}
                  small
                  rows={family.members}
                  pattern={family.pattern}
                >
                  Open {family.members.length} × {family.pattern.slice(0, 30)} as a grid
                </OpenAsRun>
              ))}
          </span>
        </StateFilter>
        <div className="card overflow-hidden">
          {!query.data && <Unloaded what="the jobs" query={query} />}
          {query.data && rows.length === 0 && (
            <Placeholder title={search || state ? 'No job matches' : 'No jobs yet'}>
              <p>
                Jobs appear here however you submit them, and stay for 30 days.{' '}
                <Link href="/clusters" prefetch={false} className="text-ink underline">
                  Connect a cluster
                </Link>{' '}
                to see more.
              </p>
            </Placeholder>
          )}
          {rows.length > 0 && (
            <JobTable
              rows={rows}
              selection={selection}
              select={(keys) => setSelection(new Set(keys))}
              opened={opened}
              onOpen={(job) => setParameters({ job })}
            />
          )}
        </div>
        {selected.length > 0 && (
          <SelectionBar what={plural(selected.length, 'row')} onClear={() => setSelection(new Set())}>
            <JobActions label="Selection actions" rows={selected} />
          </SelectionBar>
        )}
      </Page>
      {openedRow && <JobPanel row={openedRow} />}
    </div>
  );
}
