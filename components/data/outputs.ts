import { keepPreviousData, queryOptions, useQueries, useQuery } from '@tanstack/react-query';
import type { CollectionView } from '@/server/model/run/collection';
import type { RunView } from '@/server/model/api/views';
import type { SliceChoice } from '@/server/model/run/slices';
import { call } from './api';
import { keys, refresh } from './client';

/** Files can be moved or changed with no word from the server, so they are asked for whenever the user comes back. */
const changesUnseen = { refetchOnWindowFocus: 'always', refetchOnMount: 'always' } as const;

const collectionOf = (run: string) =>
  queryOptions({
    queryKey: keys.collection(run),
    queryFn: () => call('GET /runs/{id}/collection', { params: { id: run } }),
    ...changesUnseen,
  });

export const useCollection = (run: string) => useQuery(collectionOf(run));

export const useCollections = (runs: readonly RunView[]) =>
  useQueries({ queries: runs.map(({ id }) => collectionOf(id)) });

/** It takes a thread to make, so it is asked for at a slow pace, and once more when the run comes to rest. */
export function usePreview(
  { id, state, counts, collection, version }: RunView,
  name: string,
  stage: CollectionView['state'],
  choice: SliceChoice,
) {
  return useQuery({
    queryKey: [
      'preview',
      id,
      name,
      choice,
      stage,
      version,
      state,
      state !== 'running' && [counts.done, collection.fetched],
    ],
    queryFn: () => call('GET /runs/{id}/outputs/{name}/preview', { params: { id, name }, query: choice }),
    refetchInterval: state === 'running' ? 2000 : false,
    refetchOnMount: 'always',
    placeholderData: keepPreviousData,
  });
}

export const keptPageSize = 20;

/** It asks the cluster, so it goes at the preview's pace. */
export function useKept({ id, state, counts }: RunView, name: string, offset: number) {
  return useQuery({
    queryKey: ['kept', id, name, offset, state === 'running' || counts.done],
    queryFn: () =>
      call('GET /runs/{id}/outputs/{name}/kept', { params: { id, name }, query: { offset, limit: keptPageSize } }),
    refetchInterval: state === 'running' ? 5000 : false,
    placeholderData: keepPreviousData,
    ...changesUnseen,
  });
}

export async function download(run: string, name: string): Promise<void> {
  const { url } = await call('POST /runs/{id}/outputs/{name}/link', { params: { id: run, name } }).catch(
    (error: unknown) => {
      // The page did not know that the file has gone.
      void refresh(keys.collection(run));
      throw error;
    },
  );
  Object.assign(document.createElement('a'), { href: url, download: '' }).click();
}
