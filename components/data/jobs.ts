import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { JobView } from '@/server/model/api/cluster-views';
import type { JobFilter, JobSelection } from '@/server/model/api/job-page';
import { call } from './api';
import { keys } from './client';

export const rowsPerPage = 50;
export const membersPerPage = 15;

export function useJobPage(filter: JobFilter, offset: number) {
  const query = { ...filter, offset, limit: rowsPerPage };
  return useQuery({
    queryKey: [...keys.jobs, 'page', query],
    queryFn: async () => ({ ...(await call('GET /jobs/page', { query })), filter }),
    // The rows stay while others load. They carry their own filter, so that a click reaches what it shows.
    placeholderData: keepPreviousData,
  });
}

export function useMembers(filter: JobFilter, row: string, failure: string | undefined, offset: number) {
  const query = { ...filter, row, failure, offset, limit: membersPerPage };
  return useQuery({
    queryKey: [...keys.jobs, 'members', query],
    queryFn: () => call('GET /jobs/members', { query }),
    placeholderData: keepPreviousData,
  });
}

export const useJob = (key: string) =>
  useQuery({ queryKey: [...keys.jobs, 'one', key], queryFn: () => call('GET /jobs/one', { query: { key } }) });

export const useSelectionView = (body: JobSelection) =>
  useQuery({ queryKey: [...keys.jobs, 'count', body], queryFn: () => call('POST /jobs/count', { body }) });

/** Some schedulers say why a job waits only when they are asked about that job. That is done once in each state. */
export function useReason({ cluster, id, name, state, reason, startedAt }: JobView): string | null {
  const detail = useQuery({
    queryKey: ['job', cluster, id, name, state],
    queryFn: () => call('GET /jobs/detail', { query: { cluster, name, id } }),
    enabled: !reason && !startedAt && (state === 'queued' || state === 'held'),
  });
  return reason ?? detail.data?.reason ?? null;
}
