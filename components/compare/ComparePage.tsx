'use client';

import { useQueries } from '@tanstack/react-query';
import dynamic from 'next/dynamic';
import { useSearchParams } from 'next/navigation';
import type { RunView } from '@/server/model/api/views';
import { profileQuery } from '../data/details';
import { useRuns } from '../data/runs';
import { useLiveDetails } from '../data/useLiveDetails';
import { setParameters } from '../ui/address';
import { Page } from '../ui/Page';
import { Loading, Placeholder, Unloaded } from '../ui/Placeholder';
import { hasFigures, RunPicker } from './RunPicker';
import { SideBySide } from './SideBySide';

const Against = dynamic(() => import('./Against').then((module) => module.Against), {
  loading: () => <Loading what="the chart" />,
});

function Follow({ whole }: { whole: string }) {
  useLiveDetails(whole);
  return null;
}

export function ComparePage() {
  const query = useRuns();
  const wholes = (query.data ?? []).filter(hasFigures);
  const runs = wholes.flatMap((run): RunView[] => [run, ...(run.steps ?? []).filter(hasFigures)]);
  const [newest] = wholes;
  const ids =
    useSearchParams().get('runs')?.split(',') ?? (newest ? (newest.steps ?? [newest]) : []).map(({ id }) => id);
  const chosen = runs.filter(({ id }) => ids.includes(id));
  const profiles = useQueries({ queries: chosen.map(({ id }) => profileQuery(id)) });
  const followed = new Set(chosen.map(({ id, step }) => step?.whole ?? id));
  const loaded = chosen.flatMap((run, i) => {
    const profile = profiles[i]?.data;
    return profile ? { run, profile } : [];
  });
  const pending = profiles.find(({ data }) => !data);
  const toggle = (id: string) =>
    setParameters({ runs: (ids.includes(id) ? ids.filter((one) => one !== id) : [...ids, id]).join() });

  return (
    <Page title="Compare" tabTitle="Compare">
      {[...followed].map((id) => (
        <Follow key={id} whole={id} />
      ))}
      {!query.data && <Unloaded what="the runs" query={query} />}
      {query.data && runs.length === 0 && (
        <div className="card">
          <Placeholder title="Nothing to compare yet">A run appears here when its first chunk is done.</Placeholder>
        </div>
      )}
      {runs.length > 0 && <RunPicker runs={wholes} chosen={ids} onToggle={toggle} />}
      {runs.length > 0 && chosen.length === 0 && (
        <div className="card">
          <Placeholder title="No run is chosen">Tick one or more of the runs above.</Placeholder>
        </div>
      )}
      {pending && <Unloaded what="the profiles" query={pending} />}
      {!pending && loaded.length > 0 && (
        <>
          {/* Axes belong to steps, so a whole has only its column below. */}
          <Against compared={loaded.filter(({ run }) => !run.steps)} />
          <SideBySide compared={loaded} />
        </>
      )}
    </Page>
  );
}
