import { useQuery } from '@tanstack/react-query';
import type { JobRow } from '@/server/model/api/cluster-views';
import { jobLabel } from '@/server/model/cluster/job';
import { call } from './api';
import { keys } from './client';

export const useJobRows = () => useQuery({ queryKey: keys.jobs, queryFn: () => call('GET /jobs/rows') });

/** It is read from the cluster, so only a change of state is worth asking again. */
export function useJobDetail({ cluster, id, task, name, state }: JobRow) {
  return useQuery({
    queryKey: ['job', cluster, id, name, task, state],
    queryFn: () => call('GET /jobs/detail', { query: { cluster, name, id: jobLabel({ id, task }) } }),
  });
}
