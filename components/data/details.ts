import { queryOptions, skipToken, useQueries, useQuery } from '@tanstack/react-query';
import { useEffect, useMemo } from 'react';
import type { GridChange } from '@/server/model/api/messages';
import type { Cause, ChunkState } from '@/server/model/attempt/states';
import { call } from './api';
import { keys, refresh } from './client';
import { earlyAnswer } from './early';
import { socket } from './socket';

export function useFailures(run: string, enabled = true) {
  return useQuery({
    queryKey: [...keys.details(run), 'failures'],
    queryFn: () => call('GET /runs/{id}/failures', { params: { id: run } }),
    placeholderData: earlyAnswer('GET /runs/{id}/failures', { params: { id: run } }),
    enabled,
  });
}

export const profileQuery = (run: string) =>
  queryOptions({
    queryKey: [...keys.details(run), 'profile'],
    queryFn: () => call('GET /runs/{id}/profile', { params: { id: run } }),
  });

/** `isAgeing`: a running chunk becomes a straggler with no change that the socket could tell of. */
export function useProfile(run: string, isAgeing = false) {
  return useQuery({ ...profileQuery(run), refetchInterval: isAgeing ? 3000 : undefined });
}

/** The input for a chart's route that asks for all of its rows, however many. */
export const everyRowOf = (run: string) => ({ params: { id: run }, query: { every: 'true' } }) as const;

export function useEvents(run: string) {
  return useQuery({
    queryKey: [...keys.details(run), 'events'],
    queryFn: () => call('GET /runs/{id}/events', { params: { id: run } }),
  });
}

export function useCourse(run: string) {
  return useQuery({
    queryKey: [...keys.charts(run), 'course'],
    queryFn: () => call('GET /runs/{id}/course', { params: { id: run } }),
  });
}

export function useTiming(run: string) {
  return useQuery({
    queryKey: [...keys.charts(run), 'timing'],
    queryFn: () => call('GET /runs/{id}/timing', { params: { id: run } }),
  });
}

export const decodeBytes = (base64: string) => Uint8Array.from(atob(base64), (sign) => sign.charCodeAt(0));

export const decodeFloats = (base64: string) => new Float32Array(decodeBytes(base64).buffer);

async function loadFigure(run: string, figure: string) {
  const { values, nan } = await call('GET /runs/{id}/figure', { params: { id: run }, query: { figure } });
  return { values: decodeFloats(values), nan };
}

/** One figure of every chunk. */
export function useFigure(run: string, figure: string | null) {
  return useQuery({
    queryKey: [...keys.details(run), 'figure', figure],
    queryFn: figure === null ? skipToken : () => loadFigure(run, figure),
    structuralSharing: false,
  });
}

/** Unlike the other details, it follows its own changes without a pause. */
export function useChunk(run: string, chunk: number) {
  useEffect(() => {
    const onGrid = (change: GridChange) => {
      if (change.run === run && change.chunks.includes(chunk)) void refresh(keys.chunk(run, chunk));
    };
    socket().on('grid', onGrid);
    return () => void socket().off('grid', onGrid);
  }, [run, chunk]);
  return useQuery({
    queryKey: keys.chunk(run, chunk),
    queryFn: () => call('GET /runs/{id}/chunks/{index}', { params: { id: run, index: chunk } }),
  });
}

export function useScript(run: string, chunk: number, attempt: number, state: ChunkState) {
  return useQuery({
    // It is read from the cluster, so only a change of state is worth asking again.
    queryKey: ['script', run, chunk, attempt, state],
    queryFn: () =>
      call('GET /runs/{id}/chunks/{index}/script', { params: { id: run, index: chunk }, query: { attempt } }),
  });
}

export type ChunkQuery = {
  states: ChunkState | null;
  cause: Cause | null;
  group: string | null;
  sort: string;
  order: 'asc' | 'desc';
};

export const neighboursQuery = (run: string, chunk: number, query: ChunkQuery) =>
  queryOptions({
    queryKey: [...keys.details(run), 'neighbours', chunk, query],
    queryFn: () => call('GET /runs/{id}/chunks/{index}/neighbours', { params: { id: run, index: chunk }, query }),
  });

const pageSize = 200;

/** Loads the pages that hold rows `first` to `last` of the sorted chunks. */
export function useChunkRows(run: string, query: ChunkQuery, first: number, last: number) {
  const firstPage = Math.floor(first / pageSize);
  const pages = useQueries({
    queries: Array.from({ length: Math.floor(last / pageSize) - firstPage + 1 }, (_, i) => {
      const page = { ...query, offset: (firstPage + i) * pageSize, limit: pageSize };
      return {
        queryKey: [...keys.details(run), 'chunks', page],
        queryFn: () => call('GET /runs/{id}/chunks', { params: { id: run }, query: page }),
      };
    }),
  });
  const [one, another] = pages.map(({ data }) => data?.chunks);
  return {
    loaded: useMemo(() => [...(one ?? []), ...(another ?? [])], [one, another]),
    failed: pages.find((page) => page.error && !page.data),
    rowAt: (row: number) => pages[Math.floor(row / pageSize) - firstPage]?.data?.chunks[row % pageSize],
  };
}
