import { useSearchParams } from 'next/navigation';
import type { JobFilter } from '@/server/model/api/job-page';
import { chunkStates } from '@/server/model/attempt/states';
import { setParameters } from '../ui/address';

export const longestSearch = 200;

export function useJobsAddress(): { filter: JobFilter; offset: number; opened: string | null } {
  const parameters = useSearchParams();
  return {
    filter: {
      cluster: parameters.get('cluster') ?? undefined,
      state: chunkStates.find((one) => one === parameters.get('state')),
      search: parameters.get('search')?.slice(0, longestSearch),
    },
    offset: Number(/^\d{1,9}$/.exec(parameters.get('offset') ?? '')?.[0] ?? 0),
    opened: parameters.get('job'),
  };
}

/** Another filter begins at its first page. */
export const changeFilter = (change: Partial<Record<keyof JobFilter, string | null>>) =>
  setParameters({ ...change, offset: null });

export const turnTo = (offset: number) => setParameters({ offset: offset || null });

export const openJob = (key: string | null) => setParameters({ job: key });
