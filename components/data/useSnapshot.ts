import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { RunView } from '@/server/model/api/views';
import { call } from './api';
import { decodeGrid, type Grid } from './grid';

/** The grid of a step that the socket does not watch. Only its axes and its killed chunks are kept current. */
export function useSnapshot({ id, version, counts }: RunView, enabled: boolean): Grid | undefined {
  return useQuery({
    queryKey: ['snapshot', id, version, counts.killed],
    queryFn: async () => decodeGrid(await call('GET /runs/{id}/grid', { params: { id } })),
    enabled,
    placeholderData: keepPreviousData,
    structuralSharing: false,
  }).data;
}
