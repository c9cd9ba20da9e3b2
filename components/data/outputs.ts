import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { CollectionView } from '@/server/model/run/collection';
import type { RunView } from '@/server/model/api/views';
import { call } from './api';
import { keys } from './client';

export function useCollection(run: string) {
  return useQuery({
    queryKey: keys.collection(run),
    queryFn: () => call('GET /runs/{id}/collection', { params: { id: run } }),
  });
}

/** It takes a thread to make, so it is asked for at a slow pace, and once more when the run comes to rest. */
export function usePreview({ id, state }: RunView, name: string, stage: CollectionView['state']) {
  return useQuery({
    queryKey: ['preview', id, name, state, stage],
    queryFn: () => call('GET /runs/{id}/outputs/{name}/preview', { params: { id, name } }),
    refetchInterval: state === 'running' ? 2000 : false,
    placeholderData: keepPreviousData,
  });
}

export async function download(run: string, name: string): Promise<void> {
  const { url } = await call('POST /runs/{id}/outputs/{name}/link', { params: { id: run, name } });
  Object.assign(document.createElement('a'), { href: url, download: '' }).click();
}
