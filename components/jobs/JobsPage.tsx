'use client';

import { useState } from 'react';
import type { JobSelection } from '@/server/model/api/job-page';
import { countStates } from '@/server/model/attempt/states';
import { plural } from '@/server/model/units';
import { ClusterTrouble } from '../clusters/ClusterTrouble';
import { rowsPerPage, useJobPage, useSelectionView } from '../data/jobs';
import { useClusters } from '../data/runs';
import { StateFilter } from '../states/StateFilter';
import { Banner } from '../ui/Banner';
import { Button } from '../ui/Button';
import { Mistake } from '../ui/Form';
import { Page } from '../ui/Page';
import { Unloaded } from '../ui/Placeholder';
import { SearchField } from '../ui/SearchField';
import { SelectionBar } from '../ui/SelectionBar';
import { useSettled } from '../ui/useSettled';
import { changeFilter, longestSearch, turnTo, useJobsAddress } from './address';
import { JobActions } from './JobActions';
import { JobPanel } from './JobPanel';
import { JobTable } from './JobTable';
import { NoJobs } from './NoJobs';
import { Pager } from './Pager';
import { useSelection } from './selection';

/** The server counts them, since most may be on other pages. */
function Selected({ jobs, onClear }: { jobs: JobSelection; onClear: () => void }) {
  const { data, error } = useSelectionView(jobs);
  return (
    <SelectionBar what={data ? plural(countStates(data.counts), 'job') : 'Jobs'} onClear={onClear}>
      {data ? <JobActions label="Selection actions" target={{ ...data, jobs }} /> : <Mistake error={error} />}
    </SelectionBar>
  );
}

export function JobsPage() {
  const { filter, offset, opened } = useJobsAddress();
  const { cluster } = filter;
  const clusters = useClusters().data ?? [];
  // The address changes a moment after a key is pressed, which is too late for the field's own text.
  const [typed, setTyped] = useState<string | null>(null);
  const query = useJobPage({ ...filter, search: useSettled(filter.search, 150) }, offset);
  const page = query.data;
  const selection = useSelection(page?.filter ?? filter, page?.rows.map(({ key }) => key) ?? []);

  const search = (text: string) => {
    setTyped(text);
    changeFilter({ search: text || null });
  };
  const turn = (to: number) => {
    turnTo(to);
    scrollTo({ top: 0 });
  };
  const tools = (
    <>
      <select
        aria-label="Cluster"
        className="field max-w-30 sm:max-w-48"
        value={cluster ?? ''}
        onChange={({ target }) => changeFilter({ cluster: target.value || null })}
      >
        <option value="">All clusters</option>
        {clusters.map(({ name }) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      <div className="flex w-36 grow sm:w-56 sm:grow-0">
        <SearchField
          label="Search jobs"
          maxLength={longestSearch}
          value={typed ?? filter.search ?? ''}
          onChange={({ target }) => search(target.value)}
          onBlur={() => setTyped(null)}
        />
      </div>
    </>
  );
  const running = page?.counts.running;
  return (
    <div className="flex">
      <Page title="Jobs" tabTitle={running ? `${plural(running, 'job')} running` : 'Jobs'} tools={tools}>
        {clusters
          .filter(({ name, problem }) => problem && (!cluster || name === cluster))
          .map(({ name, problem }) => (
            <ClusterTrouble key={name} name={name}>
              <b className="font-semibold">The jobs of {name} may be old.</b> {problem}
            </ClusterTrouble>
          ))}
        {page && query.error && (
          <Banner
            action={
              <Button small onClick={() => void query.refetch()}>
                Try again
              </Button>
            }
          >
            <b className="font-semibold">This list may be old.</b> {query.error.message}
          </Banner>
        )}
        {page && (
          <StateFilter
            counts={page.counts}
            current={filter.state ?? null}
            onChange={(state) => changeFilter({ state })}
          />
        )}
        <div className="card overflow-clip">
          {!page && <Unloaded what="the jobs" query={query} />}
          {page?.total === 0 && (
            <NoJobs
              filter={page.filter}
              clusters={clusters}
              onShowAll={() => changeFilter({ cluster: null, state: null, search: null })}
            />
          )}
          {page && page.total > 0 && (
            <JobTable rows={page.rows} filter={page.filter} selection={selection} opened={opened} />
          )}
          {page && page.total > rowsPerPage && (
            <div className="sticky bottom-0 flex justify-end border-t bg-card px-2 py-0.5">
              <Pager what="rows" page={page} size={rowsPerPage} onTurn={turn} />
            </div>
          )}
        </div>
        {selection.value && <Selected jobs={selection.value} onClear={() => selection.choose([])} />}
      </Page>
      {opened && <JobPanel jobKey={opened} />}
    </div>
  );
}
