import { useQueries, useQuery } from '@tanstack/react-query';
import { useEffect } from 'react';
import type { CourseView } from '@/server/model/api/chart-views';
import type { GridChange } from '@/server/model/api/messages';
import type { Cause, ChunkState } from '@/server/model/attempt/states';
import type {
  ChunkDetail,
  ChunkPage,
  EventView,
  FailureGroup,
  ProfileView,
  ScriptView,
  TimingView,
} from '@/server/model/api/views';
import { get } from './api';
import { keys, refresh } from './client';
import { socket } from './socket';

function useDetail<T>(run: string, name: string, group = keys.details, refetchInterval?: number) {
  return useQuery({ queryKey: [...group(run), name], queryFn: () => get<T>(`/runs/${run}/${name}`), refetchInterval });
}

export const useFailures = (run: string) => useDetail<FailureGroup[]>(run, 'failures');
/** `isAgeing`: a running chunk becomes a straggler with no change that the socket could tell of. */
export const useProfile = (run: string, isAgeing = false) =>
  useDetail<ProfileView>(run, 'profile', keys.details, isAgeing ? 3000 : undefined);
export const useEvents = (run: string) => useDetail<EventView[]>(run, 'events');
export const useCourse = (run: string) => useDetail<CourseView>(run, 'course', keys.charts);
export const useTiming = (run: string) => useDetail<TimingView>(run, 'timing', keys.charts);

export const decodeFloats = (base64: string) =>
  new Float32Array(Uint8Array.from(atob(base64), (sign) => sign.charCodeAt(0)).buffer);

/** One figure of every chunk. */
export function useFigure(run: string, figure: string | null) {
  return useQuery({
    queryKey: [...keys.details(run), 'figure', figure],
    queryFn: async () => decodeFloats((await get<{ values: string }>(`/runs/${run}/figure`, { figure })).values),
    enabled: figure !== null,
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
    queryFn: () => get<ChunkDetail>(`/runs/${run}/chunks/${chunk}`),
  });
}

export function useScript(run: string, chunk: number, attempt: number, state: ChunkState) {
  return useQuery({
    // It is read from the cluster, so only a change of state is worth asking again.
    queryKey: ['script', run, chunk, attempt, state],
    queryFn: () => get<ScriptView>(`/runs/${run}/chunks/${chunk}/script`, { attempt }),
  });
}

export type ChunkQuery = { states: ChunkState | null; cause: Cause | null; sort: string; order: 'asc' | 'desc' };

const pageSize = 200;

/** Loads the pages that hold rows `first` to `last` of the sorted chunks. */
export function useChunkRows(run: string, query: ChunkQuery, first: number, last: number) {
  const firstPage = Math.floor(first / pageSize);
  const pages = useQueries({
    queries: Array.from({ length: Math.floor(last / pageSize) - firstPage + 1 }, (_, i) => {
      const page = { ...query, offset: (firstPage + i) * pageSize, limit: pageSize };
      return {
        queryKey: [...keys.details(run), 'chunks', page],
        queryFn: () => get<ChunkPage>(`/runs/${run}/chunks`, page),
      };
    }),
  });
  return {
    failed: pages.find((page) => page.error && !page.data),
    rowAt: (row: number) => pages[Math.floor(row / pageSize) - firstPage]?.data?.chunks[row % pageSize],
  };
}
