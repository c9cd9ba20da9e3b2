import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { CollectionView, PreviewView } from '@/server/model/run/collection';
import type { RunView } from '@/server/model/api/views';
import { get, post } from './api';
import { keys } from './client';

export function useCollection(run: string) {
  return useQuery({ queryKey: keys.collection(run), queryFn: () => get<CollectionView>(`/runs/${run}/collection`) });
}

const outputPath = (run: string, name: string) => `/runs/${run}/outputs/${encodeURIComponent(name)}`;

/** It takes a thread to make, so it is asked for at a slow pace, and once more when the run comes to rest. */
export function usePreview({ id, state }: RunView, name: string, stage: CollectionView['state']) {
  return useQuery({
    queryKey: ['preview', id, name, state, stage],
    queryFn: () => get<PreviewView>(`${outputPath(id, name)}/preview`),
    refetchInterval: state === 'running' ? 2000 : false,
    placeholderData: keepPreviousData,
  });
}

export async function download(run: string, name: string): Promise<void> {
  const { url } = await post<{ url: string }>(`${outputPath(run, name)}/link`);
  Object.assign(document.createElement('a'), { href: url, download: '' }).click();
}
